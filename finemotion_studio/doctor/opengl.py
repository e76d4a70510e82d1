"""Whether the Studio could open, and draw its figure."""

from collections.abc import Iterator

lazy from PySide6.QtCore import QSize

from finemotion_studio.doctor.finding import Finding
from finemotion_studio.system import has_display
lazy from finemotion_studio.desktop import start_application
lazy from finemotion_studio.viewer.camera import Camera
lazy from finemotion_studio.viewer.renderer import BACKGROUND, Scene, renderer

_DRIVER = (
    "Update the graphics driver; on Debian or Ubuntu, libgl1-mesa-dri draws without one. "
    "Generating and exporting work without OpenGL."
)


def check() -> Iterator[Finding]:
    if not has_display():  # Qt's libraries need not be on such a machine
        remedy = "The commands work without one. For the Studio, run this on a desktop."
        yield Finding("note", "OpenGL", "not tried, as there is no display", remedy)
        return

    start_application("there is no display")
    if not (drawing := renderer()):
        yield Finding("fault", "OpenGL", "version 2.1 is not available", _DRIVER)
    elif drawing.render(Scene(Camera()), QSize(8, 8)).pixelColor(4, 4).name() != BACKGROUND:
        yield Finding("fault", "OpenGL", f"{drawing.name} draws a wrong picture", _DRIVER)
    else:
        yield Finding("ok", "OpenGL", drawing.name)
