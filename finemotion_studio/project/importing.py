"""Motion from a file, as a take."""

from dataclasses import replace
from pathlib import Path

from engine.errors import FineMotionError
from engine.script import SHORTEST_STEP_S, Step, check_length
from finemotion_studio.project.state import FPS, Motion, Plan
lazy from engine.formats import load
lazy from engine.motion.clip import Span
lazy from engine.motion.editing import joined


def imported(path: Path) -> Motion:
    """It is one locked step, so that steps added around it continue it."""
    clip = load(path)
    check_length(clip.seconds)
    clip = clip.resampled(FPS)
    if len(clip) == 1:  # a pose
        clip = joined([clip] * round(FPS + 1))
    if clip.seconds < SHORTEST_STEP_S:
        raise FineMotionError(f"{path.name} is shorter than {SHORTEST_STEP_S:g} seconds")
    step = Step(path.stem, "Imported motion.")
    plan = Plan(steps=(step,), locked=frozenset([step.id]), author=path.name)
    return Motion.of(replace(clip, spans=(Span(step, 0, clip.seconds),)), plan, 0, path.name)
