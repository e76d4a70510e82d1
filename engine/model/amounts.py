"""Steering the sampler's estimate of the path, so that a step turns or travels as far as it should.

This is applied at every solver step, so the legs are generated to fit the corrected path.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.model import features

_TURN, _VELOCITY = features.COLUMNS["turn"], features.COLUMNS["velocity"]
_STRAIGHT_FOR = 45  # frames; a long walk is straightened piece by piece


@dataclass(frozen=True)
class Amount:
    frames: slice
    radians: float | None  # to the left; zero is straight on
    direction: tuple[float, float]  # leftward and forward
    metres: tuple[float, float] | None  # the least and the most to go in that direction


def _unit(columns: slice) -> float:
    """What these columns add up to over a radian or a metre."""
    return float(features.SCALES[columns.start] * features.FPS)


def _change(rates: Tensor, total: Tensor | float) -> Tensor:
    """What brings [frames] rates to `total`, put where they already point or in the middle."""
    arch = torch.linspace(0, torch.pi, len(rates) + 2, device=rates.device)[1:-1].sin()
    shape = (rates if total > 0 else -rates).clamp(min=0) + 0.5 * arch**2
    return shape * (total - rates.sum()) / shape.sum()


def steer(motion: Tensor, amounts: Sequence[Amount]) -> None:
    """Correct [frames, width] features in place."""
    for amount in amounts:
        turn, velocity = motion[amount.frames, _TURN.start], motion[amount.frames, _VELOCITY]
        if amount.radians:
            turn += _change(turn, amount.radians * _unit(_TURN))
        elif amount.radians == 0:
            for piece in turn.tensor_split(1 + len(turn) // _STRAIGHT_FOR):
                piece -= piece.mean()
        if amount.metres:
            direction = velocity.new_tensor(amount.direction)
            along, (least, most) = velocity @ direction, amount.metres
            total = along.sum().clamp(least * _unit(_VELOCITY), most * _unit(_VELOCITY))
            velocity += _change(along, total)[:, None] * direction
