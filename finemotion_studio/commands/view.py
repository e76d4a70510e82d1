"""The Play and View menus."""

from functools import partial

from PySide6.QtWidgets import QWidget

from finemotion_studio.commands import Command, Menu
from finemotion_studio.controllers.playback import SPEEDS
lazy from finemotion_studio.views.window import Window


def play_menu(window: Window) -> Menu:
    session, playback = window.session, window.session.playback

    def can() -> int:
        return playback.last

    def loop_range() -> None:
        """The selected steps, or else the one under the playhead."""
        current = session.current_step
        frames = session.frames_of(session.selection or ([current.id] if current else []))
        playback.set_range(None if playback.range else frames)

    def pace(by: int) -> None:
        playback.set_speed(SPEEDS[min(max(SPEEDS.index(playback.speed) + by, 0), len(SPEEDS) - 1)])

    return [
        [
            Command(
                "play",
                "&Play or pause",
                "Space Ctrl+K",
                lambda: playback.play(not playback.playing),
                can,
            ),
            Command(
                "back", "Frame &back", "Left ,", lambda: playback.stop_at(playback.frame - 1), can
            ),
            Command(
                "forward",
                "Frame &forward",
                "Right .",
                lambda: playback.stop_at(playback.frame + 1),
                can,
            ),
            Command(
                "start",
                "Go to &start",
                "Shift+Left",
                lambda: playback.seek(playback.looped[0]),
                can,
            ),
            Command(
                "end",
                "Go to &end",
                "Shift+Right",
                lambda: playback.stop_at(playback.looped[1]),
                can,
            ),
        ],
        [
            Command("range", "&Loop selected steps", "L", loop_range, can, lambda: playback.range),
            Command("slower", "Slo&wer", "[", lambda: pace(-1)),
            Command("faster", "F&aster", "]", lambda: pace(1)),
        ],
        [
            Command("zoom_in", "Zoom timeline &in", "+ =", lambda: window.timeline.zoom(2)),
            Command("zoom_out", "Zoom timeline &out", "-", lambda: window.timeline.zoom(-2)),
            Command("zoom_fit", "Fit &timeline", "Shift+F", window.timeline.fit),
        ],
    ]


def view_menu(window: Window) -> Menu:
    viewport = window.viewport

    def toggle(name: str, title: str, shortcut: str) -> Command:
        def flip() -> None:
            setattr(viewport.look, name, not getattr(viewport.look, name))
            viewport.changed.emit()

        return Command(name, title, shortcut, flip, checked=lambda: getattr(viewport.look, name))

    def panel(name: str, shortcut: str = "") -> Command:
        dock = window.docks[name]
        return Command(
            name,
            dock.windowTitle(),
            shortcut,
            lambda: dock.setVisible(dock.isHidden()),
            checked=lambda: not dock.isHidden(),
        )

    def focus(name: str, widget: QWidget) -> None:
        window.docks[name].show()
        widget.setFocus()

    def nudge(across: float, down: float, notches: float) -> None:
        if notches:
            viewport.camera.zoom(notches)
        else:
            viewport.camera.orbit(across, down)
        viewport.update()

    views = {"perspective": "Alt+0", "front": "Alt+1", "side": "Alt+3", "top": "Alt+7"}
    return [
        [
            Command(v, f"&{v.title()}", keys, partial(viewport.set_view, v))
            for v, keys in views.items()
        ],
        [
            Command("orbit_left", "Orbit left", "Alt+Left", partial(nudge, 37.5, 0, 0)),
            Command("orbit_right", "Orbit right", "Alt+Right", partial(nudge, -37.5, 0, 0)),
            Command("closer", "Closer", "Ctrl++ Ctrl+=", partial(nudge, 0, 0, 2)),
            Command("further", "Further", "Ctrl+-", partial(nudge, 0, 0, -2)),
            Command("fit", "Show the &whole path", "A", viewport.frame_all),
            Command(
                "follow",
                "&Camera follows",
                "F",
                lambda: viewport.set_follow(not viewport.follow),
                checked=lambda: viewport.follow,
            ),
        ],
        [
            toggle("skeleton", "&Bare skeleton", "X"),
            toggle("onions", "&Onion skins", "G"),
            toggle("trail", "&Root trail", "T"),
        ],
        [
            Command(
                "to_description",
                "Go to the &description",
                "F5",
                partial(focus, "script", window.script.description),
            ),
            Command(
                "to_steps", "Go to the st&eps", "F6", partial(focus, "script", window.script.table)
            ),
        ],
        [
            *map(panel, ("script", "takes", "timeline")),
            panel("curves", "C"),
            Command("layout", "Reset the &layout", "", window.reset_layout),
        ],
    ]
