"""When each step of a script happens."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from engine import repeats
from engine.model.language import Meaning
from engine.motion.clip import DEFAULT_FPS, Span
from engine.script import SHORTEST_STEP_S, Script, check_length


@dataclass(frozen=True)
class Cue:
    """One action and its time. A step that repeats its action, or other steps, has several."""

    meaning: Meaning
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Timeline:
    spans: tuple[Span, ...]  # one a step, each starting and ending on a frame at 30 fps
    cues: tuple[Cue, ...]

    @property
    def seconds(self) -> float:
        return self.spans[-1].end_s


def lay_out(
    script: Script,
    read: Callable[[str], Meaning],
    fixed: Mapping[int, float] | None = None,
) -> Timeline:
    """`fixed` overrides the lengths of the steps at some places."""
    spans: list[Span] = []
    cues, clock = [], 0.0
    for place, (step, parts) in enumerate(
        zip(script.steps, repeats.expand(script.steps), strict=True)
    ):
        lengths = [part.seconds or read(part.text).seconds for part in parts]
        start = spans[-1].end_s if spans else 0.0
        if fixed and place in fixed:
            clock = start + fixed[place]
        else:
            clock += step.seconds or sum(lengths)
        spans.append(Span(step, start, round(clock * DEFAULT_FPS) / DEFAULT_FPS))
        check_length(spans[-1].end_s)
        scale = (spans[-1].end_s - start) / sum(lengths)
        for part, length in zip(parts, lengths, strict=True):
            meaning = read(part.text)
            times = max(1, min(meaning.times, int(length * scale / SHORTEST_STEP_S)))
            for _ in range(times):
                cues.append(Cue(meaning, start, start + length * scale / times))
                start = cues[-1].end_s
    return Timeline(tuple(spans), tuple(cues))
