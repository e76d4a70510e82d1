"""When each step of a script happens."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from engine import repeats
from engine.motion.clip import DEFAULT_FPS, Span
from engine.script import Script, check_length


@dataclass(frozen=True)
class Cue:
    """A text for the model and its time. A step that repeats others has several."""

    text: str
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
    typical_seconds: Callable[[str], float],
    fixed: Mapping[int, float] | None = None,
) -> Timeline:
    """`fixed` overrides the lengths of the steps at some places."""
    spans: list[Span] = []
    cues, clock = [], 0.0
    for place, (step, parts) in enumerate(
        zip(script.steps, repeats.expand(script.steps), strict=True)
    ):
        lengths = [part.seconds or typical_seconds(part.text) for part in parts]
        start = spans[-1].end_s if spans else 0.0
        if fixed and place in fixed:
            clock = start + fixed[place]
        else:
            clock += step.seconds or sum(lengths)
        spans.append(Span(step, start, round(clock * DEFAULT_FPS) / DEFAULT_FPS))
        scale = (spans[-1].end_s - start) / sum(lengths)
        for part, length in zip(parts, lengths, strict=True):
            cues.append(Cue(part.text, start, start + length * scale))
            start = cues[-1].end_s
    check_length(spans[-1].end_s)
    return Timeline(tuple(spans), tuple(cues))
