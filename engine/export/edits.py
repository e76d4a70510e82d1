"""The export options that change the motion itself."""

from dataclasses import replace

import numpy as np

from engine.errors import FineMotionError
from engine.export.looping import resampled_whole, seamless
from engine.export.options import ExportOptions
from engine.motion import editing
from engine.motion.clip import Clip, Span
from engine.motion.mannequin import REST_ROOT, REST_ROTATIONS
from engine.planning.sides import swap_sides


def _shifted(spans: tuple[Span, ...], seconds: float) -> tuple[Span, ...]:
    return tuple(Span(s.step, max(s.start_s + seconds, 0), s.end_s + seconds) for s in spans)


def _only_steps(clip: Clip, first: int, last: int) -> Clip:
    if last >= len(clip.spans):
        raise FineMotionError(
            f"cannot export up to step {last + 1}: the take has {len(clip.spans)}"
        )
    start, end = clip.frames_of(clip.spans[first])[0], clip.frames_of(clip.spans[last])[1]
    spans = _shifted(clip.spans[first : last + 1], -start / clip.fps)
    return replace(editing.cut(clip, start, end), spans=spans)


def _mirrored(clip: Clip) -> Clip:
    """Its steps stay for the sake of their names, in which left and right change places."""

    def renamed(span: Span) -> Span:
        return replace(span, step=replace(span.step, name=swap_sides(span.step.name)))

    return replace(clip.mirrored(), spans=tuple(map(renamed, clip.spans)))


def edited(clip: Clip, options: ExportOptions, fps: float) -> Clip:
    """The range of steps, mirrored, at the frame rate and made a loop, as the options ask."""
    if not (len(clip) and np.isfinite(clip.root).all() and np.isfinite(clip.local_rotations).all()):
        raise FineMotionError("the clip is empty, or has a value that is not a finite number")
    if options.steps:
        clip = _only_steps(clip, *options.steps)
    if options.mirror:
        clip = _mirrored(clip)
    return seamless(resampled_whole(clip, fps)) if options.loop else clip.resampled(fps)


def t_pose(fps: float) -> Clip:
    return Clip(REST_ROOT[None], REST_ROTATIONS[None], fps)


def after_t_pose(clip: Clip) -> Clip:
    joined = editing.joined([t_pose(clip.fps), clip])
    return replace(joined, spans=_shifted(clip.spans, 1 / clip.fps))
