"""Keep every joint within what a body can do, and its twist from flipping."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from engine.motion.clip import Clip
from engine.motion.rotations import unit
from engine.motion.skeleton import BONES, NAMES, side_of

# Degrees that a bone may swing from its rest direction, and twist about itself.
_DEGREES = {
    "Hips": (180, 180),
    "Spine": (60, 35),
    "Spine1": (50, 35),
    "Spine2": (50, 35),
    "Neck": (65, 45),
    "Head": (60, 80),
    "Shoulder": (45, 20),
    "Arm": (165, 140),
    "ForeArm": (155, 90),
    "Hand": (55, 20),  # less than a wrist can: captured wrists are noisy, and look broken beyond it
    "UpLeg": (155, 85),
    "Leg": (160, 45),
    "Foot": (80, 55),
    "ToeBase": (65, 20),
}
LIMITS = np.radians([_DEGREES[name.removeprefix(side_of(name))] for name in NAMES])  # [22, 2]
_SOFTNESS = np.radians(8)  # a limit is met gradually, or the joint would stop with a jolt
_FASTEST_TWIST = np.radians(900)  # a second
_AXES = unit(BONES)


def swing_and_twist(local_rotations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[frames, 22, 3] rotation vectors across each bone, and [frames, 22] radians about it."""
    aimed = np.einsum("fjab,jb->fja", local_rotations, _AXES)
    across = np.cross(_AXES, aimed)
    swing = np.arctan2(np.linalg.norm(across, axis=-1), (aimed * _AXES).sum(axis=-1))
    # These are a quaternion's vector and scalar parts, but for a common factor.
    vector = local_rotations[..., [2, 0, 1], [1, 2, 0]] - local_rotations[..., [1, 2, 0], [2, 0, 1]]
    scalar = 1 + np.einsum("fjaa->fj", local_rotations)
    return unit(across) * swing[..., None], 2 * np.arctan2((vector * _AXES).sum(axis=-1), scalar)


def _limited(angles: np.ndarray, most: np.ndarray, softness: float) -> np.ndarray:
    beyond = (np.abs(angles) - (most - softness)).clip(0)
    return angles - np.sign(angles) * (beyond - softness * np.tanh(beyond / softness))


def _unflipped(twist: np.ndarray, fps: float) -> np.ndarray:
    """The same twists, smoothed around any change that is too sudden."""
    sudden = np.abs(np.diff(twist, axis=0, prepend=twist[:1])) * fps > _FASTEST_TWIST
    near = (8 * gaussian_filter1d(sudden * 1.0, 0.1 * fps, axis=0)).clip(max=1)
    return twist + near * (gaussian_filter1d(twist, 0.1 * fps, axis=0, mode="nearest") - twist)


def within_range(clip: Clip, softness: float = _SOFTNESS) -> Clip:
    """A joint is held back from `softness` radians short of its limit."""
    swing, twist = swing_and_twist(clip.local_rotations)
    size = np.linalg.norm(swing, axis=-1)
    new_size = _limited(size, LIMITS[:, 0], softness)
    new_twist = _unflipped(_limited(twist, LIMITS[:, 1], softness), clip.fps)
    changed = (size != new_size) | (twist != new_twist)
    changed[:, 0] = False  # the Hips turn freely
    swung = Rotation.from_rotvec((unit(swing) * new_size[..., None])[changed])
    local = clip.local_rotations.copy()
    local[changed] = (
        swung * Rotation.from_rotvec((new_twist[..., None] * _AXES)[changed])
    ).as_matrix()
    return replace(clip, local_rotations=local)
