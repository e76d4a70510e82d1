"""When FBX keys fall, and Euler keys that hold up between frames.

Blender's Python importer multiplies key times by the frame rate rounded to a whole number, so at
29.97 fps it drifts by a frame in a thousand. A scene's `clock` says what to do about that:

- "exact" puts one key on each true frame.
- "both" also keys each pose where Blender looks for it, so every reader has it on its own whole
  frames. That is possible until the two clocks are a frame apart; a longer take is "exact".
- "blender" is "both", but a longer take has only the keys that Blender looks for.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from engine.motion.rotations import blend, euler_curves

ORDER = "xyz"  # FBX's default, so no importer has to honour a RotationOrder
TICKS_PER_SECOND = 46_186_158_000
_MOST_DRIFT = 0.98  # frames
_SUSPECT_DEGREES = 8  # an angle that changes less in a frame cannot stray much
_MOST_STRAY = np.radians(0.5)
_REFINEMENTS = 6

Keys = tuple[np.ndarray, np.ndarray]  # frame numbers [keys], and values [keys, 3]


@dataclass(frozen=True)
class Timing:
    """Frame `n` is held from `n / fast` to `n / slow` seconds."""

    slow: float
    fast: float
    stop: int  # ticks
    ends_early: bool  # the last pose needs no second key, and Blender would count it as a frame

    @classmethod
    def of(cls, frames: int, fps: float, clock: str) -> Timing:
        rounded, rates = float(round(fps)), [fps]
        if clock != "exact" and (frames - 1) * abs(fps - rounded) < _MOST_DRIFT * min(fps, rounded):
            rates.append(rounded)
        elif clock == "blender":
            rates = [rounded]
        stop = round((frames - 1) / rates[0] * TICKS_PER_SECOND)
        return cls(min(rates), max(rates), stop, rounded > fps)

    def ticks(self, frames: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The time of each key, and its values."""
        whole = np.floor(frames)
        leaves, arrives = whole / self.slow, (whole + 1) / self.fast
        seconds = leaves + (frames - whole) * (arrives - leaves)
        if self.slow != self.fast:
            twins = np.flatnonzero(frames == whole)[1:]
            seconds = np.insert(seconds, twins, frames[twins] / self.fast)
            values = np.insert(values, twins, values[twins], axis=0)
            if self.ends_early and len(twins):
                seconds, values = seconds[:-1], values[:-1]
        return np.round(seconds * TICKS_PER_SECOND).astype(np.int64), values


def _refined(turns: np.ndarray, angles: np.ndarray) -> Keys:
    """More keys wherever a straight line between Euler angles leaves the shortest arc."""
    frames = np.arange(len(turns), dtype=float)
    for _ in range(_REFINEMENTS):
        gaps = np.flatnonzero(np.abs(np.diff(angles, axis=0)).max(axis=1) > _SUSPECT_DEGREES)
        if not len(gaps):
            break
        arc = blend(turns[gaps], turns[gaps + 1], 0.5)
        line = Rotation.from_euler(ORDER, (angles[gaps] + angles[gaps + 1]) / 2, degrees=True)
        strays = (line.as_matrix() * arc).sum(axis=(1, 2)) < 1 + 2 * np.cos(_MOST_STRAY)
        if not strays.any():
            break
        after = gaps[strays] + 1
        frames = np.insert(frames, after, (frames[after - 1] + frames[after]) / 2)
        turns = np.insert(turns, after, arc[strays], axis=0)
        angles = euler_curves(turns, ORDER)
    return frames, angles


def euler_keys(turns: np.ndarray) -> list[Keys]:
    """For each bone of `turns` [frames, bones, 3, 3], its keys in degrees."""
    angles = euler_curves(turns, ORDER)
    return [_refined(turns[:, bone], angles[:, bone]) for bone in range(turns.shape[1])]
