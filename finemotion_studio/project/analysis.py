"""Measurements of a take, for the timeline and the curves."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.spatial.transform import Rotation

from finemotion_studio.project.state import FPS, Motion
lazy from engine.motion import contacts
lazy from engine.motion.rotations import euler_curves

_CHUNK = 600  # frames; in one piece, a long take would hold up the window's thread


@dataclass(frozen=True, eq=False)
class Analysis:
    motion: Motion
    positions: np.ndarray  # [frames, 22, 3]
    planted: np.ndarray  # [frames, 2] flags, left then right
    slide: np.ndarray  # [frames, 2] m/s of a foot that is on the floor, else zero

    def angles(self, joint: int) -> np.ndarray:
        """[frames, 3] degrees about X, Y and Z, in the order of an exported BVH."""
        turns = Rotation.from_quat(self.motion.channels[:, 3 + 4 * joint :][:, :4]).as_matrix()
        return euler_curves(turns, "ZXY")[:, [1, 2, 0]]

    def speed(self, joint: int) -> np.ndarray:
        moves = np.gradient(self.positions[:, joint], axis=0)
        return np.linalg.norm(moves, axis=1) * FPS


def analysed(motion: Motion) -> Analysis:
    chunks = range(0, len(motion), _CHUNK)
    positions = np.vstack([motion.frames(n, n + _CHUNK).joint_positions() for n in chunks])
    planted = contacts.planted(positions, FPS).reshape(-1, 2, 2).max(axis=2) > 0.5
    low = contacts.clearance(positions) < 0.015
    speeds = np.where(low, contacts.speeds(positions * (1, 0, 1), FPS), np.inf).reshape(-1, 2, 2)
    return Analysis(motion, positions, planted, np.nan_to_num(speeds.min(axis=2), posinf=0))
