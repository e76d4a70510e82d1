"""When the feet are planted."""

import numpy as np

from engine.motion.skeleton import ANKLE_HEIGHT, JOINT, TOE_HEIGHT

# The four points that touch the floor, and their heights when they do.
POINTS = [JOINT[name] for name in ("LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase")]
PLANTED_HEIGHTS = np.array([ANKLE_HEIGHT, TOE_HEIGHT] * 2)


def clearance(positions: np.ndarray) -> np.ndarray:
    """[frames, 4] metres that each of `POINTS` is above its planted height."""
    return positions[:, POINTS, 1] - PLANTED_HEIGHTS


def speeds(positions: np.ndarray, fps: float) -> np.ndarray:
    """[frames, 4] m/s of each of `POINTS`: the lesser of the moves into and out of the frame."""
    moves = np.linalg.norm(np.diff(positions[:, POINTS], axis=0), axis=-1) * fps
    moves = np.pad(moves, ((1, 1), (0, 0)), mode="edge")
    return np.minimum(moves[1:], moves[:-1])


def planted(positions: np.ndarray, fps: float) -> np.ndarray:
    """[frames, 4] from 0 to 1: how surely each of `POINTS` is both low and still."""
    low = np.interp(clearance(positions), (0.03, 0.07), (1, 0))
    return low * np.interp(speeds(positions, fps), (0.25, 0.7), (1, 0))
