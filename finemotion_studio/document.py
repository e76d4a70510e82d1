"""What the user is working on. No Qt here: views subscribe, and call these methods."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine import repeats
from engine.errors import FineMotionError
from engine.script import Script, Step

if TYPE_CHECKING:
    from engine.motion.clip import Clip


@dataclass(frozen=True)
class State:
    steps: tuple[Step, ...] = ()
    author: str = ""  # the planner or file that the steps came from
    planned_from: str = ""  # the description at that time
    edited: bool = False  # since then
    clip: "Clip | None" = None


def _meanings(steps: Sequence[Step]) -> dict[str, list[Step]]:
    """By id, the plain steps that each one stands for; nothing, if a repeat is broken."""
    try:
        return {step.id: parts for step, parts in zip(steps, repeats.expand(steps), strict=True)}
    except FineMotionError:
        return {}


def _written_out(step: Step, meanings: dict[str, list[Step]]) -> list[Step]:
    parts = meanings.get(step.id, [step])
    return [step] if parts == [step] else [Step(p.name, p.text, p.seconds) for p in parts]


class Document:
    """Every change can be undone, so a new plan or take never costs the user the last one."""

    def __init__(self) -> None:
        self.description = ""
        self.state = State()
        self.saved_steps: tuple[Step, ...] = ()
        self.exported: Clip | None = None
        self._undone: list[State] = []
        self._earlier: list[State] = []
        self._listeners: list[Callable[[], None]] = []

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def _show(self, state: State) -> None:
        self.state = state
        for listener in self._listeners:
            listener()

    def _change(self, state: State) -> None:
        if state != self.state:
            self._earlier.append(self.state)
            self._undone.clear()
            self._show(state)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        self._undone.append(self.state)
        self._show(self._earlier.pop())

    def redo(self) -> None:
        self._earlier.append(self.state)
        self._show(self._undone.pop())

    @property
    def needs_plan(self) -> bool:
        """Whether the description is newer than the steps."""
        return not self.state.steps or self.description.strip() not in ("", self.state.planned_from)

    @property
    def is_stale(self) -> bool:
        """Whether the steps have changed since the clip was made."""
        clip = self.state.clip
        return clip is not None and tuple(span.step for span in clip.spans) != self.state.steps

    @property
    def unsaved(self) -> str:
        """What closing would lose, in a sentence; empty if nothing."""
        if self.state.clip not in (None, self.exported):
            return "This take has not been exported."
        if self.state.edited and self.state.steps not in ((), self.saved_steps):
            return "The edited steps have not been saved."
        return ""

    def script(self) -> Script:
        return Script(self.description, self.state.steps)

    def set_plan(self, script: Script, author: str, planned_from: str) -> None:
        self._change(State(script.steps, author, planned_from.strip(), False, self.state.clip))

    def set_clip(self, clip: "Clip") -> None:
        self._change(replace(self.state, clip=clip))

    def _set_steps(self, steps: list[Step]) -> None:
        """Edited steps are the user's own, and stand for the description as it now is."""
        self._change(
            replace(
                self.state, steps=tuple(steps), planned_from=self.description.strip(), edited=True
            )
        )

    def _rearrange(self, steps: list[Step]) -> None:
        """Repeats that would come to mean something else are first written out in full."""
        before = _meanings(self.state.steps)
        after = _meanings(steps)
        if any(after.get(step.id) != before[step.id] for step in steps if step.id in before):
            steps = [each for step in steps for each in _written_out(step, before)]
        self._set_steps(steps)

    def put(self, place: int, step: Step) -> None:
        self._set_steps([*self.state.steps[:place], step, *self.state.steps[place + 1 :]])

    def insert(self, place: int, step: Step) -> None:
        self._rearrange([*self.state.steps[:place], step, *self.state.steps[place:]])

    def delete(self, places: Collection[int]) -> None:
        self._rearrange([step for n, step in enumerate(self.state.steps) if n not in places])

    def move(self, place: int, to: int) -> None:
        steps = list(self.state.steps)
        steps.insert(to, steps.pop(place))
        self._rearrange(steps)
