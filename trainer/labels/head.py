"""Detectors for what the head does, whatever the rest of the body is doing."""

from collections.abc import Iterator

import numpy as np

from trainer.labels.body import Body, runs
from trainer.labels.segment import Found


def looking(body: Body) -> Iterator[Found]:
    """From looking ahead to looking another way, and a short stay."""
    ahead = np.flatnonzero(np.hypot(body.gaze_left, body.gaze_up) < 11)
    for action, angle, across, least in (
        ("look_side", body.gaze_left, body.gaze_up, 42),
        ("look_up", body.gaze_up, body.gaze_left, 34),
        ("look_down", -body.gaze_up, body.gaze_left, 34),
    ):
        for held in runs((angle > least) & (np.abs(across) < 15), body.frames(0.5)):
            before = ahead[ahead < held.start]
            if len(before) and held.start - before[-1] < body.frames(0.9):
                top = held.start + int(angle[held][: body.frames(1)].argmax())
                frames = body.widen(slice(int(before[-1]), top + 1), 0.2, 0)
                if body.upright[frames].all() and body.speed[frames].max() < 0.4:
                    yield Found(action, frames, "arms")


DETECTORS = (looking,)
