"""Scripts in, clips out."""

from collections.abc import Collection, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path

import numpy as np
import torch

from engine.devices import choose_device
from engine.direction import keeping, routing
from engine.direction.doubts import doubts
from engine.direction.performing import Performance
from engine.direction.timeline import lay_out
from engine.errors import FineMotionError, located
from engine.model import weights
from engine.model.download import Progress
from engine.model.language import Language
from engine.model.network import Network
from engine.model.sampler import Sampling
from engine.model.text import TextEncoder
from engine.model.vocabulary import SIDES, Vocabulary
from engine.motion.clip import DEFAULT_FPS, Clip
from engine.script import Script, check_loop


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

    @property
    def vocabulary(self) -> Vocabulary:
        return self._language.vocabulary

    def generate(self, script: Script, seed: int = 0, loop: bool = False) -> Clip:
        """A cleaned-up clip at 30 fps. With `loop`, its end runs on into its start."""
        if loop:
            check_loop(script.steps)
        return self._routed(self._performance(script, seed, {}).whole(loop), script, seed, ())

    def regenerate(
        self,
        clip: Clip,
        script: Script,
        steps: Collection[int] = (),
        seed: int = 0,
        locked: Collection[int] = (),
    ) -> Clip:
        """`clip` with new motion for the `steps` at these zero-based places in `script`.

        Steps that are new or edited are made anew too, and so are new joins and steps that have
        been moved off their routes. All other frames keep their poses. So does every frame of the
        `locked` steps that the clip holds unedited.
        """
        if wrong := [place for place in (*steps, *locked) if place not in range(len(script.steps))]:
            raise FineMotionError(
                f"no step at place {wrong[0]}: the script has {len(script.steps)}"
            )
        if not clip.spans:
            raise FineMotionError("this clip holds no steps to keep: it was loaded or mirrored")
        clip = clip.resampled(DEFAULT_FPS)
        old = keeping.unchanged(clip, script, set(steps) - set(locked))
        performance = self._performance(script, seed, keeping.lengths(old))
        kept = keeping.stretches(old, performance.timeline, clip, locked)
        kept = keeping.clear_of_poses(kept, old, performance.timeline, clip, locked)
        return self._routed(performance.around(clip, kept, None), script, seed, old.keys() & locked)

    def doubts(self, script: Script) -> dict[int, str]:
        """By zero-based place, a message for each step that the model may not know how to do."""
        return doubts(script, self._language)

    def _performance(self, script: Script, seed: int, fixed: Mapping[int, float]) -> Performance:
        if not isinstance(seed, Integral) or seed < 0:
            raise FineMotionError(f"the seed must be a whole number from 0 up, not {seed!r}")
        side = SIDES[np.random.default_rng(seed).integers(2)]
        timeline = lay_out(script, self._language, side, fixed)
        description = self._language.description(script.description)
        return Performance(self._network, self.sampling, timeline, description, seed)

    def _routed(self, clip: Clip, script: Script, seed: int, locked: Collection[int]) -> Clip:
        """A route starts where the steps before it end, so each is made once those are settled."""
        for place, step in enumerate(script.steps):
            if step.route and place not in locked and routing.strays(clip, place, step.route):
                old = dict(enumerate(clip.spans))
                lengths = keeping.lengths(old)
                with located(f"step {place + 1}"):
                    timeline = self._performance(script, seed, lengths).timeline
                    path = routing.path(clip, place, step.route, timeline)
                lengths[place] = (len(path.places) - 1) / clip.fps
                performance = self._performance(script, seed, lengths)
                del old[place]
                kept = keeping.stretches(old, performance.timeline, clip, ())
                clip = performance.around(clip, kept, path)
        return clip
