"""What `regenerate` keeps of a clip, and how that goes back into the new one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine import repeats
from engine.controls import KeyPose
from engine.direction import pinning
from engine.direction.timeline import Timeline
from engine.errors import FineMotionError
from engine.model import features
from engine.model.sampler import Known
from engine.motion import editing
from engine.motion.clip import Clip, Span
from engine.script import Script, Step

_CONTEXT = 60  # kept frames that the model is shown on either side of a gap
_NEW_JOIN_S = 0.4  # given up on either side where two kept steps meet for the first time


@dataclass(frozen=True)
class Kept:
    """Frames `first` to `last` of the new clip are those `shift` later in the old one."""

    first: int
    last: int
    shift: int


def _shows(clip: Clip, frame: int, pose: KeyPose) -> bool:
    if not 0 <= frame < len(clip):
        return False
    there = editing.cut(clip, frame, frame)
    wanted = editing.moved_to(Clip.of(pose), there)
    return bool(np.abs(wanted.joint_positions() - there.joint_positions()).max() < 0.001)


def _fits(step: Step, span: Span, clip: Clip) -> bool:
    """Whether an old span has the length and controls that `step` asks for."""
    length, was = span.end_s - span.start_s, span.step
    timed = abs(step.seconds - length) < 1.01 / clip.fps if step.seconds else not was.seconds
    # A pose that was pinned from the clip itself asks for nothing new.
    new = (pose for pose in step.poses if pose not in was.poses)
    posed = all(_shows(clip, pinning.frame_of(pose, span), pose) for pose in new)
    return timed and posed and step.route == was.route


def unchanged(clip: Clip, script: Script, redo: Collection[int]) -> dict[int, Span]:
    """By place in `script`, the old span of each step with the same words, controls and length."""
    before = repeats.expand([span.step for span in clip.spans])
    old = {span.step.id: (span, parts) for span, parts in zip(clip.spans, before, strict=True)}
    found = {}
    for place, (step, parts) in enumerate(
        zip(script.steps, repeats.expand(script.steps), strict=True)
    ):
        if place not in redo and step.id in old:
            span, old_parts = old[step.id]
            same_words = [part.text for part in parts] == [part.text for part in old_parts]
            if same_words and _fits(step, span, clip):
                found[place] = span
    return found


def lengths(spans: Mapping[int, Span]) -> dict[int, float]:
    return {place: span.end_s - span.start_s for place, span in spans.items()}


def stretches(
    old: Mapping[int, Span], timeline: Timeline, clip: Clip, locked: Collection[int]
) -> list[Kept]:
    """A new join takes its time from the steps on either side, but never from a locked one."""
    kept: list[Kept] = []
    for place, span in old.items():
        first, last = (
            round(s * clip.fps)
            for s in (timeline.spans[place].start_s, timeline.spans[place].end_s)
        )
        shift = clip.frames_of(span)[0] - first
        if kept and kept[-1].last == first:
            before = kept.pop()
            if before.shift == shift:
                first = before.first
            else:
                giving = np.array([place - 1 not in locked, place not in locked])
                if not giving.any():
                    raise FineMotionError(
                        f"steps {place} and {place + 1} are locked and have never met; "
                        "unlock one, or put a step between them"
                    )
                back, on = giving * round(2 * _NEW_JOIN_S * clip.fps / giving.sum())
                room = first - timeline.spans[place - 1].start_s * clip.fps, last - first
                kept.append(replace(before, last=first - min(int(back), round(room[0]))))
                first += min(int(on), room[1])
        kept.append(Kept(first, min(last, len(clip) - 1 - shift), shift))
    return [each for each in kept if each.first < each.last]


def clear_of_poses(
    kept: list[Kept], old: Collection[int], timeline: Timeline, clip: Clip, locked: Collection[int]
) -> list[Kept]:
    """A new key pose near the edge of its step takes the time to reach it from the neighbour."""
    room, spans = round(_NEW_JOIN_S * clip.fps), timeline.spans
    for place, span in enumerate(spans):
        for pose in () if place in old else span.step.poses:
            frame = pinning.frame_of(pose, span)
            for n, each in enumerate(kept):
                earlier = each.first < frame
                apart = frame - each.last if earlier else each.first - frame
                if apart >= room or _shows(clip, frame + each.shift, pose):
                    continue
                if (neighbour := place + (-1 if earlier else 1)) in locked:
                    raise FineMotionError(
                        f"a key pose of step {place + 1} is too near to the locked step "
                        f"{neighbour + 1}; move it, or unlock that step"
                    )
                ends = {"last": frame - room} if earlier else {"first": frame + room}
                kept[n] = replace(each, **ends)
    return [each for each in kept if each.first < each.last]


def _gaps(kept: Sequence[Kept], frames: int) -> list[tuple[int, int]]:
    edges = [0, *(edge for each in kept for edge in (each.first, each.last)), frames - 1]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def to_make(kept: Sequence[Kept], frames: int) -> list[tuple[int, int]]:
    """The first and last frames of each stretch to generate: gaps, and some motion around them."""
    found: list[tuple[int, int]] = []
    for first, last in _gaps(kept, frames):
        first, last = max(0, first - _CONTEXT), min(frames - 1, last + _CONTEXT)
        found.append((found.pop()[0] if found and found[-1][1] >= first else first, last))
    return found


def give_kept(known: Known, old: Clip, kept: Sequence[Kept], first: int, clock: np.ndarray) -> None:
    """`clock` gives the model's frame for each frame of the new clip from `first` on."""
    frames = np.arange(int(clock[-1] + 1e-6) + 1)[: len(known.parts)]
    moments = np.interp(frames, clock, np.arange(len(clock))).round().astype(int)
    speeds = np.gradient(clock)[moments] * old.fps / features.FPS
    for each in kept:
        inside = frames[(each.first <= first + moments) & (first + moments <= each.last)]
        if len(inside):
            wanted = first + moments[inside] + each.shift
            start = max(0, wanted[0] - _CONTEXT)
            motion = features.encode(editing.cut(old, start, wanted[-1] + _CONTEXT))[wanted - start]
            motion[:, features.RATES] /= speeds[inside, None]
            known.parts[inside], known.motion[inside] = True, motion


def restored(made: Mapping[int, Clip], old: Clip, kept: Sequence[Kept], timeline: Timeline) -> Clip:
    """The old clip's very frames where they are kept; elsewhere those `made`, by first frame."""
    frames, keys = timeline.frames, pinning.key_poses(timeline.spans)
    starting, ending = ({getattr(each, end): each for each in kept} for end in ("first", "last"))
    pieces = {k.first: editing.cut(old, k.first + k.shift, k.last + k.shift) for k in kept}
    if 0 in starting and starting[0].shift:
        pieces[0] = editing.moved_to(pieces[0], old, 0, 0)
    for first, last in _gaps(kept, frames):
        start = max(frame for frame in made if frame <= first)
        pieces[first] = editing.cut(made[start], first - start, last - start)
        for frame, edge, neighbours in ((0, first, ending), (-1, last, starting)):
            if each := neighbours.get(edge):
                room = pinning.room_around(edge, [key for key in keys if first < key < last])
                pieces[first] = editing.eased_to(pieces[first], frame, old, edge + each.shift, room)
    return editing.chained([pieces[frame] for frame in sorted(pieces)])
