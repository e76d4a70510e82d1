"""From the model's features to a clip that is ready to export."""

import numpy as np
from scipy.interpolate import CubicSpline

from engine.cleanup.feet import plant_feet
from engine.cleanup.hinges import straighten
from engine.cleanup.ranges import within_range
from engine.direction import pinning
from engine.model import features
from engine.motion import editing
from engine.motion.clip import DEFAULT_FPS, Clip

_LOOP_MARGIN = 30  # frames cleaned up beyond each end, so that both ends are treated alike


def _played(curve: CubicSpline, clock: np.ndarray) -> tuple[Clip, np.ndarray]:
    """The clip that shows the model's frames `clock`, and its contacts."""
    motion = curve(clock)
    motion[:, features.RATES] *= np.gradient(clock)[:, None] * DEFAULT_FPS / features.FPS
    clip, contacts = features.decode(motion, DEFAULT_FPS)
    return within_range(straighten(clip)), contacts


def planted(clip: Clip, contacts: np.ndarray, keep_path: bool = False) -> Clip:
    """Turning a leg to hold its foot can take a hip or ankle past its limit again."""
    return within_range(plant_feet(clip, contacts, keep_path), softness=0.01)


def finish(motion: np.ndarray, clock: np.ndarray, path: pinning.Path | None = None) -> Clip:
    """`motion` is [frames, width]. `clock` gives its frame for each frame of the clip."""
    clip, contacts = _played(CubicSpline(np.arange(len(motion)), motion), clock)
    if not path:
        return planted(clip, contacts)
    clip = planted(pinning.on_path(clip, path), contacts, keep_path=True)
    return pinning.at_target(clip, path)


def finish_loop(motion: np.ndarray, clock: np.ndarray, keep_facing: bool) -> Clip:
    """`motion` is one lap, which `clock` is stretched to. The clip's last pose is its first."""
    turn = features.COLUMNS["turn"]
    lap = np.vstack([motion, motion[:1]])
    if keep_facing:
        lap[:, turn] -= motion[:, turn].mean()
    laps, frames = np.divmod(np.arange(-_LOOP_MARGIN, len(clock) + _LOOP_MARGIN), len(clock) - 1)
    curve = CubicSpline(np.arange(len(lap)), lap, bc_type="periodic")
    long = planted(*_played(curve, (laps + clock[frames] / clock[-1]) * len(motion)))
    clip = editing.cut(long, _LOOP_MARGIN, _LOOP_MARGIN + len(clock) - 1)
    origin, _ = features.decode(motion[:1], DEFAULT_FPS)
    return editing.moved_to(clip, origin)
