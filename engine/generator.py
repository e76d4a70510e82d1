"""Scripts in, clips out."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path

import numpy as np
import torch

from engine import finishing, keeping, repeats
from engine.devices import choose_device
from engine.errors import FineMotionError
from engine.model import features, sampler, weights
from engine.model.download import Progress
from engine.model.language import Language
from engine.model.network import Network
from engine.model.sampler import Request, Sampling
from engine.model.text import TextEncoder
from engine.model.vocabulary import SIDES
from engine.motion.clip import DEFAULT_FPS, Clip
from engine.script import Script
from engine.timeline import Cue, Timeline, lay_out

_DISTANCE_TOLERANCE = 0.1


def _pace(cue: Cue, clip: Clip) -> float:
    """The ratio of the distance that a cue states to the one that it covers in `clip`."""
    path = clip.root[round(cue.start_s * clip.fps) : round(cue.end_s * clip.fps) + 1, [0, 2]]
    strides = path[np.r_[: len(path) : round(clip.fps), -1]]  # a point a second leaves out the sway
    covered = np.linalg.norm(np.diff(strides, axis=0), axis=1).sum()
    return (
        float(np.clip(cue.meaning.metres / (covered + 1e-6), 0.4, 1.5)) if cue.meaning.metres else 1
    )


class Generator:
    """The same script and seed give the same motion."""

    def __init__(self, network: Network, encoder: TextEncoder, device: torch.device) -> None:
        self.device = device
        self.sampling = Sampling()
        self._language = Language(network, encoder)
        self._network = network.to(device)

    @classmethod
    def load(
        cls,
        device: str | torch.device | None = None,
        model: str | PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> "Generator":
        """`device=None` is CUDA, else MPS, else the CPU. `model=None` is the shipped weights.

        The first call on a machine downloads CLIP, and tells `progress` how far it is.
        """
        chosen = choose_device(device)
        network = weights.load_weights(Path(model or weights.SHIPPED))
        return cls(network, TextEncoder(chosen, progress), chosen)

    def generate(self, script: Script, seed: int = 0, loop: bool = False) -> Clip:
        """A cleaned-up clip at 30 fps. With `loop`, its end runs on into its start."""
        timeline = self._lay_out(script, seed, {})
        frames = round(timeline.seconds * features.FPS) if loop else self._frames(timeline)
        nothing = np.zeros(frames, dtype=bool), np.zeros((frames, features.WIDTH))
        return self._make(script, timeline, *nothing, seed, loop)

    def regenerate(
        self, clip: Clip, script: Script, steps: Collection[int] = (), seed: int = 0
    ) -> Clip:
        """`clip` with new motion for the `steps` at these zero-based places in `script`.

        Steps that are new, reworded or retimed are made anew too, and so are new joins. All other
        frames keep their poses.
        """
        if wrong := [place for place in steps if place not in range(len(script.steps))]:
            raise FineMotionError(
                f"no step at place {wrong[0]}: the script has {len(script.steps)}"
            )
        if not clip.spans:
            raise FineMotionError("this clip holds no steps to keep: it was loaded or mirrored")
        clip = clip.resampled(DEFAULT_FPS)
        old = keeping.unchanged(clip, script, steps)
        lengths = {place: span.end_s - span.start_s for place, span in old.items()}
        timeline = self._lay_out(script, seed, lengths)
        kept = keeping.stretches(old, timeline, clip)
        known = keeping.known_frames(clip, kept, self._frames(timeline))
        return keeping.restored(self._make(script, timeline, *known, seed, False), clip, kept)

    def doubts(self, script: Script) -> dict[int, str]:
        """By zero-based place, a message for each step that the model may not know how to do."""
        found = {}
        for place, parts in enumerate(repeats.expand(script.steps)):
            for meaning in (self._language.read(part.text) for part in parts):
                if not meaning.known:
                    nearest = ", ".join(name.replace("_", " ") for name in meaning.nearest)
                    found[place] = f"the model does not know step {place + 1} (nearest: {nearest})"
        return found

    def _lay_out(self, script: Script, seed: int, fixed: Mapping[int, float]) -> Timeline:
        if not isinstance(seed, Integral) or seed < 0:
            raise FineMotionError(f"the seed must be a whole number from 0 up, not {seed!r}")
        side = SIDES[np.random.default_rng(seed).integers(2)]
        return lay_out(script, self._language.read, side, fixed)

    def _frames(self, timeline: Timeline) -> int:
        return sampler.padded(int(timeline.seconds * features.FPS) + 2, self._network.config.patch)

    def _make(
        self,
        script: Script,
        timeline: Timeline,
        known: np.ndarray,
        known_motion: np.ndarray,
        seed: int,
        loop: bool,
    ) -> Clip:
        meanings = [cue.meaning for cue in timeline.cues]
        times = torch.tensor([(cue.start_s, cue.end_s) for cue in timeline.cues]) * features.FPS
        times[-1, 1] = len(known)
        vocabulary = self._network.config.vocabulary
        request = Request(
            means=torch.stack([meaning.mean for meaning in meanings]),
            labels=torch.tensor([vocabulary.numbers(meaning.label) for meaning in meanings]),
            source_fps=torch.tensor([vocabulary.source_fps(meaning.label) for meaning in meanings]),
            times=times,
            description=self._language.description(script.description),
            known=np.repeat(known[:, None], len(features.PARTS), axis=1),
            known_motion=known_motion,
            amounts=[cue.amount() for cue in timeline.cues],
            loop=loop,
        )

        def clip_of(request: Request) -> Clip:
            motion = sampler.sample(self._network, request, seed, self.sampling)
            if not loop:
                return finishing.finish(motion, timeline.seconds)
            turns = any(meaning.habit.degrees for meaning in meanings)
            return finishing.finish_loop(motion, timeline.seconds, keep_facing=not turns)

        # Planting the feet makes the path fit the strides, which can move it off a stated distance.
        clip = clip_of(request)
        paces = [_pace(cue, clip) for cue in timeline.cues]
        if max(abs(pace - 1) for pace in paces) > _DISTANCE_TOLERANCE:
            clip = clip_of(replace(request, amounts=list(map(Cue.amount, timeline.cues, paces))))
        return replace(clip, spans=timeline.spans)
