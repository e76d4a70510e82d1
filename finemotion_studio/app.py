"""Starting and ending the Studio."""

import os
import signal
import sys
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QProxyStyle, QStyle

from engine.errors import FineMotionError
from engine.step_files import read_script
from finemotion_studio.controller import Controller
from finemotion_studio.document import Document
from finemotion_studio.views.window import Window

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


class _Style(QProxyStyle):
    def styleHint(self, hint: QStyle.StyleHint, *context: Any, **named: Any) -> int:
        """A click on the timeline goes straight there."""
        if hint == QStyle.StyleHint.SH_Slider_AbsoluteSetButtons:
            return Qt.MouseButton.LeftButton.value
        return super().styleHint(hint, *context, **named)


def _dark(application: QApplication) -> None:
    palette = QPalette(QColor("#3a3e46"), QColor("#2c2f36"))
    for role, colour in {
        QPalette.ColorRole.Base: "#1e2025",
        QPalette.ColorRole.AlternateBase: "#25282e",
        QPalette.ColorRole.Highlight: "#2f6cc0",
        QPalette.ColorRole.PlaceholderText: "#7d838c",
    }.items():
        palette.setColor(role, QColor(colour))
    for role in (QPalette.ColorRole.ButtonText, QPalette.ColorRole.Text):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#757b85"))
    application.setStyle(_Style("Fusion"))
    application.setPalette(palette)
    application.setStyleSheet("#generate:enabled { background: #2f6cc0; font-weight: bold }")


def run(steps: Path | None) -> int:
    document = Document()
    if steps:
        script = read_script(steps)
        document.description = script.description
        document.set_plan(script, steps.name, script.description)
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAYS)):
        raise FineMotionError(
            "there is no display to open the Studio on; try `finemotion generate`"
        )
    # torch imports Triton if it is there, and Triton's LLVM crashes once Mesa has loaded its own.
    # Only torch.compile needs it.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(["FineMotion Studio"])
    _dark(application)
    controller = Controller(document)
    window = Window(controller)
    window.show()
    QTimer.singleShot(100, controller.warm_up)
    status = application.exec()
    if not controller.close():
        os._exit(status)  # torch aborts if Python shuts down around a thread that is inside it
    return status
