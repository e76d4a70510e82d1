"""Keeping a loop closed while curves that are smoothed over time are added to it."""

import numpy as np

from engine.motion.clip import Clip

_SAME_POSE = 0.02  # between the entries of two rotation matrices: about a degree


def lap_turn(clip: Clip) -> float | None:
    """Radians that a loop turns to the left in one lap. None if the last pose is not the first."""
    first, last = clip.local_rotations[[0, -1]]
    apart = last[0] @ first[0].T
    if max(np.abs(first[1:] - last[1:]).max(), np.abs(apart[1] - (0, 1, 0)).max()) > _SAME_POSE:
        return None
    return float(np.arctan2(apart[0, 2], apart[0, 0]))


def closed(curve: np.ndarray, end: np.ndarray | float) -> np.ndarray:
    """`curve` [frames, ...], tilted evenly until it ends on `end`."""
    return curve + np.multiply.outer(np.linspace(0, 1, len(curve)), end - curve[-1])
