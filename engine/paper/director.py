"""A `paper` network behind the `Generator`'s interface.

Its steps are not tied to time and it cannot be given frames. So spans are nominal, and a step that
is made anew is cut from a whole new take and eased into its neighbours.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine import repeats
from engine.direction import finishing, keeping, pinning
from engine.direction.timeline import Timeline
from engine.errors import FineMotionError
from engine.export.looping import seamless
from engine.humanml3d import body, features
from engine.humanml3d.dataset import Text
from engine.model.sampler import Sampling
from engine.model.text import TextEncoder
from engine.model.vocabulary import Vocabulary
from engine.motion import contacts, editing
from engine.motion.clip import DEFAULT_FPS, Clip, Span
from engine.paper.config import FRAMES, shown_steps
from engine.paper.network import PaperNetwork
from engine.paper.prompts import Prompter
from engine.paper.sampling import sample
from engine.planning.amounts import take_seconds
from engine.planning.english import is_foreign
from engine.script import SHORTEST_STEP_S, Script, Step

LONGEST_S = (FRAMES - 2) / body.FPS
_USUAL_STEP_S, _USUAL_LEAST_S = 1.5, 4.0
_MOST_SAMPLER_STEPS = 50  # a thousand would keep a CPU busy for minutes


def _stated_s(parts: Sequence[Step]) -> list[float]:
    return [part.seconds or take_seconds(part.text)[0] or 0 for part in parts]


def nominal_timeline(script: Script, fixed: Mapping[int, float]) -> Timeline:
    """Steps that state no length share what is usual for so many, or what is left."""
    stated = [
        [given] if (given := fixed.get(place, step.seconds)) else _stated_s(parts)
        for place, (step, parts) in enumerate(
            zip(script.steps, repeats.expand(script.steps), strict=True)
        )
    ]
    every = [seconds for some in stated for seconds in some]
    usual = max(_USUAL_STEP_S, _USUAL_LEAST_S / len(every))
    share = max(SHORTEST_STEP_S, min(usual, (LONGEST_S - sum(every)) / max(every.count(0), 1)))
    lengths = [sum(seconds or share for seconds in some) for some in stated]
    edges = (np.cumsum([0, *lengths]) * DEFAULT_FPS).round()
    if edges[-1] > round(LONGEST_S * DEFAULT_FPS):
        raise FineMotionError(
            f"a paper model makes at most {LONGEST_S:g} s, and these steps need "
            f"{edges[-1] / DEFAULT_FPS:.1f} s"
            + "; a whole new take may shorten those that are kept"
            * bool(fixed)
        )
    times = pairwise((edges / DEFAULT_FPS).tolist())
    return Timeline(tuple(Span(s, *when) for s, when in zip(script.steps, times, strict=True)), ())


def frames_for(timeline: Timeline) -> int:
    return int(np.ceil(timeline.seconds * body.FPS - 1e-6)) + 1


def text_of(script: Script) -> Text:
    parts = (part for some in repeats.expand(script.steps) for part in some)
    return Text(script.description.strip(), tuple(parts))


@dataclass(frozen=True, eq=False)
class Take:
    timeline: Timeline
    clip: Clip

    def whole(self, loop: bool) -> Clip:
        return replace(seamless(self.clip) if loop else self.clip, spans=self.timeline.spans)

    def around(self, old: Clip, kept: Sequence[keeping.Kept], path: pinning.Path | None) -> Clip:
        clip = keeping.restored({0: self.clip}, old, kept, self.timeline)
        return replace(clip, spans=self.timeline.spans)


class PaperDirector:
    vocabulary = Vocabulary()  # it has no list of what it knows

    def __init__(self, network: PaperNetwork, encoder: TextEncoder) -> None:
        self._network, self._config = network, network.config
        if network.config.sampler_steps > _MOST_SAMPLER_STEPS:
            self._config = replace(self._config, sampler="ddim", sampler_steps=_MOST_SAMPLER_STEPS)
        self._prompter = Prompter(lambda: encoder, network.config.thawed)

    def read_ahead(self, scripts: Sequence[Script]) -> None:
        """Beside its sampling, reading takes no time."""

    def doubts(self, script: Script) -> dict[int, str]:
        config, places = self._config, range(len(script.steps))
        by_caption = config.fusion == "caption" and script.description.strip()
        read = () if by_caption else shown_steps(places, config.shown)
        unread = {n: f"this variant does not read step {n + 1}" for n in places if n not in read}
        return unread | {
            place: f"the model does not know step {place + 1} (it reads only English)"
            for place, step in enumerate(script.steps)
            if is_foreign(step.text)
        }

    def performance(
        self, script: Script, seed: int, fixed: Mapping[int, float], sampling: Sampling
    ) -> Take:
        if any(step.poses or step.route for step in script.steps):
            raise FineMotionError("a paper model cannot follow key poses or paths; remove them")
        timeline, network = nominal_timeline(script, fixed), self._network
        wanted = [(text_of(script), frames_for(timeline), seed)]
        motion = sample(network, self._prompter, self._config, wanted, sampling.between_passes)
        clip = features.to_clip(motion[0]).resampled(DEFAULT_FPS)
        clip = editing.cut(clip, 0, timeline.frames - 1)
        planted = contacts.planted(clip.joint_positions(), clip.fps)
        return Take(timeline, finishing.planted(clip, planted))
