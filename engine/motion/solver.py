"""Joint rotations from joint positions alone.

Positions fix where each bone points but not its twist. Knees and elbows are hinges, so a bent limb
shows its twist; a straight one keeps the twist of the bent frames around it.
"""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import gaussian_filter1d

from engine.motion import kinematics
from engine.motion.clip import Clip
from engine.motion.rotations import between, blend, frame, unit
from engine.motion.skeleton import BONES, HINGE_AXES, JOINT, LEG_LENGTH, NAMES, OFFSETS, SIDES

Points = Mapping[str, np.ndarray]  # by our joint names, each [frames, 3]

X, Y, _ = np.eye(3)
_FASTEST_TWIST = np.radians(900)  # a second
# A limb's three joints, the bone it hangs from, and the middle of its range on the left side.
_LIMBS = (
    (("Arm", "ForeArm", "Hand"), "Spine2", (0.8, -0.3, 0.5)),
    (("UpLeg", "Leg", "Foot"), "Hips", (0.0, -0.9, 0.4)),
)


def _apply(rotations: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first * second).sum(axis=-1)


def aim(bone: np.ndarray, axis: np.ndarray, along: np.ndarray, toward: np.ndarray) -> np.ndarray:
    """The rotation that lays a rest `bone` `along` one direction, and `axis` `toward` another."""
    return frame(along, toward) @ frame(bone, axis).swapaxes(-1, -2)


def _slew_limited(values: np.ndarray, most: float) -> np.ndarray:
    """The curve midway between the nearest ones above and below that change by `most` a frame."""
    ramp = most * np.arange(len(values))

    def below(curve: np.ndarray) -> np.ndarray:
        forward = np.minimum.accumulate(curve - ramp) + ramp
        return np.minimum.accumulate((forward + ramp)[::-1])[::-1] - ramp

    return (below(values) - below(-values)) / 2


def _hinge_axis(upper: np.ndarray, lower: np.ndarray, usual: np.ndarray, fps: float) -> np.ndarray:
    """[frames, 3] hinge axes of a limb, given the axes it would have with no twist at all."""
    normal, across = np.cross(upper, lower), np.cross(upper, usual)
    twist = _dot(normal, usual) + 1j * _dot(normal, across)
    bend = np.abs(twist)
    # A slight bend the wrong way is a locked joint, not an arm turned half round.
    locked = (bend < 0.35) & (twist.real < -0.2 * bend) & (_dot(upper, lower) > 0)
    seen = np.where(locked, 0, twist * bend**2)
    twist = seen + 0.02 * gaussian_filter1d(seen, 0.15 * fps, mode="nearest") + 0.001
    angles = _slew_limited(np.angle(twist), _FASTEST_TWIST / fps)[:, None]
    return np.cos(angles) * usual + np.sin(angles) * across


def solve_limbs(
    points: Points, world: Mapping[str, np.ndarray], fps: float
) -> dict[str, np.ndarray]:
    """World rotations of the eight long limb bones, given those of the Hips and Spine2."""
    solved = {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        for parts, base, left_middle in _LIMBS:
            top, hinge, end = (side + part for part in parts)
            bone, axis = BONES[JOINT[top]], np.array(HINGE_AXES[hinge])
            middle = np.multiply(left_middle, (sign, 1, 1))
            upper, lower = unit(points[hinge] - points[top]), unit(points[end] - points[hinge])
            swing = between(middle, _apply(world[base].swapaxes(-1, -2), upper))
            usual = _apply(world[base] @ swing, between(bone, middle) @ axis)
            solved[top] = aim(bone, axis, upper, _hinge_axis(upper, lower, usual, fps))
            solved[hinge] = between(upper, lower) @ solved[top]
    return solved


def _solve_trunk(points: Points, pelvis_up: np.ndarray | None) -> dict[str, np.ndarray]:
    hips_left = points["LeftUpLeg"] - points["RightUpLeg"]
    back = unit(points["Neck"] - points["Hips"])
    hips = frame(hips_left, back if pelvis_up is None else pelvis_up)
    # The back is an arc, so the chest leans past the straight line from the pelvis to the neck.
    chest = frame(points["LeftArm"] - points["RightArm"], back + 0.4 * (back - hips[..., 1]))
    middle = aim(Y, X, back, hips[..., 0] + chest[..., 0])
    neck = between(chest[..., 1], points["Head"] - points["Neck"]) @ chest
    head = between(neck[..., 1], points["HeadTip"] - points["Head"]) @ neck
    return {
        "Hips": hips,
        "Spine": blend(hips, middle, 0.75),
        "Spine1": blend(middle, chest, 0.4),
        "Spine2": chest,
        "Neck": neck,
        "Head": head,
    }


def solve_rotations(points: Points, fps: float, pelvis_up: np.ndarray | None = None) -> np.ndarray:
    """World rotations [frames, 22, 3, 3] that put our bones along those between `points`.

    `points` has Hips, Neck, Head, HeadTip and each side's Arm, ForeArm, Hand, UpLeg, Leg, Foot and
    ToeBase. Wrists and toes come out straight. `pelvis_up` [frames, 3] gives the pelvis its own
    tilt; without it the pelvis follows the back.
    """
    world = _solve_trunk(points, pelvis_up)
    world |= solve_limbs(points, world, fps)
    for side in SIDES:
        world[side + "Shoulder"] = world["Spine2"]
        world[side + "Hand"] = world[side + "ForeArm"]
        shin, foot = world[side + "Leg"], BONES[JOINT[side + "Foot"]]
        toes = points[side + "ToeBase"] - points[side + "Foot"]
        world[side + "Foot"] = world[side + "ToeBase"] = between(shin @ foot, toes) @ shin
    return np.stack([world[name] for name in NAMES], axis=1)


def place(points: Points, world_rotations: np.ndarray, fps: float) -> Clip:
    """The clip whose hip joints follow those of `points`, scaled to the length of our legs."""
    leg = sum(
        np.median(np.linalg.norm(points[side + upper] - points[side + lower], axis=-1)) / 2
        for side in SIDES
        for upper, lower in (("UpLeg", "Leg"), ("Leg", "Foot"))
    )
    pelvis = (points["LeftUpLeg"] + points["RightUpLeg"]) / 2 * LEG_LENGTH / leg
    root = pelvis - world_rotations[:, 0] @ (OFFSETS[JOINT["LeftUpLeg"]] * (0, 1, 1))
    return Clip(root, kinematics.to_local(world_rotations), fps)
