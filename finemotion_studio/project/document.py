"""The open project with its history. Views subscribe, and call these methods."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine.script import check_text
from finemotion_studio.project.state import Motion, Plan, State, Take

_MOST_UNDONE = 500


class Document:
    """Every change can be undone, so a new plan or take never costs the user the last one."""

    def __init__(self) -> None:
        self.state = self._saved = State()
        self.path: Path | None = None
        self._earlier: deque[State] = deque(maxlen=_MOST_UNDONE)
        self._undone: list[State] = []
        self._typing = False
        self.opened = 0  # counts the projects, so that a late answer can tell that it is too late
        self._listeners: list[Callable[[], None]] = []

    @property
    def plan(self) -> Plan:
        return self.state.plan

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def _show(self, state: State) -> None:
        self.state, self._typing = state, False
        for listener in self._listeners:
            listener()

    def _change(self, **changes: object) -> None:
        self._earlier.append(self.state)
        self._undone.clear()
        self._show(replace(self.state, **changes))  # type: ignore[arg-type]

    def open(self, state: State, path: Path | None, saved: bool = True) -> None:
        self._earlier.clear()
        self._undone.clear()
        self.opened += 1
        self.path, self._saved = path, state if saved else State()
        self._show(state)

    def mark_saved(self, state: State, path: Path) -> None:
        self.path, self._saved = path, state
        self._show(self.state)

    @property
    def is_modified(self) -> bool:
        return self.state is not self._saved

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

    def edit(self, plan: Plan) -> None:
        def ids(each: Plan) -> list[str]:
            return [step.id for step in each.steps]

        if plan != self.plan or ids(plan) != ids(self.plan):
            self._change(plan=plan)

    def describe(self, description: str) -> None:
        """A run of typing is undone as one."""
        check_text(description, "the description")
        if self._typing:
            self._show(replace(self.state, plan=replace(self.plan, description=description)))
        else:
            self.edit(replace(self.plan, description=description))
        self._typing = self.can_undo

    def _next_number(self) -> int:
        return 1 + max((take.number for take in self.state.takes), default=0)

    def _settled(self, replaced: bool) -> tuple[Take, ...]:
        """The takes, with any draft gone if it is being `replaced`, and otherwise numbered."""
        takes, draft = tuple(t for t in self.state.takes if t.number), self.state.take(0)
        return takes if replaced or not draft else (*takes, Take(draft.motion, self._next_number()))

    def add_take(self, motion: Motion, with_plan: bool = False) -> None:
        takes = self._settled(replaced=not (self.state.shown or with_plan))
        take = Take(motion, 1 + max((each.number for each in takes), default=0))
        plan, seed = (motion.plan, self.state.seed) if with_plan else (self.plan, motion.seed)
        self._change(plan=plan, takes=(*takes, take), shown=take.number, seed=seed)

    def _amend(self, takes: tuple[Take, ...], shown: int) -> None:
        typing = self._typing
        self._show(replace(self.state, takes=takes, shown=shown))
        self._typing = typing

    def preview(self, motion: Motion) -> None:
        """The motion of the last edit, which is undone with it."""
        shown = self.state.take(self.state.shown)
        draft = Take(motion, 0, based_on=(shown.number or shown.based_on) if shown else 0)
        self._amend((*self._settled(replaced=not self.state.shown), draft), 0)

    def return_to_take(self) -> bool:
        """Drop the draft if the steps are again those of the take that it came from."""
        draft = self.state.take(self.state.shown)
        take = self.state.take(draft.based_on) if draft and draft.based_on else None
        if not take or take.motion.plan.performance != self.plan.performance or self.plan.has_locks:
            return False
        self._amend(self._settled(replaced=True), take.number)
        return True

    def _plan_of(self, take: Take) -> Plan:
        """The steps that it was made from, with their names and locks as they now are."""
        present, plan = {step.id: step for step in self.plan.steps}, take.motion.plan
        steps = tuple(
            now if (now := present.get(s.id)) and replace(now, name=s.name) == s else s
            for s in plan.steps
        )
        return replace(plan, steps=steps, locked=self.plan.locked | (plan.locked - present.keys()))

    def show_take(self, take: Take) -> None:
        """Its steps come back with it, unless that would lose edits that are in no take."""
        if take.number != self.state.shown:
            plan = self.plan if self.state.is_stale and self.state.edited else self._plan_of(take)
            self._change(plan=plan, shown=take.number)

    def mark_take(self, take: Take, starred: bool, note: str) -> None:
        """This keeps the draft for good."""
        check_text(note, "a note")
        marked = Take(take.motion, take.number or self._next_number(), starred, note)
        if marked != take:
            takes = tuple(
                marked if each.number == take.number else each for each in self.state.takes
            )
            shown = marked.number if self.state.shown == take.number else self.state.shown
            self._change(takes=takes, shown=shown)

    def delete_take(self, take: Take) -> None:
        """If it was on show, the one that it came from takes over, or else the newest."""
        takes = tuple(each for each in self.state.takes if each.number != take.number)
        if self.state.shown != take.number:
            self._change(takes=takes)
        elif takes:
            other = next((each for each in takes if each.number == take.based_on), takes[-1])
            self._change(takes=takes, shown=other.number, plan=self._plan_of(other))
        else:
            self._change(takes=takes, plan=replace(self.plan, locked=frozenset()))
