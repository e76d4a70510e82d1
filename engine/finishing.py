"""From the model's features to a clip that is ready to export."""

import numpy as np
from scipy.interpolate import CubicSpline

from engine.cleanup.feet import plant_feet
from engine.cleanup.hinges import straighten
from engine.model import features
from engine.motion import editing
from engine.motion.clip import DEFAULT_FPS, Clip

_LOOP_MARGIN = 30  # frames cleaned up beyond each end, so that both ends are treated alike


def _cleaned(motion: np.ndarray) -> Clip:
    clip, contacts = features.decode(motion, DEFAULT_FPS)
    return plant_feet(straighten(clip), contacts)


def finish(motion: np.ndarray, seconds: float) -> Clip:
    """`motion` is [frames, width] at the model's rate, and lasts at least `seconds`."""
    times = np.arange(round(seconds * DEFAULT_FPS) + 1) / DEFAULT_FPS
    return _cleaned(CubicSpline(np.arange(len(motion)), motion)(times * features.FPS))


def finish_loop(motion: np.ndarray, seconds: float, keep_facing: bool) -> Clip:
    """`motion` is one lap, stretched to `seconds`. The clip's last pose is its first."""
    turn = features.COLUMNS["turn"]
    lap = np.vstack([motion, motion[:1]])
    if keep_facing:
        lap[:, turn] -= motion[:, turn].mean()
    frames = round(seconds * DEFAULT_FPS)
    curve = CubicSpline(np.linspace(0, frames, len(lap)), lap, bc_type="periodic")
    long = _cleaned(curve(np.arange(-_LOOP_MARGIN, frames + _LOOP_MARGIN + 1)))
    clip = editing.cut(long, _LOOP_MARGIN, _LOOP_MARGIN + frames)
    origin, _ = features.decode(motion[:1], DEFAULT_FPS)
    return editing.moved_to(editing.eased_to(clip, -1, clip, 0), origin)
