"""Steering the sampler's estimate of the path, so that a step turns or travels as far as it says.

This is applied at every solver step, so the legs are generated to fit the corrected path.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.model import features

_TURN, _VELOCITY = features.COLUMNS["turn"], features.COLUMNS["velocity"]


@dataclass(frozen=True)
class Amount:
    frames: slice
    radians: float  # to the left; 0 leaves it free
    metres: float | None


def _total(rates: Tensor, columns: slice) -> Tensor:
    return rates.sum() / float(features.SCALES[columns.start] * features.FPS)


def steer(motion: Tensor, amounts: Sequence[Amount]) -> None:
    """Correct [frames, width] features in place."""
    for amount in amounts:
        turn, velocity = motion[amount.frames, _TURN], motion[amount.frames, _VELOCITY]
        if amount.radians and len(turn):
            # The change goes where the model already turns, or else into the middle of the step.
            arch = torch.linspace(0, torch.pi, len(turn) + 2, device=turn.device)[1:-1, None].sin()
            shape = (turn if amount.radians > 0 else -turn).clamp(min=0) + 0.5 * arch**2
            turn += shape * (amount.radians - _total(turn, _TURN)) / _total(shape, _TURN)
        if amount.metres and len(velocity):
            covered = _total(velocity.norm(dim=1), _VELOCITY).clamp(min=1e-3)
            velocity *= (amount.metres / covered).clamp(0.3, 3)
