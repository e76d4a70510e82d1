"""Starting Qt, for the Studio or for a study's window alone."""

import os
import signal
import sys

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from engine.errors import FineMotionError
from finemotion_studio.folders import NAME
from finemotion_studio.system import has_display
from finemotion_studio.views import theme


def _connect() -> QApplication:
    """If Qt cannot reach the display it aborts and never returns, so one line is said here."""
    said: list[str] = []

    def hear(kind: QtMsgType, _: object, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            cause = " ".join(said[0].split())
            line = f"finemotion: cannot open a window ({cause}); run `finemotion doctor`"
            print(line, file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(hear)
    application = QApplication([NAME])
    qInstallMessageHandler(None)
    for message in said:
        print(message, file=sys.stderr)
    return application


def start_application(without_display: str) -> QApplication:
    """`without_display` is the message if there is none, where Qt itself would abort."""
    if not has_display():
        raise FineMotionError(without_display)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = _connect()
    theme.apply(application)
    return application
