"""Opening, saving and autosaving projects, and recovering them after a crash."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.errors import FineMotionError
from engine.files import write_bytes
from finemotion_studio.project import files
from finemotion_studio.project.document import Document
from finemotion_studio.project.state import State
from finemotion_studio.settings import Settings
from finemotion_studio.worker import Worker

AUTOSAVE_MS = 2000
_ORIGIN = "origin.txt"  # holds the path of the project that an autosave belongs to


def _lock(folder: Path) -> QLockFile | None:
    """None while another running Studio holds the folder."""
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


class Storage(QObject):
    """Each window autosaves to a folder of its own, which only a crash leaves behind."""

    def __init__(self, document: Document, settings: Settings, autosaves: Path) -> None:
        super().__init__()
        self._document, self._settings = document, settings
        self.worker = Worker(self)
        self.snapshot: Callable[[], State] = lambda: document.state  # with anything half typed
        self._folder = autosaves / uuid4().hex
        self._held: QLockFile | None = None
        self._autosaved: State | None = None
        self._warned = False
        self._timer = QTimer(self, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()

    def open(self, path: Path, leaving: Callable[[], None]) -> None:
        before = self._document.state

        def done(state: State) -> None:
            if self._document.is_modified and self._document.state.plan != before.plan:
                raise FineMotionError(f"{path.name} was not opened, as you have edited meanwhile")
            leaving()
            self._document.open(state, path.resolve())
            self._settings.remember(path)

        self.worker.submit(lambda: files.load_project(path), done)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        state, opened = self._document.state, self._document.opened

        def done(_: None) -> None:
            if opened == self._document.opened:
                self._document.mark_saved(state, path.resolve())
            self._settings.remember(path)
            then()

        self.worker.submit(lambda: files.save_project(state, path), done)

    def autosave(self) -> None:
        state, document = self.snapshot(), self._document
        wanted = state if document.is_modified or state is not document.state else None
        if wanted is self._autosaved or self.worker.busy:
            return
        folder, origin, self._autosaved = self._folder, str(document.path or ""), wanted

        def job() -> None:
            if wanted is None:
                self._clear(folder)
                return
            write_bytes(folder / _ORIGIN, origin.encode(errors="surrogateescape"))
            self._held = self._held or _lock(folder)
            files.save_folder(wanted, folder)

        def failed(message: str) -> None:
            self._autosaved = None
            if not self._warned:
                self.worker.failed.emit(f"autosave failed: {message}")
            self._warned = True

        self.worker.submit(job, failed=failed)

    @staticmethod
    def _clear(folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)

    def _abandoned(self) -> Iterator[tuple[Path, QLockFile]]:
        folders = [path.parent for path in self._folder.parent.glob(f"*/{_ORIGIN}")]
        for folder in sorted(folders, key=lambda each: -(each / _ORIGIN).stat().st_mtime):
            if folder != self._folder and (lock := _lock(folder)):
                yield folder, lock

    def recover(self, wanted: Callable[[str], bool | None]) -> bool:
        """Offer what crashes have left, by name. False discards one; None leaves it be."""
        for folder, lock in self._abandoned():
            origin = (folder / _ORIGIN).read_text(encoding="utf-8", errors="surrogateescape")
            try:
                state = files.load_folder(folder)
            except FineMotionError as error:
                self.worker.failed.emit(str(error))
                continue
            answer = wanted(Path(origin).name) if state else False
            if state and answer:
                self._folder, self._held, self._autosaved = folder, lock, state
                self._document.open(state, Path(origin) if origin else None, saved=False)
                return True
            if answer is False:
                self._clear(folder)
        return False

    def close(self) -> None:
        """The user has saved, or chosen not to."""
        self._timer.stop()
        self.worker.close(None)
        self._clear(self._folder)
        if self._held:
            self._held.unlock()
