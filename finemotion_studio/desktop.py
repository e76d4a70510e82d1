"""Starting Qt, for the Studio or for a study's window alone."""

import os
import signal
import sys

from PySide6.QtWidgets import QApplication

from engine.errors import FineMotionError
from finemotion_studio.views import theme

NAME = "FineMotion Studio"
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def start_application(without_display: str) -> QApplication:
    """`without_display` is the message if there is none, where Qt itself would abort."""
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAYS)):
        raise FineMotionError(without_display)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication([NAME])
    theme.apply(application)
    return application
