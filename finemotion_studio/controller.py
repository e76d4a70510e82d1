"""The Studio's verbs: plan, generate and export, run in the background against the document."""

import random
from collections.abc import Callable, Collection
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from engine.errors import FineMotionError
from engine.planning import choose_planner
from engine.script import Script
from engine.step_files import write_script
from finemotion_studio.document import Document
from finemotion_studio.worker import Worker

if TYPE_CHECKING:
    from engine import Clip, Generator


class Controller(QObject):
    said = Signal(str)
    failed = Signal(str)
    doubted = Signal(list)  # a line for each step that the model may not know
    downloaded = Signal(float, float)  # bytes so far, bytes in all
    model_ready = Signal(str)  # the device

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.worker = Worker(self)  # for what the user asks
        self.loader = Worker(self)
        self.worker.failed.connect(self.failed)
        self.loader.failed.connect(self.failed)
        self._generator: Generator | None = None
        self._loading = Lock()

    def _model(self) -> "Generator":
        """Loaded on first need. After a failed download, the next call tries again."""
        with self._loading:
            if self._generator is None:
                from engine import Generator

                self._generator = Generator.load(progress=self.downloaded.emit)
                self.model_ready.emit(str(self._generator.device))
            return self._generator

    def warm_up(self) -> None:
        self.loader.submit(self._model, lambda _: None)

    def plan(self, then: Callable[[], None] = lambda: None) -> None:
        description = self.document.description

        def job() -> tuple[Script, str]:
            planner = choose_planner()
            self.said.emit(f"Writing steps: {planner.name}…")
            return planner.plan(description), planner.name

        def done(result: tuple[Script, str]) -> None:
            self.document.set_plan(*result, planned_from=description)
            self.said.emit("")
            then()

        self.worker.submit(job, done)

    def generate(self, seed: int) -> None:
        """A whole new take, planning first if the description has changed."""
        if self.document.needs_plan:
            self.plan(then=lambda: self._make(seed, None))
        else:
            self._make(seed, None)

    def regenerate(self, places: Collection[int]) -> None:
        """New motion for these steps and any that were edited; the rest is kept."""
        self._make(random.randrange(10**6), places)

    def _make(self, seed: int, places: Collection[int] | None) -> None:
        try:
            script, earlier = self.document.script(), self.document.state.clip
        except FineMotionError as error:
            self.failed.emit(str(error))
            return

        def job() -> tuple["Clip", list[str]]:
            self.said.emit("Generating…" if self._generator else "Waiting for the model…")
            model = self._model()
            if places is None or earlier is None:
                clip = model.generate(script, seed)
            else:
                clip = model.regenerate(earlier, script, places, seed)
            return clip, list(model.doubts(script).values())

        def done(result: tuple["Clip", list[str]]) -> None:
            clip, doubts = result
            self.document.set_clip(clip)
            self.said.emit(f"Generated {clip.seconds:.1f} s")
            self.doubted.emit(doubts)

        self.worker.submit(job, done)

    def export(self, path: Path) -> None:
        clip = self.document.state.clip

        def done(_: None) -> None:
            self.document.exported = clip
            self.said.emit(f"Saved {path}")

        if clip is not None:
            self.worker.submit(lambda: clip.save(path), done)

    def save_steps(self, path: Path) -> None:
        try:
            write_script(self.document.script(), path)
        except FineMotionError as error:
            self.failed.emit(str(error))
        else:
            self.document.saved_steps = self.document.state.steps
            self.said.emit(f"Saved {path}")

    def close(self, patience_s: float = 0.5) -> bool:
        """Whether all background work has ended."""
        return self.worker.close(patience_s) & self.loader.close(patience_s)
