"""Edits to a plan. Each gives a new plan, or raises with the reason. Places count all rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from uuid import uuid4

from engine import repeats
from engine.errors import FineMotionError
from engine.planning.builtin import BuiltinPlanner
from engine.script import LONGEST_STEP_S, SHORTEST_STEP_S, Script, Step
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


def _with_steps(plan: Plan, steps: Sequence[Step], off: frozenset[str] | None = None) -> Plan:
    """Edited steps are the user's own, and stand for the description as it now is."""
    if steps:
        Script(plan.description, tuple(steps))  # checks the limits
    off = (plan.off if off is None else off) & {step.id for step in steps}
    new = replace(plan, steps=tuple(steps), off=off, planned_from=plan.description.strip())
    if plan.locked:
        before, after = _contents(plan), _contents(new)
        for place, step in enumerate(plan.active, 1):
            if step.id in plan.locked and after.get(step.id) != before[step.id]:
                raise FineMotionError(f"step {place} is locked; unlock it first")
    return new


def _rearranged(plan: Plan, steps: Sequence[Step], off: frozenset[str] | None = None) -> Plan:
    """Repeats that would come to mean something else are first written out in full."""
    left_out = plan.off if off is None else off
    active = [step for step in steps if step.id not in left_out]
    before, after = _meanings(plan.active), _meanings(active)
    repeating = {s.id: before[s.id] for s in active if before.get(s.id, [s]) != [s]}
    if any(after.get(key) != parts for key, parts in repeating.items()):
        written_out = {key: list(map(copy_of, parts)) for key, parts in repeating.items()}
        steps = [each for step in steps for each in written_out.get(step.id, [step])]
    return _with_steps(plan, steps, left_out)


def planned(plan: Plan, script: Script, author: str, description: str) -> Plan:
    if plan.locked:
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
    return _rearranged(plan, [*plan.steps[:first], *steps, *plan.steps[stop:]])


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
    if loop and plan.locked:
        raise FineMotionError("a loop is always made whole; unlock the steps first")
    return replace(plan, loop=loop)


def split(plan: Plan, place: int, seconds: float | None, share: float = 0.5) -> Plan:
    """By its actions if it names several, and otherwise in time, `share` of the way through."""
    step = plan.steps[place]
    if (repeated := _meanings(plan.active).get(step.id, [step])) != [step]:
        return spliced(plan, place, place + 1, list(map(copy_of, repeated)))
    parts = list(BuiltinPlanner().plan(step.text).steps)
    if len(parts) > 1:
        each = step.seconds and max(SHORTEST_STEP_S, round(step.seconds / len(parts), 2))
        parts = [replace(part, seconds=part.seconds or each) for part in parts]
        ends = [n / len(parts) for n in range(len(parts) + 1)]
    else:
        whole = step.seconds or seconds
        if whole and min(share, 1 - share) * whole < SHORTEST_STEP_S:
            raise FineMotionError(f"a part would be shorter than {SHORTEST_STEP_S:g} seconds")
        lengths = [whole and round(part * whole, 2) for part in (share, 1 - share)]
        parts, ends = [Step(step.name, step.text, length) for length in lengths], [0, share, 1]
    for pose in step.poses:
        n = sum(pose.at > end for end in ends[1:-1])
        within = replace(pose, at=min(1, (pose.at - ends[n]) / (ends[n + 1] - ends[n])))
        parts[n] = replace(parts[n], poses=(*parts[n].poses, within))
    parts[-1] = replace(parts[-1], route=step.route)
    return spliced(plan, place, place + 1, parts)


def merged(plan: Plan, places: Sequence[int]) -> Plan:
    """One step that says what they all say. An action of the arms is then done with the other."""
    if list(places) != list(range(places[0], places[-1] + 1)):
        raise FineMotionError("only steps that follow each other can be merged")
    steps = [plan.steps[place] for place in places]
    lengths = [step.seconds or 0 for step in steps]
    seconds = min(round(sum(lengths), 3), LONGEST_STEP_S) if all(lengths) else None
    lengths = lengths if all(lengths) else [1] * len(steps)
    poses = [
        replace(pose, at=min(1, (sum(lengths[:n]) + pose.at * lengths[n]) / sum(lengths)))
        for n, step in enumerate(steps)
        for pose in step.poses
    ]
    routes = [step.route for step in steps if step.route]
    route = replace(routes[-1], points=sum((r.points for r in routes), ())) if routes else None
    texts = dict.fromkeys(re.sub(r"(?<![.!?])$", ".", step.text.strip()) for step in steps)
    name = " + ".join(dict.fromkeys(step.name for step in steps if step.name))
    whole = Step(name, " ".join(texts), seconds, poses=tuple(poses), route=route)
    return spliced(plan, places[0], places[-1] + 1, [whole])
