"""When each step and action of a script happens, in the clip's time and in the model's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from engine import repeats
from engine.direction.acts import Act, Interpreter
from engine.direction.staging import Staged, staged
from engine.model import features
from engine.model.language import Language
from engine.motion.clip import DEFAULT_FPS, Span
from engine.script import LONGEST_STEP_S, SHORTEST_STEP_S, Script, check_length

_MOST_HASTE = 1.5
_WIND_UP_S = 0.2  # the model stirs this long before an action, which a pause must not show


@dataclass(frozen=True)
class Cue:
    """One action, done once. It may be a part of a step, or run through several."""

    act: Act
    start_s: float
    end_s: float

    @property
    def is_still(self) -> bool:
        return self.act.label.body in ("stand", "hold") and not self.act.label.arms

    @property
    def tempo(self) -> float:
        """An action that is short of time is made at its ease and played faster."""
        habit = self.act.habit
        needs = 0 if habit.ongoing else habit.beat_s or 0.65 * habit.seconds
        haste = min(_MOST_HASTE, needs / (self.end_s - self.start_s))
        return max(self.act.tempo, haste)


@dataclass(frozen=True)
class Timeline:
    spans: tuple[Span, ...]  # one a step, each starting and ending on a frame at 30 fps
    cues: tuple[Cue, ...]

    @property
    def seconds(self) -> float:
        return self.spans[-1].end_s

    @property
    def frames(self) -> int:
        return round(self.seconds * DEFAULT_FPS) + 1

    @cached_property
    def clock(self) -> np.ndarray:
        """For each frame of the clip, the model's frame that it shows, with its fraction."""
        middles = (np.arange(self.frames - 1) + 0.5) / DEFAULT_FPS
        places = np.searchsorted([cue.end_s for cue in self.cues[:-1]], middles)
        tempos = gaussian_filter1d(np.array([cue.tempo for cue in self.cues])[places], 3.0)
        return np.r_[0, np.cumsum(tempos)] * features.FPS / DEFAULT_FPS

    def cue_at(self, seconds: float) -> Cue:
        return next((cue for cue in self.cues if seconds < cue.end_s), self.cues[-1])


def _cues(each: Staged, start: float, end: float) -> Iterator[Cue]:
    if each.getting_up:
        risen = start + min(each.getting_up.seconds, (end - start) * 0.6)
        yield Cue(each.getting_up, start, risen)
        start = risen
    times = max(1, min(each.act.times, int((end - start) / SHORTEST_STEP_S)))
    yield from (Cue(each.act, *when) for when in pairwise(np.linspace(start, end, times + 1)))


def lay_out(script: Script, language: Language, side: str, fixed: Mapping[int, float]) -> Timeline:
    """`side` is for steps that name none. `fixed` overrides some lengths, by place."""
    interpreter, expanded = Interpreter(language), repeats.expand(script.steps)
    parts = [part for some in expanded for part in some]
    described = interpreter.described(script.description)
    acts = interpreter.acts(parts, described)
    stagings = list(staged(acts, described, language.vocabulary, side))

    shares = [round(s.seconds / len(s.act.places), 1) for s in stagings for _ in s.act.places]
    wanted = iter(
        min(
            max(part.seconds or language.read(part.text).stated_s or share, SHORTEST_STEP_S),
            LONGEST_STEP_S,
        )
        for part, share in zip(parts, shares, strict=True)
    )
    spans: list[Span] = []
    edges, clock = [0.0], 0.0
    for place, (step, some) in enumerate(zip(script.steps, expanded, strict=True)):
        start, ends = edges[-1], np.cumsum([next(wanted) for _ in some])
        clock = start + fixed[place] if place in fixed else clock + (step.seconds or ends[-1])
        check_length(clock)
        spans.append(Span(step, start, round(clock * DEFAULT_FPS) / DEFAULT_FPS))
        edges += [*(start + ends[:-1] / ends[-1] * (spans[-1].end_s - start)), spans[-1].end_s]
    cues = [
        cue
        for each in stagings
        for cue in _cues(each, edges[each.act.places.start], edges[each.act.places.stop])
    ]
    for place, (before, after) in enumerate(pairwise(cues)):
        if before.is_still and not after.is_still and after.end_s - after.start_s > 1:
            cues[place] = replace(cues[place], end_s=after.start_s + _WIND_UP_S)
            cues[place + 1] = replace(after, start_s=after.start_s + _WIND_UP_S)
    return Timeline(tuple(spans), tuple(cues))
