"""Splitting a step and merging several, with their lengths, key poses and routes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.controls import Route
from engine.errors import FineMotionError
from engine.planning.amounts import take_times
from engine.planning.builtin import BuiltinPlanner
from engine.planning.measures import degrees_in, metres_in
from engine.script import LONGEST_STEP_S, SHORTEST_STEP_S, Step
from finemotion_studio.project.edits import spliced, written_out
from finemotion_studio.project.state import FPS, Plan


def _routes(route: Route, walked: np.ndarray, share: float) -> list[Route]:
    """The part before the cut, which now ends where the figure was then, and the part after."""
    cut = round(share * (len(walked) - 1))
    passed = np.linalg.norm(np.array(route.points)[:-1, None] - walked, axis=2).argmin(axis=1)
    count = int((passed < cut).sum())
    first = Route((*route.points[:count], tuple(walked[cut].astype(float).round(2))))
    return [first, replace(route, points=route.points[count:])]


def _in_time(step: Step, walked: np.ndarray | None, share: float) -> list[Step]:
    if degrees_in(step.text) or metres_in(step.text) or (take_times(step.text)[0] or 1) > 1:
        raise FineMotionError("each part would do the whole amount; take it out of the text first")
    whole = step.seconds or (0 if walked is None else (len(walked) - 1) / FPS)
    if whole and min(share, 1 - share) * whole < SHORTEST_STEP_S:
        raise FineMotionError(f"a part would be shorter than {SHORTEST_STEP_S:g} seconds")
    routes: Sequence[Route | None] = None, step.route
    if step.route and walked is not None:
        routes = _routes(step.route, walked, share)
    return [
        Step(step.name, step.text, round(part * whole, 2) or None, route=route)
        for part, route in zip((share, 1 - share), routes, strict=True)
    ]


def split(plan: Plan, place: int, walked: np.ndarray | None, share: float = 0.5) -> Plan:
    """By its actions if it names several, and otherwise in time, `share` of the way through.

    `walked` is the [frames, 2] way that it takes over the floor, if it has been made.
    """
    step = plan.steps[place]
    if (repeated := written_out(plan, step)) != [step]:
        return spliced(plan, place, place + 1, repeated)
    parts = list(BuiltinPlanner().plan(step.text).steps)
    if len(parts) > 1:
        each = step.seconds and max(SHORTEST_STEP_S, round(step.seconds / len(parts), 2))
        parts = [replace(part, seconds=part.seconds or each) for part in parts]
        parts[0] = replace(parts[0], route=step.route)
        ends = [n / len(parts) for n in range(len(parts) + 1)]
    else:
        parts, ends = _in_time(step, walked, share), [0, share, 1]
    for pose in step.poses:
        n = sum(pose.at > end for end in ends[1:-1])
        within = replace(pose, at=min(1, (pose.at - ends[n]) / (ends[n + 1] - ends[n])))
        parts[n] = replace(parts[n], poses=(*parts[n].poses, within))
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
