"""A pack's motion as features, and pieces of it played at any speed and on either side."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from engine.cleanup.hinges import smoothly_resampled
from engine.model import features
from engine.planning.sides import OPPOSITE
from engine.training.labels import Segment
from engine.training.pack import Pack
from engine.training.pieces import MARGIN, Piece, state

STORED_FPS = 30.0  # twice the model's, so that changing the speed does not blur fast moves
STRIDE = STORED_FPS / features.FPS


@dataclass(frozen=True)
class Source:
    """A segment's place in the library, in stored frames."""

    segment: Segment
    start: float
    end: float
    first: int  # of its take
    last: int
    fps: float  # at which it was captured
    mirrored: bool

    @property
    def side(self) -> str:
        return OPPOSITE.get(self.segment.side, "") if self.mirrored else self.segment.side

    @property
    def direction(self) -> int:
        return 1 if self.end >= self.start else -1

    @property
    def seconds(self) -> float:
        return abs(self.end - self.start) / STORED_FPS


class Library:
    def __init__(self, pack: Pack, split: str) -> None:
        self.by_take: dict[str, list[Source]] = defaultdict(list)
        self.by_action: dict[str, list[Source]] = defaultdict(list)
        segments = defaultdict(list)
        for segment in pack.segments:
            if pack.splits[segment.take] == split:
                segments[segment.take].append(segment)
        motions, first = [np.zeros((0, features.WIDTH), np.float16)], 0
        for take, labels in segments.items():
            clip = pack.clips[take]
            motions.append(features.encode(smoothly_resampled(clip, STORED_FPS)).astype(np.float16))
            last = first + len(motions[-1]) - 1
            for segment in labels:
                start, end = (first + s * STORED_FPS for s in (segment.start_s, segment.end_s))
                as_captured = pack.actions[segment.action].as_captured
                for mirrored in (False,) if as_captured else (False, True):
                    source = Source(segment, start, end, first, last, clip.fps, mirrored)
                    self.by_take[take].append(source)
                    self.by_action[segment.action].append(source)
            first = last + 1
        self._motion = np.concatenate(motions)

    def play(self, source: Source, times: np.ndarray) -> np.ndarray:
        """[times, width] features, with one of the model's frames at each stored time."""
        speed = np.gradient(times) / STRIDE
        times = times.clip(source.first, source.last - 1e-3)
        earlier = times.astype(np.int64)
        before = self._motion[earlier].astype(np.float32)
        motion = before + (self._motion[earlier + 1] - before) * (times - earlier)[:, None].astype(
            np.float32
        )
        motion[:, features.RATES] *= speed[:, None]
        return features.mirror(motion) if source.mirrored else motion

    def piece(self, source: Source, start: float, end: float, frames: int, hold: int = 0) -> Piece:
        """From `start` to `end` in `frames` frames, and then easing to a halt for `hold` more."""
        steps = np.arange(-MARGIN, frames + hold + MARGIN, dtype=float)
        if hold:
            steps = np.where(
                steps < frames - 2, steps, frames - 2 * np.exp((frames - 2 - steps) / 2)
            )
        return Piece(self.play(source, start + steps * (end - start) / frames), source.fps)

    def state(self, source: Source, time: float) -> np.ndarray:
        return state(*self.play(source, time + source.direction * STRIDE * np.array([-0.5, 0.5])))
