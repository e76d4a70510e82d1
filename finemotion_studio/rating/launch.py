"""Opening a study's windows, beside the Studio or with no editor and no model at all."""

import os
import stat
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from engine.errors import FineMotionError
from engine.study import SUFFIX
from finemotion_studio.desktop import NAME, start_application
from finemotion_studio.views.labels import plain_tip, sentence
lazy from finemotion_studio.rating.panel import Panel
lazy from finemotion_studio.rating.results_window import ResultsWindow

STUDIES = {"FineMotion study": (SUFFIX,)}


def open_panel(path: Path, parent: QWidget | None = None, rater: str = "") -> QWidget:
    (window := Panel(path, rater, parent)).show()
    return window


def open_results(path: Path, parent: QWidget | None = None) -> QWidget:
    (window := ResultsWindow(path, parent)).show()
    return window


def run_alone(open_window: Callable[[], QWidget], watched: bool = True) -> int:
    """Unless the error stream is `watched`, a refusal is shown in a box as well."""
    application = start_application("there is no display to open the study on")
    try:
        _window = open_window()  # held, or it would be collected
    except FineMotionError as error:
        if not watched:
            QMessageBox.warning(None, NAME, plain_tip(sentence(str(error))))
        raise
    return application.exec()


def run(path: Path) -> int:
    """For `finemotion FILE`. After a double click, errors go nowhere that anyone reads."""
    mode = os.fstat(2).st_mode if sys.stderr else 0
    watched = os.isatty(2) or stat.S_ISFIFO(mode) or stat.S_ISREG(mode)
    return run_alone(lambda: open_panel(path), watched)
