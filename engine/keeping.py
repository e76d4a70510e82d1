"""What `regenerate` keeps of a clip, and how that goes back into the new one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine import repeats
from engine.model import features
from engine.motion import editing
from engine.motion.clip import Clip, Span
from engine.script import Script
from engine.timeline import Timeline

_NEW_JOIN_S = 0.4  # given up on either side where two kept steps meet for the first time


@dataclass(frozen=True)
class Kept:
    """Frames `first` to `last` of the new clip are those `shift` later in the old one."""

    first: int
    last: int
    shift: int


def unchanged(clip: Clip, script: Script, redo: Collection[int]) -> dict[int, Span]:
    """By place in `script`, the old span of each step that has the same words and length."""
    before = repeats.expand([span.step for span in clip.spans])
    old = {span.step.id: (span, parts) for span, parts in zip(clip.spans, before, strict=True)}
    found = {}
    for place, (step, parts) in enumerate(
        zip(script.steps, repeats.expand(script.steps), strict=True)
    ):
        if place not in redo and step.id in old:
            span, old_parts = old[step.id]
            same_words = [part.text for part in parts] == [part.text for part in old_parts]
            length = span.end_s - span.start_s
            if same_words and abs((step.seconds or length) - length) < 1.01 / clip.fps:
                found[place] = span
    return found


def stretches(old: Mapping[int, Span], timeline: Timeline, clip: Clip) -> list[Kept]:
    kept: list[Kept] = []
    fps = clip.fps
    for place, span in old.items():
        first, last = (
            round(s * fps) for s in (timeline.spans[place].start_s, timeline.spans[place].end_s)
        )
        shift = round(span.start_s * fps) - first
        if kept and kept[-1].last == first:
            before = kept.pop()
            if before.shift == shift:
                first = before.first
            else:
                kept.append(replace(before, last=first - round(_NEW_JOIN_S * fps)))
                first += round(_NEW_JOIN_S * fps)
        kept.append(Kept(first, min(last, len(clip) - 1 - shift), shift))
    return [each for each in kept if each.first < each.last]


def known_frames(clip: Clip, kept: list[Kept], frames: int) -> tuple[np.ndarray, np.ndarray]:
    """Which of the model's `frames` are kept [frames], and their features [frames, width]."""
    known, motion = np.zeros(frames, dtype=bool), np.zeros((frames, features.WIDTH))
    old = features.encode(clip)
    moments = np.round(np.arange(frames) * clip.fps / features.FPS).astype(int)
    for each in kept:
        inside = (each.first <= moments) & (moments <= each.last)
        known[inside], motion[inside] = True, old[moments[inside] + each.shift]
    return known, motion


def restored(new: Clip, old: Clip, kept: list[Kept]) -> Clip:
    """`new`, with the old clip's very frames wherever they are kept."""
    edges = sorted({0, len(new) - 1, *(edge for each in kept for edge in (each.first, each.last))})
    starting, ending = ({getattr(each, end): each for each in kept} for end in ("first", "last"))
    pieces = []
    for first, last in pairwise(edges):
        if each := starting.get(first):
            piece = editing.cut(old, first + each.shift, last + each.shift)
            pieces.append(editing.moved_to(piece, new, 0, first) if each.shift else piece)
            continue
        piece = editing.cut(new, first, last)
        for frame, edge, neighbours in ((0, first, ending), (-1, last, starting)):
            if each := neighbours.get(edge):
                piece = editing.eased_to(piece, frame, old, edge + each.shift)
        pieces.append(piece)
    return replace(editing.chained(pieces), spans=new.spans)
