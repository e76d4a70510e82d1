"""When each step of a script happens, and what its neighbours and the seed make of it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from engine import repeats
from engine.model import features
from engine.model.amounts import Amount
from engine.model.language import Meaning
from engine.motion.clip import DEFAULT_FPS, Span
from engine.script import SHORTEST_STEP_S, Script, Step, check_length

_LEAST_RISE = 0.25  # metres that the hips must move between two actions for it to take time
_SECONDS_A_METRE = 3.0
_FASTEST = 2.5  # times an action's usual speed


@dataclass(frozen=True)
class Cue:
    """One action and its time. A step that repeats its action, or other steps, has several."""

    meaning: Meaning
    start_s: float
    end_s: float

    def amount(self, pace: float = 1.0) -> Amount:
        """How far to steer it; `pace` scales a distance that its text states."""
        meaning, habit = self.meaning, self.meaning.habit
        toward = -1 if meaning.label.side == "right" else 1
        radians = toward * math.radians(meaning.degrees) if meaning.degrees else None
        if habit.ongoing and habit.speed and not habit.degrees:
            radians = 0.0
        metres = (habit.metres, math.inf) if habit.metres else None
        if meaning.metres:
            possible = _FASTEST * max(1, habit.speed) * (self.end_s - self.start_s)
            metres = (min(pace * meaning.metres, possible),) * 2
        frames = slice(*(round(s * features.FPS) for s in (self.start_s, self.end_s)))
        return Amount(frames, radians, (toward * habit.direction[0], habit.direction[1]), metres)


@dataclass(frozen=True)
class Timeline:
    spans: tuple[Span, ...]  # one a step, each starting and ending on a frame at 30 fps
    cues: tuple[Cue, ...]

    @property
    def seconds(self) -> float:
        return self.spans[-1].end_s


def _in_context(
    parts: list[list[Step]], read: Callable[[str], Meaning], side: str
) -> Iterator[list[tuple[Meaning, float]]]:
    """For each step, the meaning and seconds of each of its parts."""
    height, posture, posed = None, "", False
    labels = [None, *(read(step.text).label for steps in parts for step in steps), None]
    neighbours = zip(labels, labels[2:], strict=False)
    for steps in parts:
        found = []
        for step in steps:
            meaning = read(step.text)
            in_a_row = meaning.label in next(neighbours) or meaning.times > 1
            if in_a_row and meaning.habit.beat_s:  # given time to spare, it would fit in one more
                meaning = replace(meaning, seconds=meaning.times * meaning.habit.beat_s)
            label, habit, seconds = meaning.label, meaning.habit, step.seconds or meaning.stated_s
            if meaning.needs_side:  # told no side, the model would turn or kick both ways at once
                label = label._replace(side=side)
            if label.body != "hold":
                posed = meaning.posed
            elif not posed:  # there is no pose to keep
                label = label._replace(body=posture or "stand")
            if label.arms and not label.body and posture:  # somebody seated waves from the chair
                label = label._replace(body=posture)
            elif habit.heights:
                rise = abs(habit.heights[0] - (height or habit.heights[0]))
                if rise > _LEAST_RISE and not seconds:
                    seconds = round(meaning.seconds + _SECONDS_A_METRE * rise, 1)
                height, posture = habit.heights[1], habit.rests_in
            found.append((replace(meaning, label=label), seconds or meaning.seconds))
        yield found


def lay_out(
    script: Script, read: Callable[[str], Meaning], side: str, fixed: Mapping[int, float]
) -> Timeline:
    """`side` is for steps that name none. `fixed` overrides some lengths, by place."""
    spans: list[Span] = []
    cues, clock = [], 0.0
    for place, parts in enumerate(_in_context(repeats.expand(script.steps), read, side)):
        step, start = script.steps[place], spans[-1].end_s if spans else 0.0
        natural = sum(seconds for _, seconds in parts)
        clock = start + fixed[place] if place in fixed else clock + (step.seconds or natural)
        check_length(clock)
        spans.append(Span(step, start, round(clock * DEFAULT_FPS) / DEFAULT_FPS))
        scale = (spans[-1].end_s - start) / natural
        for meaning, seconds in parts:
            times = max(1, min(meaning.times, int(seconds * scale / SHORTEST_STEP_S)))
            for _ in range(times):
                cues.append(Cue(meaning, start, start + seconds * scale / times))
                start = cues[-1].end_s
    return Timeline(tuple(spans), tuple(cues))
