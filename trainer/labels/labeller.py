"""Cut a take where the action changes, and name each piece.

The motion says when, which side, how far and how often. The take's description and captions say
whether a measurement that several actions share is to be believed, and name what no measurement
can tell apart, such as sweeping or salsa.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.cleanup.hinges import smoothly_resampled
from engine.motion.clip import Clip
from engine.training.labels import Segment
from trainer.data.catalogue import Take
from trainer.data.takes import Prepared, usable
from trainer.labels import arms, head, legs, posture, travel
from trainer.labels.body import Body, Frames, runs
from trainer.labels.segment import MOST_COUNT, Found
from trainer.labels.vocabulary import ACTIONS

FPS = 15.0
_DETECTORS = [each for part in (travel, posture, legs, arms, head) for each in part.DETECTORS]
_REVERSING = (posture.sitting_and_lying, posture.squatting, arms.posing, head.looking)
# Takes performed in character, or on rough ground, do not show the plain form of an action.
_IN_CHARACTER = re.compile(
    r"human subject|animal|weird|styl|uneven|terrain|dance|salsa|acrobat|skate|obstacle|careful|"
    r"martial|basketball|cleaned|skip|carry|with box|clumsy|spastic|shy|ghetto|stumble|slope|"
    r"unknown"
)


def _themes(take: Take) -> list[str]:
    """The actions that the description names for the take as a whole."""
    own, _, subject = take.description.lower().partition(" | ")
    names = (own, f"{own} {subject}") if own in ("unknown", "swing", "putt") else (own,)
    return [
        name
        for name, action in ACTIONS.items()
        if action.described and any(re.search(action.described, text) for text in names)
    ]


def _themed(body: Body, name: str) -> Iterator[Found]:
    """The stretches of a take in which the performer is at it, not walking on or waiting."""
    action = ACTIONS[name]
    if action.travels:
        going = body.smooth(body.speed, 0.3) > 0.15
        for frames in runs(
            going & (np.abs(body.smooth(body.turn_rate, 0.3)) < 30), body.frames(1.4)
        ):
            yield Found(name, frames)
        return
    # Takes tend to begin and end in a T-pose, or standing at ease.
    t_pose = (body.arms[..., 0] > 0.45).all(axis=1) & (body.effort < 0.3) & body.upright
    at_ease = (body.arms[..., 1] < -0.44).all(axis=1) & body.upright & (body.speed < 0.3)
    if action.ongoing:
        busy = ~t_pose & (~at_ease | (at_ease.mean() > 0.6))
        for frames in runs(body.smooth(busy, 0.3) > 0.5, body.frames(1.5)):
            yield Found(name, frames)
    else:
        energy = body.smooth(body.effort + 0.3 * body.hand_speed.mean(axis=1), 0.2)
        for frames in runs(energy > 0.3 * energy.max(), body.frames(0.5)):
            if energy[frames].max() > 0.75 * energy.max():
                yield Found(name, body.widen(frames, 0.4, 0.4))


def _confirmed(name: str, frames: Frames, take: Take, themes: list[str]) -> bool:
    action = ACTIONS[name]
    if action.plain and (themes or _IN_CHARACTER.search(take.description.lower())):
        return False
    said = [take.description.partition(" | ")[0]] + [
        caption.text
        for caption in take.captions
        if caption.start_s < frames.stop / FPS and frames.start / FPS < caption.end_s
    ]
    return any(re.search(action.words, text.lower()) for text in said)


def _detect(clip: Clip) -> Iterator[tuple[str, int, Found]]:
    """What the detectors find, with its side and direction of play (1 or -1)."""
    for side, seen in (("left", clip), ("right", clip.mirrored())):
        body = Body(seen)
        yield from ((side, 1, found) for detect in _DETECTORS for found in detect(body))
        body = Body(Clip(seen.root[::-1], seen.local_rotations[::-1], seen.fps))
        for detect in _REVERSING:
            for found in detect(body):
                if ACTIONS[found.action].reversible:
                    frames = slice(len(body) - found.frames.stop, len(body) - found.frames.start)
                    yield side, -1, found._replace(frames=frames)


def _idle_s(idle: np.ndarray) -> float:
    """How long `idle` holds from its first frame, up to a second."""
    return round(int(np.r_[idle[: int(FPS)], False].argmin()) / FPS, 2)


def _repeats(segments: list[Segment]) -> Iterator[Segment]:
    """A counted segment for each run of the same action done again without a pause."""
    by_label = defaultdict(list)
    for segment in segments:
        if ACTIONS[segment.action].counted:
            by_label[segment.action, segment.side].append(segment)
    for same in by_label.values():
        for index, first in enumerate(same):
            last = first
            for count, following in enumerate(same[index + 1 : index + MOST_COUNT], start=2):
                if not -0.5 < following.start_s - last.end_s < 0.6:
                    break
                last = following
                yield replace(first, end_s=last.end_s, trail_s=last.trail_s, count=count)


def label(prepared: Prepared) -> list[Segment]:
    """Segments may overlap: a squat is also a crouch and then a rise."""
    take, clip = prepared.take, smoothly_resampled(prepared.clip, FPS)
    body, themes, sound = Body(clip), _themes(take), usable(clip)
    found = [("left", 1, each) for theme in themes for each in _themed(body, theme)]
    found += _detect(clip)

    idle = sound & (body.effort < 0.3) & (body.hand_speed.max(axis=1) < 0.6)
    segments = set()
    for side, direction, (name, whole, body_part) in found:
        action = ACTIONS[name]
        if side == "right" and not action.sided and name != "lower_arms":
            continue
        for part in runs(sound[whole], body.frames(1.0 if action.ongoing else 0.5)):
            frames = slice(whole.start + part.start, whole.start + part.stop)
            if (action.ongoing or frames == whole) and _confirmed(name, frames, take, themes):
                start, end = (
                    round(f / FPS, 2) for f in (frames.start, frames.stop - 1)[::direction]
                )
                pads = (idle[: frames.start][::-1], idle[frames.stop :])[::direction]
                lead, trail = (0.0 if action.ongoing else _idle_s(pad) for pad in pads)
                sided = side * action.sided
                segments.add(Segment(take.key, start, end, name, sided, 1, body_part, lead, trail))
    single = sorted(segments, key=lambda s: (s.start_s, s.end_s, s.action, s.side, s.part))
    return single + list(_repeats(single))
