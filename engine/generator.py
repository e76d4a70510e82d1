"""Scripts in, clips out."""

import logging
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from functools import wraps
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, cast

import torch

from engine.devices import choose_device
from engine.direction import keeping, routing
from engine.direction.director import StudioDirector
from engine.direction.performing import Performance
from engine.errors import FineMotionError, NotEnglish, located
from engine.model import weights
from engine.model.download import Progress
from engine.model.network import Network
from engine.model.sampler import Sampling
from engine.model.text import TextEncoder
from engine.model.vocabulary import Vocabulary
from engine.motion.clip import DEFAULT_FPS, Clip
from engine.paper.director import PaperDirector, Take
from engine.planning.english import is_foreign
from engine.script import Script, check_loop


def _else_on_the_cpu[Method: Callable[..., Any]](method: Method) -> Method:
    """torch reports a full GPU and a broken driver alike, as kinds of RuntimeError."""

    @wraps(method)
    def tried(self: Generator, *arguments: Any, **named: Any) -> Any:
        try:
            return method(self, *arguments, **named)
        except RuntimeError as error:
            if self.device.type == "cpu":
                raise
            cause = str(error).strip().partition("\n")[0].partition(". ")[0]
            logging.getLogger("finemotion").warning(
                "%s failed (%s); carrying on with the CPU", self.device, cause
            )
        self.device = torch.device("cpu")
        self._direct()
        return method(self, *arguments, **named)

    return cast(Method, tried)


class Generator:
    """The same script and seed give the same motion."""

    def __init__(
        self, network: weights.AnyNetwork, encoder: TextEncoder, device: torch.device
    ) -> None:
        """Both are on the CPU. They stay there in case `device` fails, and copies go to it."""
        self.device, self.sampling = device, Sampling()
        self._network, self._encoder = network, encoder
        self._direct()

    @_else_on_the_cpu
    def _direct(self) -> None:
        network, encoder = self._network, self._encoder
        if self.device.type != "cpu":
            network, encoder = deepcopy(network).to(self.device), encoder.copy_on(self.device)
        self._director: StudioDirector | PaperDirector = (
            StudioDirector(network, encoder)
            if isinstance(network, Network)
            else PaperDirector(network, encoder)
        )

    @classmethod
    def load(
        cls,
        device: str | torch.device | None = None,
        model: str | PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> Generator:
        """`device=None` is CUDA, else MPS, else the CPU. `model=None` is the shipped weights.

        The first call on a machine downloads CLIP, and tells `progress` how far it is.
        """
        chosen = choose_device(device)
        network = weights.load_any(Path(model or weights.SHIPPED))
        return cls(network, TextEncoder(progress=progress), chosen)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._director.vocabulary

    @_else_on_the_cpu
    def generate(self, script: Script, seed: int = 0, loop: bool = False) -> Clip:
        """A cleaned-up clip at 30 fps. With `loop`, its end runs on into its start."""
        if loop:
            check_loop(script.steps)
        self._flag_foreign(script)
        return self._routed(self._performance(script, seed, {}).whole(loop), script, seed, ())

    @_else_on_the_cpu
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
        self._flag_foreign(script)
        clip = clip.resampled(DEFAULT_FPS)
        old = keeping.unchanged(clip, script, set(steps) - set(locked))
        performance = self._performance(script, seed, keeping.lengths(old))
        kept = keeping.stretches(old, performance.timeline, clip, locked)
        kept = keeping.clear_of_poses(kept, old, performance.timeline, clip, locked)
        return self._routed(performance.around(clip, kept, None), script, seed, old.keys() & locked)

    @_else_on_the_cpu
    def doubts(self, script: Script) -> dict[int, str]:
        """By zero-based place, a message for each step that the model may not know how to do."""
        return self._director.doubts(script)

    @_else_on_the_cpu
    def read_ahead(self, scripts: Sequence[Script]) -> None:
        """Read their texts together, which is quicker than as each is generated."""
        self._director.read_ahead(scripts)

    def _flag_foreign(self, script: Script) -> None:
        if foreign := {n for n, step in enumerate(script.steps) if is_foreign(step.text)}:
            doubts = self.doubts(script)
            for place in sorted(foreign & doubts.keys()):
                warnings.warn(doubts[place], NotEnglish, stacklevel=4)

    def _performance(
        self, script: Script, seed: int, fixed: Mapping[int, float]
    ) -> Performance | Take:
        if not isinstance(seed, Integral) or seed < 0:
            raise FineMotionError(f"the seed must be a whole number from 0 up, not {seed!r}")
        return self._director.performance(script, seed, fixed, self.sampling)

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
