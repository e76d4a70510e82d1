"""What the sampler is asked for, to perform a stretch of a timeline."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from engine.direction.timeline import Cue, Timeline
from engine.model import features
from engine.model.amounts import Amount
from engine.model.sampler import Known, Request
from engine.model.vocabulary import Label, Vocabulary
from engine.motion.clip import DEFAULT_FPS

_SLOWEST, _FASTEST = 0.6, 2.5  # times an action's usual speed


def _toward(label: Label) -> int:
    return -1 if (label.body_side if label.arms else label.side) == "right" else 1


def direction_of(cue: Cue) -> tuple[float, float]:
    """The way that it travels: leftward and forward."""
    sideways, ahead = cue.act.habit.direction
    return _toward(cue.act.label) * sideways, ahead


def _amount(cue: Cue, frames: slice, pace: float) -> Amount:
    """`pace` scales a distance that its text states."""
    act, habit, label = cue.act, cue.act.habit, cue.act.label
    radians = _toward(label) * math.radians(act.degrees) if act.degrees else None
    if habit.ongoing and habit.speed and not habit.degrees:
        radians = 0.0
    least = habit.metres * min(1, act.size)
    if habit.ongoing:  # performers dawdled, and a model that copies that seems to be stuck
        least = _SLOWEST * habit.speed * (frames.stop - frames.start) / features.FPS
    metres = (least, math.inf) if least else None
    if act.metres:
        possible = _FASTEST * max(1, habit.speed) * (cue.end_s - cue.start_s)
        metres = (min(pace * act.metres, possible),) * 2
    depth = act.size * habit.depth
    return Amount(
        frames,
        radians,
        direction_of(cue),
        metres,
        depth=None if act.size == 1 else (0, depth) if act.size < 1 else (depth, math.inf),
        columns=features.overlaid_columns(label.side, habit.head)
        if label.arms and label.body in ("", "hold")
        else features.POSE,
        still=cue.is_still,
    )


def request(
    timeline: Timeline,
    first: int,
    known: Known,
    description: Tensor,
    vocabulary: Vocabulary,
    paces: Mapping[Cue, float],
    loop: bool,
) -> Request:
    """For as many of the model's frames as `known` has, from the clip's frame `first` on."""
    frames = len(known.parts)
    seconds = np.array([(cue.start_s, cue.end_s) for cue in timeline.cues])
    times = np.interp(seconds * DEFAULT_FPS, np.arange(len(timeline.clock)), timeline.clock)
    times -= timeline.clock[first]
    times[-1, 1] = frames if loop else max(times[-1, 1], frames)
    shown = np.flatnonzero((times[:, 1] > 0) & (times[:, 0] < frames))
    cues, amounts = [timeline.cues[place] for place in shown], []
    for cue, when in zip(cues, times[shown].round().astype(int), strict=True):
        if 0 <= when[0] < when[1] <= frames and not known.parts[slice(*when), 0].all():
            amounts.append(_amount(cue, slice(*when), paces.get(cue, 1.0)))
    return Request(
        means=torch.stack([cue.act.mean for cue in cues]),
        labels=torch.tensor([vocabulary.numbers(cue.act.label) for cue in cues]),
        source_fps=torch.tensor([vocabulary.source_fps(cue.act.label) for cue in cues]),
        times=torch.from_numpy(times[shown]).float(),
        description=description,
        known=known,
        amounts=amounts,
        loop=loop,
    )
