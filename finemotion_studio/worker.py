"""Slow work, one job after another, off the UI thread."""

import logging
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.errors import FineMotionError

Done = Callable[[Any], object]
Jobs = SimpleQueue[tuple[Callable[[], Any], Done, Done] | None]


class Worker(QObject):
    """Its thread is a daemon, so that closing the window need not wait for a server."""

    failed = Signal(str)
    busy_changed = Signal()
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._finished.connect(self._deliver)
        self._start()

    def _start(self) -> None:
        self._jobs: Jobs = SimpleQueue()
        self._waiting = 0
        self._thread = Thread(target=self._serve, args=(self._jobs,), name="worker", daemon=True)
        self._thread.start()

    def abandon(self) -> None:
        """Nobody is told how the jobs in hand end, and new ones do not wait for them."""
        self.close(0)
        self._start()
        self.busy_changed.emit()

    @property
    def busy(self) -> bool:
        return self._waiting > 0

    def submit[Result](
        self,
        job: Callable[[], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Run `job` in the background, and then `done` or `failed` on the UI thread."""
        self._waiting += 1
        self._jobs.put((job, done, failed or self.failed.emit))
        self.busy_changed.emit()

    def close(self, patience_s: float | None) -> None:
        """Jobs in hand are finished, but nobody is told."""
        self._jobs.put(None)
        self._jobs, self._waiting = SimpleQueue(), 0
        self._thread.join(patience_s)

    def _serve(self, jobs: Jobs) -> None:
        for job, done, failed in iter(jobs.get, None):
            try:
                outcome = done, job()
            except FineMotionError as error:
                outcome = failed, str(error)
            except Exception as error:
                logging.exception("a background job failed")
                outcome = failed, f"unexpected {type(error).__name__}: {error}"
            if jobs is self._jobs:
                self._finished.emit(jobs, *outcome)

    def _deliver(self, jobs: Jobs, then: Done, result: Any) -> None:
        if jobs is self._jobs:
            self._waiting -= 1
            try:
                then(result)
            except FineMotionError as error:
                self.failed.emit(str(error))
            self.busy_changed.emit()
