"""Detectors for standing, walking, running, stepping and turning."""

from collections.abc import Iterator

import numpy as np

from trainer.labels.body import Body, Frames, reversals, runs
from trainer.labels.segment import Found

_TURNS = (("turn_slight", 30, 60), ("turn", 70, 120), ("turn_around", 150, 210), ("spin", 320, 400))


def standing(body: Body) -> Iterator[Found]:
    relaxed = (body.arms[..., 1] < -0.42).all(axis=1) & (body.height > 0.94) & (body.stride < 0.25)
    still = (body.effort < 0.12) & (body.hand_speed.max(axis=1) < 0.35) & (np.abs(body.lean) < 14)
    for frames in runs(relaxed & still & body.upright & body.feet_down, body.frames(0.8)):
        yield Found("stand", frames)


def _gait(body: Body, frames: Frames) -> str:
    pace = np.percentile(body.forward[frames], 70)
    flying = (body.clearance[frames].min(axis=1) > 0.025).mean() > 0.12
    if pace > 2.0 and (flying or pace > 2.3):
        return "sprint" if pace > 3.6 else "run"
    if flying or body.arms_down[frames].mean() < 0.8 or body.upright[frames].mean() < 0.9:
        return ""
    return (
        "walk_fast" if pace > 1.55 else "walk" if pace > 0.85 else "walk_slow" if pace > 0.4 else ""
    )


def going_forward(body: Body) -> Iterator[Found]:
    ahead = (body.forward > 0.12) & (np.abs(body.leftward) < 0.25 + 0.3 * body.forward)
    ahead &= (body.height > 0.8) & (body.height < 1.15)
    veer = body.smooth(body.turn_rate, 0.25)
    for frames in runs(ahead & (np.abs(veer) < 22), body.frames(0.9)):
        gait = _gait(body, frames)
        long_enough = gait in ("run", "sprint") or frames.stop - frames.start >= body.frames(1.6)
        if gait and long_enough and abs(body.turned(frames)) < 35:
            yield Found(gait, frames)
    for bend in runs(ahead & (veer > 14) & (body.forward > 0.5), body.frames(0.7)):
        frames = body.widen(bend, 0.4, 0.4)
        if (gait := _gait(body, frames)) and body.turned(frames) > 50:
            yield Found("walk_curve" if gait.startswith("walk") else "run_curve", frames)


def going_backward(body: Body) -> Iterator[Found]:
    back = (body.forward < -0.12) & (np.abs(body.leftward) < 0.2 - 0.3 * body.forward)
    for frames in runs(back & body.upright & (np.abs(body.turn_rate) < 35), body.frames(1.2)):
        pace = -np.percentile(body.forward[frames], 30)
        if pace > 1.6:
            yield Found("run_back", frames)
        elif pace > 0.5 and body.moved(frames)[1] < -1 and body.arms_down[frames].mean() > 0.7:
            yield Found("walk_back", frames)


def stepping(body: Body) -> Iterator[Found]:
    sideways = body.smooth(body.leftward, 0.15) > 0.1 + np.abs(body.forward)
    for core in runs(sideways & (np.abs(body.turn_rate) < 40), body.frames(0.5)):
        frames = body.widen(core, 0.2, 0.2)
        level = body.upright[frames].mean() > 0.8 and body.arms_down[frames].mean() > 0.6
        if level and body.moved(frames)[0] > 0.42 and abs(body.turned(frames)) < 30:
            yield Found("sidestep", frames)
    for action, sign in (("step_forward", 1), ("step_back", -1)):
        for core in runs(sign * body.forward > 0.1, body.frames(0.5)):
            frames = body.widen(core, 0.2, 0.2)
            left, ahead = body.moved(frames)
            first_foot = (body.foot_speed[frames] > 0.7).argmax(axis=0)
            alone = body.speed[[frames.start, frames.stop - 1]].max() < 0.25
            plain = body.upright[frames].all() and body.arms_down[frames].mean() > 0.8
            short = 0.35 < sign * ahead < 0.95 and abs(left) < 0.2 and abs(body.turned(frames)) < 25
            if alone and plain and short and 0 < first_foot[0] < first_foot[1]:
                yield Found(action, frames)


def running_on_the_spot(body: Body) -> Iterator[Found]:
    pumping = body.smooth(np.abs(body.rate(body.clearance[:, 0] - body.clearance[:, 1])), 0.3) > 0.7
    for frames in runs(pumping & (body.speed < 0.35) & body.upright, body.frames(1.5)):
        strides = reversals(body.clearance[frames, 0] - body.clearance[frames, 1], 0.1)
        if strides > 2 * (frames.stop - frames.start) / body.fps:
            yield Found("run_in_place", frames)


def _turn_pieces(body: Body, whole: Frames) -> Iterator[Frames]:
    """The whole turn and, where it goes on and on, each quarter, half and full circle in it."""
    yield whole
    if body.turned(whole) > 250:
        progress = np.maximum.accumulate(body.heading[whole] - body.heading[whole.start])
        for degrees in (90, 180, 360):
            cuts = whole.start + np.searchsorted(progress, np.arange(0, progress[-1], degrees))
            yield from map(slice, cuts[:-1], cuts[1:] + 1, strict=True)


def turning(body: Body) -> Iterator[Found]:
    for core in runs(body.turn_rate > 15, body.frames(0.5)):
        for frames in _turn_pieces(body, core):
            degrees = body.turned(frames)
            feet = body.feet_heading[frames.stop - 1] - body.feet_heading[frames.start]
            plain = body.upright[frames].all() and body.arms_down[frames].mean() > 0.75
            plain = plain and body.clearance[frames].max() < 0.16
            on_the_spot = body.speed[frames].mean() < 0.4 and body.speed[frames].max() < 0.75
            brisk = 0.6 <= (frames.stop - frames.start) / body.fps < 2.2 + degrees / 90
            if plain and on_the_spot and brisk and feet > 0.7 * degrees:
                for action, least, most in _TURNS:
                    if least < degrees < most and not body.airborne[frames].any():
                        yield Found(action, frames)


DETECTORS = (standing, going_forward, going_backward, stepping, running_on_the_spot, turning)
