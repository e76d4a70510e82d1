"""Detectors for what the arms do."""

from collections.abc import Iterator

import numpy as np

from trainer.labels.body import Body, Frames, reversals, runs
from trainer.labels.segment import Found


def _found(body: Body, action: str, frames: Frames, one_arm: bool) -> Found:
    """Marked as arms only unless the rest of the body is just standing there."""
    standing = body.upright[frames].all() and body.foot_speed[frames].max() < 0.7
    other_idle = not one_arm or body.arm_down[frames, 1].all()
    return Found(action, frames, "body" if standing and other_idle else "arms")


def _poses(body: Body) -> dict[str, tuple[np.ndarray, bool]]:
    """For each arm pose, the frames that show it, and whether it takes one arm only."""
    out, up, ahead = np.moveaxis(body.arms, -1, 0)
    overhead = up > 0.42
    sideways = (out > 0.47) & (np.abs(up) < 0.15)
    forward = (ahead > 0.45) & (np.abs(up) < 0.17)
    hand_out = body.hands[..., 0] * (1, -1)
    waist = body.hands[..., 1] - body.height[:, None]
    akimbo = (np.abs(waist - 0.08) < 0.1) & (np.abs(hand_out - 0.2) < 0.08) & (up > -0.42)
    akimbo &= np.abs(body.hands[..., 2]) < 0.13
    folded = (hand_out < 0.0) & (np.abs(waist - 0.27) < 0.13) & (body.hands[..., 2] < 0.3)
    still = body.hand_speed < 0.35
    return {
        "raise_arm": (overhead[:, 0], True),
        "arms_up": (overhead.all(axis=1), False),
        "arm_out": (sideways[:, 0] & still[:, 0], True),
        "arms_out": (sideways.all(axis=1) & (body.hand_speed.max(axis=1) < 0.9), False),
        "reach": (forward[:, 0] & still[:, 0], True),
        "arms_forward": ((forward & still).all(axis=1), False),
        "touch_head": ((body.hand_to_head[:, 0] < 0.21) & still[:, 0], True),
        "hands_on_hips": ((akimbo & still).all(axis=1), False),
        "cross_arms": ((folded & still).all(axis=1), False),
    }


def posing(body: Body) -> Iterator[Found]:
    """From hanging arms into a pose and a short stay in it; and the way back down."""
    erect = (np.abs(body.lean) < 25) & (np.abs(body.side_lean) < 15) & (np.abs(body.twist) < 35)
    for action, (shown, one_arm) in _poses(body).items():
        arms = [0] if one_arm else [0, 1]
        level = body.arms[:, arms, 1].max(axis=1)
        hanging = np.flatnonzero(level < -0.42)
        for held in runs(
            shown & erect, body.frames(0.2 if "up" in action or "raise" in action else 0.4)
        ):
            ceiling = level[held].max() + 0.12
            before, after = hanging[hanging < held.start], hanging[hanging >= held.stop]
            if len(before) and held.start - before[-1] < body.frames(1.5):
                stop = min(held.stop, held.start + body.frames(1.3))
                frames = body.widen(slice(int(before[-1]), stop), 0.25, 0)
                direct = reversals(level[frames], 0.1) == 0 and level[frames].max() < ceiling
                steady = stop - held.start >= body.frames(0.5) or body.hand_speed[stop - 1, 0] < 1
                if direct and steady and erect[frames].all():
                    yield _found(body, action, frames, one_arm)
            if len(after) and after[0] - held.stop < body.frames(1.2) and level[held].max() > -0.2:
                frames = body.widen(slice(held.stop - 2, int(after[0])), 0, 0.35)
                lowering = _found(body, "lower_arms", frames, one_arm)
                if lowering.part == "body" and reversals(level[frames], 0.1) == 0:
                    yield lowering


def gesturing(body: Body) -> Iterator[Found]:
    out, up, _ = np.moveaxis(body.arms, -1, 0)
    erect = np.abs(body.lean) < 25
    across, ahead = (body.smooth(np.abs(body.rate(body.arms[:, 0, axis])), 0.25) for axis in (0, 2))
    rising = body.smooth(np.abs(body.rate(up[:, 0])), 0.25)
    raised = (up[:, 0] > -0.08) & (body.hands[:, 0, 1] > body.elbows[:, 0, 1] + 0.08)
    swaying = raised & (across > 0.18) & (across > 0.7 * np.maximum(ahead, rising))
    for frames in runs(swaying & erect, body.frames(0.8)):
        if reversals(out[frames, 0], 0.05) >= max(3, 1.5 * (frames.stop - frames.start) / body.fps):
            yield _found(body, "wave", body.widen(frames, 0.4, 0), one_arm=True)

    between = body.hands[:, 0] - body.hands[:, 1]
    gap = np.linalg.norm(between, axis=1)
    clapping = body.smooth(np.abs(body.rate(gap)), 0.2) > 0.3
    for frames in runs(clapping & erect & (up.min(axis=1) > -0.45), body.frames(1)):
        if reversals(gap[frames], 0.08) >= 4 and gap[frames].min() < 0.22:
            yield _found(body, "clap", frames, one_arm=False)

    swinging = body.smooth(body.hand_speed.min(axis=1), 0.3) > 1.2
    for frames in runs(swinging & erect & body.feet_down, body.frames(1.5)):
        if min(reversals(up[frames, 0], 0.5), reversals(body.arms[frames, 0, 2], 0.3)) >= 2:
            yield _found(body, "arm_circles", frames, one_arm=False)


def striking(body: Body) -> Iterator[Found]:
    reach = np.hypot(body.arms[..., 0], body.arms[..., 2]) * (body.arms[..., 2] > -0.1)
    level = np.abs(body.arms[:, 0, 1]) < 0.2
    for top in runs((reach[:, 0] > 0.46) & level & (body.height > 0.75)):
        frames = body.widen(body.hump(reach[:, 0], top, 0.4), 0.2, 0.25)
        brief = top.stop - top.start < body.frames(0.6)
        fast = brief and body.rate(reach[:, 0])[frames].max() > 1.3
        alone = reach[frames, 1].max() < reach[top, 0].max() - 0.08
        planted = body.clearance[frames].max() < 0.15 and body.stays(frames, 0.5)
        if fast and alone and planted and reversals(reach[frames, 0], 0.12) <= 3:
            yield Found("punch", frames)

    whip = (body.hand_speed[:, 0] > 3) & (body.rate(body.arms[:, 0, 2]) > 1.2)
    for top in runs(whip & (body.arms[:, 0, 1] > 0.0)):
        frames = body.widen(top, 0.9, 0.7)
        if body.hand_speed[frames, 0].max() > 1.3 * body.hand_speed[frames, 1].max():
            yield Found("throw", frames)


DETECTORS = (posing, gesturing, striking)
