"""Key poses and routes: given to the model as known frames, and made exact after clean-up."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.controls import KeyPose
from engine.errors import FineMotionError
from engine.model import features
from engine.model.sampler import Known
from engine.motion import editing
from engine.motion.clip import DEFAULT_FPS, Clip, Span
from engine.motion.rotations import about_y

_EASE = (5, 14)  # of the model's frames, on either side of a key pose


@dataclass(frozen=True, eq=False)
class Path:
    """Where the Hips are to be and face, on the clip's frames from `first` on."""

    first: int
    places: np.ndarray  # [frames, 2]
    headings: np.ndarray  # [frames]
    start: Clip  # one frame: the pose that it sets out from, where it stands


def frame_of(pose: KeyPose, span: Span) -> int:
    return round((span.start_s + pose.at * (span.end_s - span.start_s)) * DEFAULT_FPS)


def key_poses(spans: Sequence[Span]) -> dict[int, Clip]:
    """By frame of the clip, each pose as a clip of one frame."""
    return {frame_of(pose, span): Clip.of(pose) for span in spans for pose in span.step.poses}


def _nearest(keys: dict[int, Clip], clock: np.ndarray, frames: int) -> Iterator[tuple[int, Clip]]:
    return ((min(round(clock[frame]), frames - 1), pose) for frame, pose in keys.items())


def give_poses(known: Known, keys: dict[int, Clip], clock: np.ndarray) -> None:
    """`keys` are by place in `clock`."""
    for frame, pose in _nearest(keys, clock, len(known.parts)):
        still = features.encode(editing.joined([pose, pose]))[0]
        known.parts[frame, 1:] = True
        known.motion[frame, ~features.RATES] = still[~features.RATES]


def give_path(known: Known, path: Path, clock: np.ndarray) -> None:
    """`clock` is for the path's own frames."""
    frames = np.arange(np.ceil(clock[0]), clock[-1] + 1e-6).astype(int)
    moves = np.insert(np.gradient(path.places, clock, axis=0), 1, 0, axis=1)
    ahead = np.einsum("fi,fij->fj", moves, about_y(path.headings))[:, [0, 2]]
    rates = np.c_[np.gradient(path.headings, clock), ahead] * features.FPS
    rates = np.stack([np.interp(frames, clock, column) for column in rates.T], axis=1)
    known.parts[frames, 0] = True
    known.motion[np.ix_(frames, features.RATES)] = rates * features.SCALES[features.RATES]


def eased_into_poses(motion: np.ndarray, keys: dict[int, Clip], clock: np.ndarray) -> np.ndarray:
    """Whatever of a pose the frames around it fall short of is spread over them."""
    motion = motion.copy()
    frames = sorted({frame for frame, _ in _nearest(keys, clock, len(motion))})
    for frame in frames:
        beside = [n for n in (frame - 1, frame + 1) if 0 <= n < len(motion)]
        short = (motion[frame] - motion[beside].mean(axis=0)) * features.POSE
        # A pose far from what the words ask for needs longer to get into and out of.
        ease = min(np.interp(np.linalg.norm(short), (0.5, 4), _EASE), room_around(frame, frames))
        away = np.abs(np.arange(len(motion)) - frame) / ease
        around = (away > 0) & (away < 1)
        motion[around] += np.outer(np.cos(away[around] * np.pi / 2) ** 2, short)
    return motion


def room_around(frame: int, keys: Collection[int]) -> float:
    """How many frames a blend at `frame` may spread over before it would disturb a key pose."""
    return min((abs(key - frame) for key in keys if key != frame), default=np.inf)


def with_poses(clip: Clip, keys: dict[int, Clip]) -> Clip:
    for frame, pose in keys.items():
        clip = editing.eased_to(clip, frame, pose, 0, room_around(frame, keys))
    return clip


def closed(clip: Clip, keys: dict[int, Clip]) -> Clip:
    """A loop whose last pose is its first. The end that has no key pose gives way."""
    last = len(clip) - 1
    moved, fixed = (0, last) if last in keys else (last, 0)
    ends = [keys[frame].local_rotations[:, 1:] for frame in (0, last) if frame in keys]
    if ends and not np.allclose(ends[0], ends[-1]):
        raise FineMotionError("a loop cannot start and end in two different key poses")
    return editing.eased_to(clip, moved, clip, fixed, room_around(moved, keys))


def on_path(clip: Clip, path: Path) -> Clip:
    """`clip` over the path, with the later frames following on."""
    clip = editing.moved_to(clip, path.start, path.first, 0)
    off = path.places - clip.root[path.first : path.first + len(path.places), [0, 2]]
    return _shifted(clip, path.first, off)


def at_target(clip: Clip, path: Path) -> Clip:
    """`clip`, nudged so that it goes exactly as far as the path."""
    ends = clip.root[[path.first, path.first + len(path.places) - 1]][:, [0, 2]]
    off = np.diff(path.places[[0, -1]] - ends, axis=0)
    return _shifted(clip, path.first, np.linspace(0, 1, len(path.places))[:, None] * off)


def _shifted(clip: Clip, first: int, by: np.ndarray) -> Clip:
    by = np.pad(by, ((first, len(clip) - first - len(by)), (0, 0)), mode="edge")
    return replace(clip, root=clip.root + np.insert(by, 1, 0, axis=1))
