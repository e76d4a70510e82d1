"""Prepare the takes of a data folder, and say which had to go and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from engine.errors import FineMotionError
from engine.motion.clip import Clip
from engine.motion.skeleton import JOINT
from trainer.data import capture
from trainer.data.catalogue import Take
from trainer.data.conform import conform

SHORTEST_TAKE_S = 0.8
_CHECKED = [JOINT[name] for name in ("Hips", "Spine2", "LeftUpLeg", "RightUpLeg")]


@dataclass(frozen=True)
class Prepared:
    take: Take
    clip: Clip  # at the take's own frame rate


def faults(clip: Clip) -> dict[str, np.ndarray]:
    """For each reason not to learn from a frame, the [frames] that it rules out."""
    positions, world = clip.joint_positions(), clip.world_rotations()[:, _CHECKED]
    lowest = positions[..., 1].min(axis=1)
    flight = 2 * round(0.5 * clip.fps) + 1  # longer than any jump
    aloft = maximum_filter1d(minimum_filter1d(lowest, flight), flight) > 0.11
    # A marker swap turns the trunk or a thigh faster than any body can.
    cosines = (np.einsum("fjab,fjab->fj", world[1:], world[:-1]) - 1) / 2
    turns = np.arccos(cosines.clip(-1, 1)).max(axis=1)
    jumps = np.linalg.norm(np.diff(positions, axis=0), axis=-1).max(axis=1) * clip.fps
    from_rest = jumps > 4 + 6 * np.maximum(np.r_[0, jumps[:-1]], np.r_[jumps[1:], 0])
    glitch = np.r_[(turns > max(1.0, 20 / clip.fps)) | (jumps > 20) | from_rest, False]
    return {
        "off the floor": aloft,
        "under the floor": lowest < -0.12,
        "tracking glitch": uniform_filter1d(glitch * 1.0, 3) > 0.1,
    }


def usable(clip: Clip) -> np.ndarray:
    """[frames] that have none of the `faults`."""
    return ~np.any(list(faults(clip).values()), axis=0)


def _prepare(folder: Path, take: Take) -> Clip:
    clip = capture.read(folder, take)
    if clip.seconds < SHORTEST_TAKE_S:
        raise FineMotionError(f"shorter than {SHORTEST_TAKE_S} s")
    clip = conform(clip)
    if usable(clip).sum() < max(SHORTEST_TAKE_S * clip.fps, 0.2 * len(clip)):
        shares = {reason: frames.mean() for reason, frames in faults(clip).items()}
        raise FineMotionError(f"mostly unusable: {max(shares, key=shares.__getitem__)}")
    return clip


def prepare(folder: Path, takes: Iterable[Take]) -> tuple[list[Prepared], dict[str, str]]:
    """The takes that are kept, and for each of the others the reason."""
    kept, dropped = [], {}
    for take in takes:
        try:
            kept.append(Prepared(take, _prepare(folder, take)))
        except FineMotionError as error:
            dropped[take.key] = str(error)
    return kept, dropped
