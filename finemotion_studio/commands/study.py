"""The Study menu. Its windows are imported only when they are asked for."""

from collections.abc import Callable
from pathlib import Path

from finemotion_studio.commands import Command, Menu
from finemotion_studio.rating.launch import STUDIES, open_panel, open_results
from finemotion_studio.views import dialogs
lazy from finemotion_studio.rating.create_dialog import CreateDialog
lazy from finemotion_studio.views.window import Window


def open_study(window: Window, path: Path) -> None:
    """The blind panel, as whoever drops a study on the Studio may be one of its raters."""
    window.session.playback.play(False)
    open_panel(path, window)


def study_menu(window: Window) -> Menu:
    def folder() -> Path:
        project = window.session.document.path
        return project.parent if project else Path.cwd()

    def results(path: Path) -> None:
        window.session.attempt(lambda: open_results(path, window))

    def new() -> None:
        dialog = CreateDialog(window, folder())
        dialog.created.connect(results)
        dialog.open()

    def choose(title: str, then: Callable[[Path], object]) -> None:
        if path := dialogs.ask_open_path(window, title, folder(), STUDIES):
            then(path)

    def rate() -> None:
        choose("Rate a study", lambda path: open_study(window, path))

    return [
        [
            Command("new_study", "&New study…", "", new),
            Command("rate_study", "R&ate a study…", "", rate),
            Command("study_results", "&Results…", "", lambda: choose("Study results", results)),
        ]
    ]
