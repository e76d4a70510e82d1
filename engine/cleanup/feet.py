"""Plant the feet: on the floor, still while they bear weight, and clear of it while they swing."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from scipy.spatial.transform import Rotation

from engine.cleanup.legs import reach
from engine.motion import contacts, kinematics
from engine.motion.clip import Clip
from engine.motion.skeleton import BONES, JOINT, LEG_LENGTH, SIDES, TOE_HEIGHT

_ACROSS = [0, 2]  # the floor's axes
_FLESH = 0.03  # metres between any other joint and the floor
_SWING_HEIGHT = 0.04
_MOST_SWAY = 0.015
_OTHERS = [joint for joint in JOINT.values() if joint not in contacts.POINTS]


def _smooth(signal: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    return gaussian_filter1d(signal, seconds * fps, axis=0, mode="nearest")


def _at_least(signal: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    """A smooth curve that is nowhere below `signal`."""
    radius = round(seconds * fps)
    tops = maximum_filter1d(signal, 2 * radius + 1, axis=0, mode="nearest")
    return gaussian_filter1d(tops, radius / 2, axis=0, mode="nearest", radius=radius)


def _settle(positions: np.ndarray, planted: np.ndarray, fps: float) -> np.ndarray:
    """[frames] lift of the whole body that brings planted feet to the floor and nothing below."""
    support = planted.max(axis=1)
    error = support * contacts.clearance(positions).min(axis=1)
    lift = -_smooth(error, 0.15, fps) / (_smooth(support, 0.15, fps) + 0.05)
    sunk = _FLESH - positions[:, _OTHERS, 1].min(axis=1) - lift
    return lift + _at_least(sunk.clip(0), 0.2, fps)


def _grips(positions: np.ndarray, planted: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """Between each two frames: how firmly each foot grips [n, 2], and its slip [n, 2, 2].

    The slip is that of the toe, or of the heel before the toe is down.
    """
    moves = np.diff(positions[:, contacts.POINTS][..., _ACROSS], axis=0).reshape(-1, 2, 2, 2)
    heel, toe = np.moveaxis(((planted[1:] + planted[:-1]) / 2).reshape(-1, 2, 2), -1, 0)
    on_heel = (heel * (1 - toe) ** 2)[..., None]
    slip = moves[:, :, 1] + on_heel * (moves[:, :, 0] - moves[:, :, 1])
    # Whatever the model says, a body that is not in the air has its weight on its slower low foot.
    heights = contacts.clearance(positions).reshape(-1, 2, 2).min(axis=2)
    low = np.interp(np.maximum(heights[1:], heights[:-1]), (0.025, 0.045), (1, 0))
    speed = _smooth(np.linalg.norm(slip, axis=-1), 0.04, fps) * fps
    claim = speed + 3 * (1 - low) - np.maximum(heel, toe)
    bearing = low * (claim <= claim[:, ::-1]) * np.interp(speed, (1.2, 2.2), (1, 0))
    return np.maximum(np.maximum(heel, toe), bearing), slip


def foot_shifts(grip: np.ndarray, slip: np.ndarray) -> np.ndarray:
    """[frames, 2] small, smooth shifts of one foot that cancel its slip where it grips."""
    weight = 1.0 + 4000 * grip**4
    pull = (weight - 1)[:, None] * slip
    bands = np.array([np.r_[0, -weight], np.r_[weight, 0] + np.r_[0, weight] + 0.03])
    return solveh_banded(bands, np.diff(pull, axis=0, prepend=0, append=0))


def _bend_toes(world: np.ndarray, positions: np.ndarray) -> None:
    """Turn up any toes that would point into the floor."""
    for side in SIDES:
        toe = JOINT[side + "ToeBase"]
        room = (positions[:, toe, 1] - TOE_HEIGHT).clip(0) / np.linalg.norm(BONES[toe])
        dip = np.arcsin((-world[:, toe, 1, 2]).clip(0, 1)) - np.arcsin(room.clip(max=1))
        bend = np.outer(dip.clip(0, np.radians(60)), (-1, 0, 0))
        world[:, toe] = world[:, toe] @ Rotation.from_rotvec(bend).as_matrix()


def plant_feet(clip: Clip, likely: np.ndarray, keep_path: bool = False) -> Clip:
    """`likely` [frames, 4] is the model's belief that each of `contacts.POINTS` is planted.

    With `keep_path` the body only sways about its path, and the strides are made to fit.
    """
    fps, world = clip.fps, clip.world_rotations()
    positions = kinematics.positions(clip.root, world)
    planted = np.interp(likely, (0.35, 0.7), (0, 1))
    positions[..., 1] += _settle(positions, planted, fps)[:, None]
    planted *= np.interp(contacts.clearance(positions), (0.06, 0.12), (1, 0))

    # What both feet agree on is an error in the body's path. The rest is left to each leg.
    grip, slip = _grips(positions, planted, fps)
    shared = (grip[..., None] * slip).sum(axis=1)
    drift = _smooth(shared, 0.15, fps) / (_smooth(grip.sum(axis=1), 0.15, fps)[:, None] + 0.02)
    if keep_path:
        gone = drift.cumsum(axis=0)
        sway = _MOST_SWAY * np.tanh((gone - _smooth(gone, 0.4, fps)) / _MOST_SWAY)
        drift = np.diff(sway, axis=0, prepend=sway[:1])
    positions[1:, :, _ACROSS] -= drift.cumsum(axis=0)[:, None]

    ankles, hips = (positions[:, [JOINT[s + part] for s in SIDES]] for part in ("Foot", "UpLeg"))
    for foot in range(len(SIDES)):
        ankles[:, foot, _ACROSS] += foot_shifts(grip[:, foot], slip[:, foot] - drift)
    heights = contacts.clearance(positions).reshape(-1, 2, 2).min(axis=2)
    down = _smooth(np.pad(grip, ((1, 0), (0, 0)), mode="edge"), 0.04, fps)
    moves = np.gradient(ankles[..., _ACROSS], axis=0)
    speed = np.linalg.norm(moves, axis=-1) * fps
    least = _SWING_HEIGHT * (1 - down) * _smooth(np.interp(speed, (0.2, 0.9), (0, 1)), 0.03, fps)
    ankles[..., 1] += np.maximum(heights * (1 - down), least) - heights

    # Sink the hips a little where a planted foot would be out of reach.
    apart = hips - ankles
    tallest = np.sqrt(((LEG_LENGTH - 0.004) ** 2 - (apart[..., _ACROSS] ** 2).sum(axis=-1)).clip(0))
    excess = (down * (apart[..., 1] - tallest)).max(axis=1).clip(0, 0.06)
    sink = np.outer(_at_least(excess, 0.13, fps), (0, 1, 0))
    for foot, side in enumerate(SIDES):
        reach(world, side, hips[:, foot] - sink, ankles[:, foot])
    root = positions[:, 0] - sink
    # A knee that touches the floor has moved with its leg.
    positions = kinematics.positions(root, world)
    root[:, 1] += _at_least((-positions[..., 1].min(axis=1)).clip(0), 0.2, fps)
    _bend_toes(world, positions)
    return replace(clip, root=root, local_rotations=kinematics.to_local(world))
