"""Detectors for getting down and up, and for bending."""

from collections.abc import Iterator

import numpy as np

from trainer.labels.body import Body, Frames, reversals, runs
from trainer.labels.segment import Found


def _changes(body: Body, before: np.ndarray, after: np.ndarray, most_s: float) -> Iterator[Frames]:
    """From shortly before the body leaves one posture until it has settled in another."""
    for arrival in runs(after, 2):
        earlier = np.flatnonzero(before[: arrival.start])
        if len(earlier) and arrival.start - earlier[-1] < body.frames(most_s):
            start = int(earlier[-1])
            if not after[start : arrival.start].any():
                stop = min(arrival.stop, arrival.start + body.frames(0.6))
                yield body.widen(slice(start, stop), 0.35, 0)


def sitting_and_lying(body: Body) -> Iterator[Found]:
    standing = (np.abs(body.lean) < 30) & (body.height > 0.9)
    settled = np.abs(body.rate(body.height)) < 0.15
    seated = (body.height > 0.38) & (body.height < 0.73) & (body.feet[..., 2].mean(axis=1) > 0.24)
    seated &= (np.abs(body.lean) < 38) & settled & (body.speed < 0.15)
    lying = (body.head_height < 0.36) & (body.height < 0.26)
    on_floor = (body.height < 0.26) & (body.head_height > 0.55) & settled
    kneeling = (body.knees[..., 1].min(axis=1) < 0.14) & (np.abs(body.lean) < 40)
    kneeling &= (body.height > 0.4) & settled
    for action, before, after, most_s in (
        ("sit_down", standing, seated, 2.6),
        ("stand_up", seated, standing, 2.6),
        ("lie_down", standing, lying, 8),
        ("lie_down", (body.head_height > 0.75) & (body.height > 0.33), lying, 2.5),
        ("get_up", lying, standing, 8),
        ("fall", standing, body.height < 0.28, 1.5),
        ("kneel", standing, kneeling, 2.5),
    ):
        for frames in _changes(body, before, after, most_s):
            if body.stays(frames, 2.0, 110) and (
                action != "sit_down" or body.stays(frames, 0.8, 50)
            ):
                yield Found(action, frames)
    for action, posture in (("seated", seated), ("lying", lying), ("sit_floor", on_floor)):
        for frames in runs(posture & (body.effort < 0.2), body.frames(1.2)):
            yield Found(action, frames)


def _down_and_up(body: Body, depth: np.ndarray, bottom: Frames, rate: float) -> tuple[Frames, ...]:
    """The whole dip, the way down with a short stay, and the way up."""
    whole = body.widen(body.hump(depth, bottom, 1.6, rate), 0.1, 0.1)
    deep = bottom.start + np.flatnonzero(depth[bottom] > 0.97 * depth[bottom].max())
    stay = min(int(deep[-1]), int(deep[0]) + body.frames(1))
    return whole, slice(whole.start, stay + 1), slice(int(deep[-1]), whole.stop)


def squatting(body: Body) -> Iterator[Found]:
    depth = body.smooth(1 - body.height, 0.06)
    for bottom in runs((body.height < 0.86) & body.feet_down, 3):
        whole, down, up = _down_and_up(body, depth, bottom, 0.04)
        lowest = down.stop - 1
        starts, ends = body.upright[[whole.start, whole.stop - 1]] & (
            body.height[[whole.start, whole.stop - 1]] > 0.91
        )
        ahead = body.feet[lowest, :, 2]
        if body.airborne[body.widen(whole, 0.2, 0.2)].any() or not body.stays(down, 0.5):
            continue
        if body.stride[lowest] > 0.55 and body.height[lowest] < 0.8 and body.lean[lowest] < 35:
            if starts and ahead[0] > ahead[1] and body.knees[lowest, :, 1].min() > 0.14:
                yield Found("lunge", whole if ends else down)
        elif body.stride[lowest] < 0.3 and body.lean[bottom].max() < 58 and ahead.mean() < 0.3:
            brief = whole.stop - whole.start < body.frames(4.5)
            if 0.3 < body.height[lowest] < 0.68 and body.knees[lowest, :, 1].min() > 0.16:
                if starts and ends and brief and body.stays(whole):
                    yield Found("squat", whole)
                if starts:
                    yield Found("crouch", down)
                    part_way = down.start + int((body.height[down] < 0.85).argmax())
                    yield Found("squat_slight", slice(down.start, part_way + 1))
                if ends and body.stays(up, 0.5):
                    yield Found("rise", up)
            elif body.height[lowest] > 0.73 and starts and body.lean[bottom].max() < 32:
                calm = body.hand_speed[down].max() < 1.5 and body.foot_speed[down].max() < 0.6
                if calm and body.arms[down, :, 1].max() < -0.15:
                    yield Found("squat_slight", down)
                    if ends and brief and body.stays(whole, 0.2):
                        yield Found("squat_slight", whole)


def bending(body: Body) -> Iterator[Found]:
    lean = body.smooth(body.lean, 0.06)
    for bottom in runs((lean > 42) & (body.height > 0.4), 2):
        whole, down, up = _down_and_up(body, lean, bottom, 6)
        lowest = down.stop - 1
        starts, ends = body.upright[[whole.start, whole.stop - 1]]
        if not body.stays(whole, 0.8) or body.clearance[whole].max() > 0.2:
            continue
        round_trip = starts and ends and whole.stop - whole.start < body.frames(5)
        hand = body.hands[bottom, :, 1].min()
        if round_trip and hand < 0.4:
            yield Found("pick_up", whole)
        if body.height[bottom].min() > 0.83 and body.stride[lowest] < 0.35:
            if round_trip and hand > 0.4 and lean[lowest] < 95 and body.hand_speed[whole].max() < 2:
                yield Found("bow", whole)
            if starts and lean[lowest] > 60:
                yield Found("bend", down)
            if ends:
                yield Found("straighten", up)


def leaning(body: Body) -> Iterator[Found]:
    planted = body.feet_down & (body.height > 0.85) & (body.speed < 0.4)
    for action, angle, least in (("lean_side", body.side_lean, 22), ("lean_back", -body.lean, 20)):
        for top in runs((angle > least) & planted & (body.lean < 25), 3):
            frames = body.hump(angle.clip(0), top, 1.2, 3)
            if planted[frames].all() and body.upright[frames.start] and body.stays(frames):
                yield Found(action, frames)
    twisting = body.smooth(np.abs(body.rate(body.twist)), 0.4) > 45
    for frames in runs(twisting & planted & body.upright, body.frames(1.5)):
        if reversals(body.twist[frames], 35) >= 2:
            yield Found("twist", frames)


DETECTORS = (sitting_and_lying, squatting, bending, leaning)
