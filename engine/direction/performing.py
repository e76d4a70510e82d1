"""Performing a timeline: all of it, or only the gaps between stretches that are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from engine.direction import finishing, keeping, pinning, requests
from engine.direction.timeline import Cue, Timeline
from engine.model import sampler
from engine.model.network import Network
from engine.model.sampler import Known, Sampling
from engine.motion.clip import Clip

_DISTANCE_TOLERANCE = 0.1


def _pace(cue: Cue, clip: Clip, first: int) -> float:
    """The ratio of the distance that a cue states to the one that it covers in `clip`."""
    start, end = (round(s * clip.fps) - first for s in (cue.start_s, cue.end_s))
    if not (cue.act.metres and start >= 0 and end < len(clip)):
        return 1.0
    path = clip.root[start : end + 1, [0, 2]]
    strides = path[np.r_[: len(path) : round(clip.fps), -1]]  # a point a second leaves out the sway
    covered = np.linalg.norm(np.diff(strides, axis=0), axis=1).sum()
    return float(np.clip(cue.act.metres / (covered + 1e-6), 0.4, 1.5))


@dataclass(frozen=True, eq=False)
class Performance:
    network: Network
    sampling: Sampling
    timeline: Timeline
    description: Tensor
    seed: int

    def whole(self, loop: bool) -> Clip:
        clip = self._stretch(0, self.timeline.frames - 1, loop=loop)
        return replace(clip, spans=self.timeline.spans)

    def around(self, old: Clip, kept: Sequence[keeping.Kept], path: pinning.Path | None) -> Clip:
        """New motion between the `kept` stretches of `old`."""
        frames = self.timeline.frames
        made = {
            first: self._stretch(first, last, old, kept, path)
            for first, last in keeping.to_make(kept, frames)
        }
        return replace(keeping.restored(made, old, kept, self.timeline), spans=self.timeline.spans)

    def _stretch(
        self,
        first: int,
        last: int,
        old: Clip | None = None,
        kept: Sequence[keeping.Kept] = (),
        path: pinning.Path | None = None,
        loop: bool = False,
    ) -> Clip:
        """The clip's frames `first` to `last`."""
        timeline, config = self.timeline, self.network.config
        clock = timeline.clock[first : last + 1] - timeline.clock[first]
        length = round(clock[-1]) if loop else sampler.padded(int(clock[-1]) + 2, config.patch)
        known = Known.nothing(max(length, 2))
        if old:
            keeping.give_kept(known, old, kept, first, clock)
        if path:
            path = replace(path, first=path.first - first)
            pinning.give_path(known, path, clock[path.first : path.first + len(path.places)])
        keys = {
            frame - first: pose
            for frame, pose in pinning.key_poses(timeline.spans).items()
            if first <= frame <= last and not any(k.first <= frame <= k.last for k in kept)
        }
        pinning.give_poses(known, keys, clock)

        def clip_at(paces: dict[Cue, float]) -> Clip:
            request = requests.request(
                timeline, first, known, self.description, config.vocabulary, paces, loop
            )
            motion = sampler.sample(self.network, request, self.seed, self.sampling)
            motion = pinning.eased_into_poses(motion, keys, clock)
            if not loop:
                return pinning.with_poses(finishing.finish(motion, clock, path), keys)
            turns = any(cue.act.habit.degrees for cue in timeline.cues)
            clip = pinning.with_poses(finishing.finish_loop(motion, clock, not turns), keys)
            return pinning.closed(clip, keys)

        # Planting the feet makes the path fit the strides, which can move it off a stated distance.
        clip = clip_at({})
        paces = {cue: _pace(cue, clip, first) for cue in timeline.cues if not path}
        off = any(abs(pace - 1) > _DISTANCE_TOLERANCE for pace in paces.values())
        return clip_at(paces) if off else clip
