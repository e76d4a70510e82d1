"""Starting and ending the Studio."""

import gc
import sys
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QTimer

from engine.errors import FineMotionError
from finemotion_studio import folders
from finemotion_studio.desktop import start_application
from finemotion_studio.model_process import ModelProcess
from finemotion_studio.session import Session
from finemotion_studio.settings import Settings
from finemotion_studio.views import dialogs
from finemotion_studio.views.window import Window

# Slow to import, and not needed for the first picture.
_LATER = ("engine.motion.clip", "engine.motion.routes", "finemotion_studio.project.suggestions")


def open_window(path: Path | None, process: ModelProcess) -> Window:
    """It is painted first. The model, and any file or recovered work, follow."""
    sys.setswitchinterval(0.001)  # so that painting never waits long for a background thread
    settings = Settings(folders.settings_file())
    session = Session(settings, folders.autosaves(), process)
    window = Window(session)

    def imported(_: object) -> None:
        gc.freeze()  # searching all those modules for garbage would make playback stutter
        recovered = session.storage.recover(lambda name: dialogs.ask_to_recover(window, name))
        if path and not (recovered and session.document.path == path.resolve()):
            window.open(path)
        if settings.character:
            session.casting.use(Path(settings.character))

    def painted() -> None:
        session.generating.warm_up()
        session.worker.submit(lambda: list(map(import_module, _LATER)), imported)

    window.show()
    QTimer.singleShot(60, window, painted)
    return window


def run(path: Path | None) -> int:
    if path and not path.is_file():
        raise FineMotionError(f"cannot read {path}: there is no such file")
    application = start_application(
        "there is no display to open the Studio on; try `finemotion generate`"
    )
    process = ModelProcess()
    window = open_window(path, process)
    status = application.exec()
    window.session.close()
    process.close()
    return status
