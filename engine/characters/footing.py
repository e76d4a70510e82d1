"""Keeping the feet of another body planted where ours are.

The body moves first, by what its planted feet agree on, so that the limbs keep their directions.
Each leg then takes up the little that is left.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from engine.characters.fit import Fit
from engine.characters.laps import closed, lap_turn
from engine.cleanup.feet import foot_shifts as steadying_offsets
from engine.motion import contacts, kinematics
from engine.motion.clip import Clip
from engine.motion.rig import LEG
from engine.motion.rotations import about_y, between
from engine.motion.skeleton import ANKLE_HEIGHT, BONES, JOINT, OFFSETS, SIDES

_FLOOR_AXES = [0, 2]
# Metres of missed reach that are worth a radian at the knee. A straight leg must bend a long way
# to shorten at all, and doing so for a few millimetres would make the knee pop.
_KNEE_STIFFNESS = 0.035
_KNEE_STEPS = 5
_THIGHS, _SHINS, _FEET = ([JOINT[side + part] for side in SIDES] for part in LEG)
_OUR_LEGS = np.array([OFFSETS[_THIGHS] * (1, 0, 0), BONES[_THIGHS], BONES[_FEET]])
# How far a thigh or shin may leave our direction. Legs that are built very differently need more:
# this many radians for each metre that a hip, a thigh or a foot is unlike ours.
_MOST_TURN, _TURN_FOR_UNLIKE = np.radians(4.8), 2.0


def _turned(rotations: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first * second).sum(axis=-1, keepdims=True)


def _shifts(
    points: np.ndarray, heights: np.ndarray, ours: np.ndarray, scale: float, fps: float
) -> tuple[np.ndarray, np.ndarray]:
    """How far to move the body [frames, 3] and, beyond that, each foot [frames, 2, 3].

    `points` [frames, 2, 2, 3] are each side's ankle and toe, which are planted at `heights`.
    """
    clearance = contacts.clearance(ours).reshape(-1, 2, 2)
    lowest, feet = clearance.min(axis=2), np.zeros((len(ours), 2, 3))
    feet[..., 1] = scale * lowest - (points[..., 1] - heights).min(axis=2)
    if len(ours) < 2:
        return feet.mean(axis=1), feet - feet.mean(axis=1, keepdims=True)

    # A foot that is still is planted too, as on a stair or over a floor that is not at zero.
    speeds = contacts.speeds(ours, fps).reshape(-1, 2, 2).min(axis=2)
    still = np.interp(speeds, (0.15, 0.4), (1, 0)) * np.interp(lowest, (0.2, 0.4), (1, 0))
    grip = np.maximum(np.interp(lowest, (0.03, 0.07), (1, 0)), still)
    slips = np.diff(points - scale * ours[:, contacts.POINTS].reshape(-1, 2, 2, 3), axis=0)
    on_heel = np.interp(clearance[1:, :, 1] - clearance[1:, :, 0], (0.01, 0.04), (0, 1))[..., None]
    slip = (on_heel * slips[:, :, 0] + (1 - on_heel) * slips[:, :, 1])[..., _FLOOR_AXES]
    for foot in range(len(SIDES)):
        firm = np.minimum(grip[1:, foot], grip[:-1, foot])
        feet[:, foot, _FLOOR_AXES] = steadying_offsets(firm, slip[:, foot])

    def smooth(signal: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(signal, 0.05 * fps, axis=0, mode="nearest")

    weight = grip[..., None]
    body = smooth((weight * feet).sum(axis=1)) / (smooth(weight.sum(axis=1)) + 0.01)
    near = np.maximum(np.interp(lowest, (0.06, 0.25), (1, 0)), smooth(still))
    return body, (feet - body[:, None]) * near[..., None]


def _reach(
    world: np.ndarray,
    upper: np.ndarray,
    lower: np.ndarray,
    shift: np.ndarray,
    scale: float,
    most: float,
) -> None:
    """Move the ankles by `shift` [frames, 2, 3], turning no bone in `world` over `most` radians."""
    axis, wanted = world[:, _THIGHS][..., 0], upper + lower + shift
    reach, across = np.sqrt(_dot(wanted, wanted)), np.cross(axis, lower)
    along = axis * _dot(axis, lower)
    straight = -np.arctan2(_dot(np.cross(upper, lower), axis), _dot(upper, lower)).clip(0)
    bend, stiffness = np.zeros_like(reach), (scale * _KNEE_STIFFNESS) ** 2

    def shin() -> np.ndarray:
        return along + (lower - along) * np.cos(bend) + across * np.sin(bend)

    for _ in range(_KNEE_STEPS):
        span = np.linalg.norm(upper + shin(), axis=-1, keepdims=True).clip(1e-6)
        slope, miss = _dot(upper, np.cross(axis, shin())) / span, reach - span
        damping = slope**2 + stiffness + 0.25 * scale * np.abs(miss)
        bend = np.maximum(bend + (slope * miss - stiffness * bend) / damping, straight)
    swing = Rotation.from_matrix(between(upper + shin(), wanted), assume_valid=True)
    turns = np.stack([swing.as_rotvec(), (swing * Rotation.from_rotvec(bend * axis)).as_rotvec()])
    excess = np.linalg.norm(turns, axis=-1, keepdims=True).max(axis=0) / most
    turns /= (1 + excess**8) ** (1 / 8)
    world[:, [_THIGHS, _SHINS]] = (
        Rotation.from_rotvec(turns.swapaxes(0, 1)).as_matrix() @ world[:, [_THIGHS, _SHINS]]
    )


def plant(fit: Fit, clip: Clip, world: np.ndarray) -> np.ndarray:
    """Gives the path [frames, 3] of the character's hips, and adjusts the legs in `world`.

    `world` [frames, 22, 3, 3] has the clip's rotations.
    """
    ours, scale = kinematics.positions(clip.root, world), fit.scale
    hips, knees, ankles = (fit.positions[[fit.match[s + part] for s in SIDES]] for part in LEG)
    toes = ankles + scale * BONES[_FEET]
    for foot, side in enumerate(SIDES):
        if side + "ToeBase" in fit.match:
            toes[foot] = fit.positions[fit.match[side + "ToeBase"]]

    pelvis = scale * ours[:, _THIGHS].mean(axis=1)
    pelvis[:, 1] += ankles[:, 1].mean() - scale * ANKLE_HEIGHT
    upper = _turned(world[:, _THIGHS], knees - hips)
    lower = _turned(world[:, _SHINS], ankles - knees)
    heels = pelvis[:, None] + _turned(world[:, :1], hips - hips.mean(axis=0)) + upper + lower
    points = np.stack([heels, heels + _turned(world[:, _FEET], toes - ankles)], axis=2)
    body, feet = _shifts(points, np.c_[ankles[:, 1], toes[:, 1]], ours, scale, clip.fps)
    if (lap := lap_turn(clip)) is not None:
        body, feet = (closed(shift, shift[0] @ about_y(lap).T) for shift in (body, feet))
    theirs = np.array([hips - hips.mean(axis=0), knees - hips, toes - ankles]) / scale
    unlike = np.linalg.norm(theirs - _OUR_LEGS, axis=-1).max()
    _reach(world, upper, lower, feet, scale, max(_MOST_TURN, _TURN_FOR_UNLIKE * unlike))
    return pelvis + body + world[:, 0] @ (fit.positions[fit.match["Hips"]] - hips.mean(axis=0))
