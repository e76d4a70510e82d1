"""Detectors for jumps, kicks and standing on one leg."""

from collections.abc import Iterator

import numpy as np

from trainer.labels.body import Body, Frames, reversals, runs, valley
from trainer.labels.segment import Found


def _with_crouches(body: Body, flight: Frames) -> Frames:
    """A flight, from before the dip that launches it until the landing has been absorbed."""
    dips = body.hump(body.height, flight, 0.6)
    before = valley(-body.height, dips.start, -1, body.frames(0.6), 0.003)
    after = valley(-body.height, dips.stop - 1, 1, body.frames(0.6), 0.003)
    # In a run of jumps the way up from one landing is already the next take-off.
    start = dips.start if body.airborne[before : dips.start].any() else before
    stop = dips.stop if body.airborne[dips.stop : after + 1].any() else after + 1
    return slice(start, stop)


def jumping(body: Body) -> Iterator[Found]:
    spread = body.feet[:, 0, 0] - body.feet[:, 1, 0]
    flapping = body.smooth(np.abs(body.rate(body.arms[..., 1])).min(axis=1), 0.3) > 0.9
    jacks = flapping & (body.smooth(np.abs(body.rate(spread)), 0.3) > 0.35) & (body.speed < 0.5)
    for frames in runs(jacks, body.frames(1.5)):
        if reversals(spread[frames], 0.2) >= 2:
            yield Found("jumping_jacks", frames)

    for flight in runs(body.airborne & ~jacks, 2):
        high = body.clearance[flight].min(axis=1).max() > 0.11 and body.height[flight].max() > 1.13
        if not high or body.stride[flight].max() > 0.6 or body.lean[flight].max() > 50:
            continue
        frames = _with_crouches(body, flight)
        (left, ahead), degrees = body.moved(frames), body.turned(frames)
        if body.speed[[frames.start, frames.stop - 1]].max() > 0.9:
            continue
        if degrees > 70:
            yield Found("jump_turn", frames)
        elif abs(degrees) < 35 and np.abs(np.diff(body.clearance[flight])).max() < 0.16:
            if np.hypot(left, ahead) < 0.35:
                if body.arms[frames.start, :, 1].max() < 0 and body.height[frames].min() > 0.62:
                    yield Found("jump", frames)
            elif ahead > max(0.5, 2 * abs(left)):
                yield Found("jump_forward", frames)
            elif left > 2 * abs(ahead):
                yield Found("jump_side", frames)


def on_one_leg(body: Body) -> Iterator[Found]:
    on_left = (body.clearance[:, 1] > body.clearance[:, 0] + 0.06) & (body.height > 0.8)
    for frames in runs(on_left, body.frames(1.4)):
        if reversals(body.height[frames], 0.06) >= 4:
            yield Found("hop", frames)
        elif body.clearance[frames, 0].max() < 0.06 and body.foot_speed[frames, 1].mean() < 0.6:
            yield Found("balance", body.widen(frames, 0.3, 0))


def lifting_a_leg(body: Body) -> Iterator[Found]:
    foot, knee = body.feet[:, 0], body.knees[:, 0]
    lift = foot[:, 1] + knee[:, 1]
    raised = ((foot[:, 1] > 0.45) | (knee[:, 1] > 0.72)) & (body.height > 0.78)
    for top in runs(raised & (body.clearance[:, 0] > body.clearance[:, 1] + 0.15)):
        frames = body.widen(body.hump(lift, top, 0.7, 0.15), 0.2, 0.2)
        if body.clearance[frames, 1].max() > 0.22 or frames.stop - frames.start > body.frames(4):
            continue
        out = np.hypot(foot[top, 0], foot[top, 2]) * (foot[top, 1] > 0.42)
        peak = top.start + int(out.argmax())
        snapped = body.leg_reach[peak, 0] > 0.72 and body.foot_speed[frames, 0].max() > 2.6
        if snapped and out.max() > 0.6 and foot[top, 1].max() > 0.5 and foot[peak, 2] > -0.2:
            if foot[peak, 2] > 1.2 * abs(foot[peak, 0]) and np.ptp(body.heading[frames]) < 70:
                yield Found("kick", frames)
            elif abs(body.turned(frames)) < 90:
                yield Found("kick_side", frames)
        elif knee[top, 1].max() > 0.76 and out.max() < 0.58 and knee[top, 2].max() > 0.3:
            erect = np.abs(body.lean[frames]).max() < 30
            if erect and body.stays(frames, 0.7) and body.clearance[frames, 1].max() < 0.1:
                quiet_arms = body.arms[frames, :, 1].max() < -0.15
                yield Found("knee_up", frames, "body" if quiet_arms else "legs")


DETECTORS = (jumping, on_one_leg, lifting_a_leg)
