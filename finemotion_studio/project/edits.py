"""Edits to a plan. Each gives a new plan, or raises with the reason. Places count all rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from uuid import uuid4

from engine import repeats
from engine.errors import FineMotionError
from engine.planning.builtin import BuiltinPlanner
from engine.script import SHORTEST_STEP_S, Script, Step, check_loop
from finemotion_studio.project.state import Plan


def _meanings(steps: Sequence[Step]) -> dict[str, list[Step]]:
    """By id, the plain steps that each one stands for; nothing, if a repeat is broken."""
    try:
        return {step.id: parts for step, parts in zip(steps, repeats.expand(steps), strict=True)}
    except FineMotionError:
        return {}


def _contents(plan: Plan) -> dict[str, list[Step]]:
    """By id, each active step and any that it repeats, without their names."""
    meanings = _meanings(plan.active)
    return {
        step.id: [replace(s, name="") for s in (step, *meanings.get(step.id, [step]))]
        for step in plan.active
    }


def copy_of(step: Step) -> Step:
    return replace(step, id=uuid4().hex)


def _locked_pairs(plan: Plan) -> set[tuple[str, ...]]:
    return {ids for ids in pairwise(s.id for s in plan.active) if plan.locked.issuperset(ids)}


def _checked(plan: Plan) -> Plan:
    if plan.loop:
        check_loop(plan.active)
    return plan


def written_out(plan: Plan, step: Step) -> list[Step]:
    """The plain steps that a repeat stands for, as long as it is in all. Any other is itself."""
    parts = _meanings(plan.active).get(step.id, [step])
    if parts == [step]:
        return parts
    if step.poses or step.route:
        raise FineMotionError("a repeat with key poses or a path would have to be written out")
    weights = [part.seconds or 2.0 for part in parts]
    shares = [
        max(SHORTEST_STEP_S, round((step.seconds or 0) * w / sum(weights), 2)) for w in weights
    ]
    return [
        Step(part.name, part.text, share if step.seconds else part.seconds)
        for part, share in zip(parts, shares, strict=True)
    ]


def _with_steps(plan: Plan, steps: Sequence[Step], off: frozenset[str] | None = None) -> Plan:
    """Edited steps are the user's own, and stand for the description as it now is."""
    if steps:
        Script(plan.description, tuple(steps))  # checks the limits
    off = (plan.off if off is None else off) & {step.id for step in steps}
    new = replace(plan, steps=tuple(steps), off=off, planned_from=plan.description.strip())
    if plan.has_locks:
        before, after = _contents(plan), _contents(new)
        for place, step in enumerate(plan.active, 1):
            if step.id in plan.locked and after.get(step.id) != before[step.id]:
                raise FineMotionError(f"step {place} is locked; unlock it first")
        if _locked_pairs(new) - _locked_pairs(plan):
            raise FineMotionError("that would bring two locked steps together; unlock one first")
    return _checked(new)


def _rearranged(plan: Plan, steps: Sequence[Step], off: frozenset[str] | None = None) -> Plan:
    """Repeats that would come to mean something else are first written out in full."""
    left_out = plan.off if off is None else off
    active = [step for step in steps if step.id not in left_out]
    before, after = _meanings(plan.active), _meanings(active)
    repeating = {s.id: before[s.id] for s in active if before.get(s.id, [s]) != [s]}
    if any(after.get(key) != parts for key, parts in repeating.items()):
        steps = [new for s in steps for new in (written_out(plan, s) if s.id in repeating else [s])]
    return _with_steps(plan, steps, left_out)


def planned(plan: Plan, script: Script, author: str, description: str) -> Plan:
    if plan.has_locks:
        raise FineMotionError("new steps would replace the locked ones; unlock them first")
    return Plan(
        description, script.steps, loop=plan.loop, author=author, planned_from=description.strip()
    )


def put(plan: Plan, place: int, step: Step) -> Plan:
    """A name that only echoed the old text follows the new one."""
    old = plan.steps[place]
    if step.text != old.text and step.name == old.name and old.name in ("", _name(old.text)):
        step = replace(step, name=_name(step.text))
    return _with_steps(plan, [*plan.steps[:place], step, *plan.steps[place + 1 :]])


def _name(text: str) -> str:
    try:
        return BuiltinPlanner().plan(text).steps[0].name
    except FineMotionError:
        return ""


def spliced(plan: Plan, first: int, stop: int, steps: Sequence[Step]) -> Plan:
    """Steps that take the place of some that are left out are left out too."""
    left_out = [step.id in plan.off for step in plan.steps[first:stop]]
    if any(left_out) and not all(left_out):
        raise FineMotionError("some of those steps are left out, and some are not")
    off = plan.off | {step.id for step in steps if any(left_out)}
    return _rearranged(plan, [*plan.steps[:first], *steps, *plan.steps[stop:]], off)


def deleted(plan: Plan, places: Collection[int]) -> Plan:
    return _rearranged(plan, [step for n, step in enumerate(plan.steps) if n not in places])


def duplicated(plan: Plan, places: Sequence[int]) -> Plan:
    """A copy starts where its original ends, so it is given no route."""
    copies = [replace(copy_of(plan.steps[place]), route=None) for place in places]
    return spliced(plan, max(places) + 1, max(places) + 1, copies)


def moved(plan: Plan, places: Collection[int], before: int) -> Plan:
    """The steps at `places`, together, in front of the row that is now at `before`."""
    ranks = [(before, 0) if n in places else (n, 1) for n in range(len(plan.steps))]
    return _rearranged(
        plan, [plan.steps[n] for n in sorted(range(len(ranks)), key=ranks.__getitem__)]
    )


def switched(plan: Plan, places: Collection[int], on: bool) -> Plan:
    ids = {plan.steps[place].id for place in places}
    return _rearranged(plan, plan.steps, plan.off - ids if on else plan.off | ids)


def locked(plan: Plan, places: Collection[int], lock: bool) -> Plan:
    ids = {plan.steps[place].id for place in places} - plan.off
    if lock and plan.loop:
        raise FineMotionError("a loop is always made whole, so its steps cannot be locked")
    return replace(plan, locked=plan.locked | ids if lock else plan.locked - ids)


def looped(plan: Plan, loop: bool) -> Plan:
    if loop and plan.has_locks:
        raise FineMotionError("a loop is always made whole; unlock the steps first")
    return _checked(replace(plan, loop=loop))
