"""Making motion: takes, variations and the live preview. A newer request cancels the older."""

import random
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.errors import FineMotionError
from finemotion_studio.model_process import Cancelled, Model, ModelProcess
from finemotion_studio.project.document import Document
from finemotion_studio.project.files import LARGEST_SEED
from finemotion_studio.project.state import Motion
from finemotion_studio.settings import Settings
from finemotion_studio.worker import Worker

VARIATIONS = 4


def new_seed() -> int:
    return random.randint(1, LARGEST_SEED)


class Generating(QObject):
    changed = Signal()  # the model, the doubts or the variations
    downloaded = Signal(float, float)  # bytes so far, bytes in all

    def __init__(self, document: Document, settings: Settings, process: ModelProcess) -> None:
        super().__init__()
        self._document, self._settings, self._process = document, settings, process
        self.worker = Worker(self)
        self.model: Model | None = None
        self.doubts: dict[str, str] = {}  # by step id
        self.variations: list[Motion] = []
        self._request = 0
        self._asked = False  # the request in hand is the user's own, and not a preview
        self._previewing = False
        self._locked: frozenset[str] = frozenset()  # when it was made; a new lock cancels it
        self._followed: object = None  # the steps and motion that were last previewed
        self._doubted: object = None  # the steps that were last checked
        self._weights = Path(settings.weights) if settings.weights else None  # the worker's own
        process.progress, process.fell_back = self.downloaded.emit, self.worker.failed.emit
        document.subscribe(self.follow)

    def load(self, weights: Path | None) -> None:
        """Other weights take over only once they have loaded. None is the shipped ones."""

        def job() -> Model:
            model, self._weights = self._process.load(weights), weights
            return model

        def done(model: Model) -> None:
            self._settings.weights = str(weights or "")
            self._loaded(model)

        def failed(message: str) -> None:
            self.worker.failed.emit(message)
            if weights and weights == self._weights:  # remembered weights may have gone
                self._weights = None
                self.load(None)

        self.worker.submit(job, done, failed)

    def warm_up(self) -> None:
        self.load(self._weights)

    def _loaded(self, model: Model) -> None:
        if model != self.model:
            self.model, self._doubted = model, None
            self.changed.emit()
            self.follow()

    def _ask(self, calls: Sequence[tuple[Any, ...]], done: Callable[..., None]) -> None:
        """`done` is given the model's answer to each call, unless a newer request has come."""
        request = self._request

        def stale() -> bool:
            return request != self._request

        def job() -> tuple[Model, list[Any]] | None:
            with suppress(Cancelled):
                model = self._process.load(self._weights)
                return model, [
                    self._process.call(*c, cancelled=stale) for c in calls if not stale()
                ]
            return None

        def finished(result: tuple[Model, list[Any]] | None) -> None:
            if result and not stale():
                self._asked, self._previewing, self.model = False, False, result[0]
                done(*result[1])
                self.changed.emit()
                self.follow()

        def failed(message: str) -> None:
            if not stale():
                self._asked, self._previewing, self._doubted = False, False, self._steps()
                self.worker.failed.emit(message)

        self.worker.submit(job, finished, failed)

    def _make(
        self, calls: Sequence[tuple[Any, ...]], done: Callable[..., None], asked: bool
    ) -> None:
        self.cancel()
        self._asked, self._previewing, self._locked = asked, not asked, self._document.plan.locked
        self._ask([("make", self._document.plan, *call) for call in calls], done)

    def _steps(self) -> object:
        plan = self._document.plan
        return plan.performance, plan.locked

    def follow(self) -> None:
        """After an edit: with live preview make its motion, and then mark unknown steps."""
        state, steps = self._document.state, self._steps()
        if self._asked and state.plan.locked <= self._locked:
            return
        if (steps, state.motion) != self._followed:
            if state.is_stale and self._document.return_to_take():
                return  # that has been followed already
            if state.is_stale and self._settings.live:
                self._make([(state.seed, state.motion, ())], self._document.preview, False)
            else:
                self.cancel()
        if steps != self._doubted and state.plan.active and not self._previewing:
            self._doubted = steps
            self._ask([("doubts", state.plan)], lambda found: setattr(self, "doubts", found))

    def cancel(self) -> None:
        """Drop whatever is on its way or on offer."""
        self._request += 1
        self._asked = self._previewing = False
        self._followed, self._doubted = (self._steps(), self._document.state.motion), None
        if self.variations:
            self.dismiss()

    def set_live(self, live: bool) -> None:
        self._settings.live, self._followed = live, None
        self.follow()
        self.changed.emit()

    def _base(self, steps: Collection[str] | None) -> tuple[Motion | None, Collection[str]]:
        """What to keep and what to make anew. None is everything that is not locked."""
        state = self._document.state
        if steps is None:
            return state.motion if state.plan.has_locks else None, [s.id for s in state.plan.active]
        if steps and state.plan.loop:
            raise FineMotionError(
                "a loop is always made whole; select no step, or ask for another take"
            )
        if steps and state.plan.locked.issuperset(steps):
            raise FineMotionError("the selected steps are locked; unlock them first")
        return state.motion, steps

    def generate(self, seed: int, steps: Collection[str] | None = None) -> None:
        """A new take. The steps with these ids are made anew, and any that were edited."""
        self._document.plan.script()  # refuses an empty one
        self._make([(seed, *self._base(steps))], self._document.add_take, True)

    def vary(self, steps: Collection[str] | None) -> None:
        def done(*motions: Motion) -> None:
            self.variations = list(motions)

        calls = [(new_seed(), *self._base(steps)) for _ in range(VARIATIONS)]
        self._make(calls, done, True)

    def keep(self, place: int) -> None:
        motion = self.variations[place]
        self.dismiss()
        self._document.add_take(motion)

    def dismiss(self) -> None:
        self.variations = []
        self.changed.emit()

    def close(self) -> None:
        self._request += 1
        self.worker.close(0)
