"""Slow work, one job after another, off the UI thread."""

import logging
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from engine.errors import FineMotionError

Result = TypeVar("Result")


class Worker(QObject):
    """Its thread is a daemon, so that closing the window need not wait for a download."""

    failed = Signal(str)
    busy_changed = Signal(bool)
    _finished = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Callable[[Any], None]] | None] = (
            SimpleQueue()
        )
        self._waiting = 0
        self._finished.connect(self._deliver)
        self._thread = Thread(target=self._serve, name="worker", daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._waiting > 0

    def submit(self, job: Callable[[], Result], done: Callable[[Result], None]) -> None:
        """Run `job` in the background, and then `done` on the UI thread unless it failed."""
        self._waiting += 1
        self.busy_changed.emit(True)
        self._jobs.put((job, done))

    def close(self, patience_s: float) -> bool:
        """Whether the thread ended in time."""
        self._jobs.put(None)
        self._thread.join(patience_s)
        return not self._thread.is_alive()

    def _serve(self) -> None:
        for job, done in iter(self._jobs.get, None):
            try:
                self._finished.emit(done, job())
            except FineMotionError as error:
                self._finished.emit(self.failed.emit, str(error))
            except Exception as error:
                logging.exception("a background job failed")
                self._finished.emit(self.failed.emit, f"unexpected {type(error).__name__}: {error}")

    def _deliver(self, done: Callable[[Any], None], result: Any) -> None:
        try:
            done(result)
        finally:
            self._waiting -= 1
            self.busy_changed.emit(self.busy)
