"""Asking a planner for steps. If it fails, the user's steps stay as they are."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from engine.errors import FineMotionError
from engine.planning import Planner, choose_planner
from engine.script import Script, Step
from finemotion_studio.project import edits
from finemotion_studio.project.document import Document
from finemotion_studio.settings import Settings
from finemotion_studio.worker import Worker


class Planning(QObject):
    asking = Signal(str)  # the planner's name

    def __init__(self, document: Document, settings: Settings) -> None:
        super().__init__()
        self._document, self._settings = document, settings
        self.worker = Worker(self)

    def _ask(self, work: Callable[[Planner], object], done: Callable[..., None]) -> None:
        choice = self._settings.planner_choice()

        def job() -> tuple[object, str]:
            planner = choose_planner(*choice)
            self.asking.emit(planner.name)
            return work(planner), planner.name

        self.worker.submit(job, lambda result: done(*result))

    def cancel(self) -> None:
        """The answer to whatever has been asked is dropped."""
        self.worker.abandon()

    def plan(self, then: Callable[[], None] = lambda: None) -> None:
        description = self._document.plan.description

        def done(script: Script, author: str) -> None:
            plan = edits.planned(self._document.plan, script, author, description)
            self._document.edit(replace(plan, description=self._document.plan.description))
            then()

        self._ask(lambda planner: planner.plan(description), done)

    def rewrite(self, step: Step, instruction: str) -> None:
        script = Script(self._document.plan.description, self._document.plan.steps)
        place = self._document.plan.places[step.id]

        def done(steps: list[Step], _: str) -> None:
            plan = self._document.plan
            now = [n for n, each in enumerate(plan.steps) if each is step]
            if not now:
                raise FineMotionError("the step changed while it was being rewritten")
            first, *more = steps
            seconds = first.seconds or step.seconds
            first = replace(step, name=first.name, text=first.text, seconds=seconds)
            plan = edits.put(plan, now[0], first)
            self._document.edit(edits.spliced(plan, now[0] + 1, now[0] + 1, more))

        self._ask(lambda planner: planner.rewrite(script, place, instruction), done)
