"""Remove what belongs to the capture rig and not to the performer."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from engine.motion import contacts, kinematics, solver
from engine.motion.clip import Clip
from engine.motion.rotations import between
from engine.motion.skeleton import BONES, JOINT, NAMES, SIDES

_STILL = 0.2  # m/s
_MOST_FOOT_TILT = np.radians(25)
_FLOOR_DRIFT = 0.06  # metres; a foot planted higher than this is standing on something


def _standard_limbs(clip: Clip) -> np.ndarray:
    """World rotations with hinged knees and elbows, level collarbones and straight toes.

    Rigs disagree on forearm twist and most have noisy toes, so neither is kept.
    """
    world = dict(zip(NAMES, clip.world_rotations().swapaxes(0, 1), strict=True))
    points = dict(zip(NAMES, clip.joint_positions().swapaxes(0, 1), strict=True))
    world |= solver.solve_limbs(points, world, clip.fps)
    for side in SIDES:
        hand, forearm = BONES[JOINT[side + "Hand"]], world[side + "ForeArm"]
        world[side + "Hand"] = between(forearm @ hand, world[side + "Hand"] @ hand) @ forearm
        collar = clip.local_rotations[:, JOINT[side + "Shoulder"]] @ hand
        arm_down = np.exp(-4 * (world[side + "Arm"] @ BONES[JOINT[side + "Arm"]])[:, 1] / 0.29)
        relaxed = between(arm_down @ collar, hand)
        world[side + "Shoulder"] = world["Spine2"] @ between(hand, collar @ relaxed.T)
    return np.stack([world[name] for name in NAMES], axis=1)


def _mend_head(world: np.ndarray) -> None:
    """Where its markers were swapped and it faces backwards, the head follows the neck."""
    head, neck = world[:, JOINT["Head"]], world[:, JOINT["Neck"]]
    backwards = (head * neck).sum(axis=(1, 2)) < 1  # turned by more than a right angle
    head[backwards] = neck[backwards]


def _flatten_feet(world: np.ndarray, still: np.ndarray) -> None:
    """Tilt each foot by one constant, so that it lies flat while it is [frames, 4] `still`."""
    for index, side in enumerate(SIDES):
        foot = JOINT[side + "Foot"]
        upright = (world[:, foot, 1, 1] > 0.75) & (world[:, JOINT[side + "Leg"], 1, 1] > 0.8)
        standing = still[:, 2 * index : 2 * index + 2].all(axis=1) & upright
        if standing.any():
            up = np.median(world[standing, foot, 1], axis=0)
            tilt = Rotation.from_matrix(between(np.array([0.0, 1, 0]), up)).as_rotvec()
            world[:, foot] @= Rotation.from_rotvec(
                tilt.clip(-_MOST_FOOT_TILT, _MOST_FOOT_TILT)
            ).as_matrix()
        world[:, JOINT[side + "ToeBase"]] = world[:, foot]


def _floor(positions: np.ndarray, still: np.ndarray, fps: float) -> np.ndarray:
    """[frames] height of the floor, which drifts a little across a capture hall."""
    lowest = contacts.clearance(positions).min(axis=1)
    on_feet = still.any(axis=1) & (positions[:, 0, 1] - lowest > 0.4)
    level = np.percentile(lowest[on_feet] if on_feet.any() else lowest, 15)
    trusted = on_feet & (np.abs(lowest - level) < _FLOOR_DRIFT)
    total, weight = gaussian_filter1d([trusted * (lowest - level), trusted * 1.0], 0.5 * fps)
    return level + total / (weight + 0.01)


def conform(clip: Clip) -> Clip:
    """The clip with standard limbs and flat feet, on a floor at zero."""
    world = _standard_limbs(clip)
    _mend_head(world)
    still = contacts.speeds(clip.joint_positions(), clip.fps) < _STILL
    _flatten_feet(world, still)
    floor = _floor(kinematics.positions(clip.root, world), still, clip.fps)
    return Clip(clip.root - np.outer(floor, (0, 1, 0)), kinematics.to_local(world), clip.fps)
