"""Steering the sampler's estimate, so that a step turns, travels and moves as much as it should.

This is applied at every solver step, so the rest of the body is generated to fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.model import features

_TURN, _VELOCITY = features.COLUMNS["turn"], features.COLUMNS["velocity"]
_STRAIGHT_FOR = 45  # frames; a long walk is straightened piece by piece
_MOST_GROWTH = 1.35
_SETTLES_IN = 12  # frames
_LIVELINESS = 0.25  # of the movement that is left in a body that keeps still


@dataclass(frozen=True, eq=False)
class Amount:
    frames: slice
    radians: float | None = None  # to the left; zero is straight on
    direction: tuple[float, float] = (0.0, 1.0)  # leftward and forward
    metres: tuple[float, float] | None = None  # the least and the most to go in that direction
    depth: tuple[float, float] | None = None  # the least and the most to get from the first pose
    columns: np.ndarray | None = None  # the part of the pose that `depth` is for
    still: bool = False


def _unit(columns: slice) -> float:
    """What these columns add up to over a radian or a metre."""
    return float(features.SCALES[columns.start] * features.FPS)


def _change(rates: np.ndarray, total: float) -> np.ndarray:
    """What brings [frames] rates to `total`, put where they already point or in the middle."""
    arch = np.sin(np.arange(1, len(rates) + 1) * (np.pi / (len(rates) + 1)))
    shape = np.maximum(rates if total > 0 else -rates, 0) + 0.5 * arch**2
    return shape * (total - rates.sum()) / shape.sum()


def _steer_path(motion: np.ndarray, amount: Amount) -> None:
    turn, velocity = motion[:, _TURN.start], motion[:, _VELOCITY]
    if amount.radians:
        turn += _change(turn, amount.radians * _unit(_TURN))
    elif amount.radians == 0:
        for piece in np.array_split(turn, 1 + len(turn) // _STRAIGHT_FOR):
            piece -= piece.mean()
    if amount.metres:
        direction = np.array(amount.direction)
        along, (least, most) = velocity @ direction, amount.metres
        total = min(max(along.sum(), least * _unit(_VELOCITY)), most * _unit(_VELOCITY))
        velocity += _change(along, total)[:, None] * direction


def _steer_pose(motion: np.ndarray, amount: Amount) -> None:
    if amount.depth:
        away = (motion - motion[0]) * amount.columns
        reached = np.linalg.norm(away, axis=1).max() + 1e-6
        motion += away * (min(np.clip(reached, *amount.depth) / reached, _MOST_GROWTH) - 1)
    if amount.still and len(motion) > 3:
        settled = min(_SETTLES_IN, len(motion) * 2 // 5)
        rest = motion[settled:].mean(axis=0) * ~features.RATES
        share = np.minimum(np.arange(len(motion)) / settled, 1) ** 2
        motion += (rest - motion) * ((1 - _LIVELINESS) * share[:, None])


def steer(motion: np.ndarray, amounts: Sequence[Amount], last: bool) -> None:
    """Correct [frames, width] features in place.

    Poses are left alone at the `last` solver step, which smooths them into their neighbours.
    """
    for amount in amounts:
        _steer_path(motion[amount.frames], amount)
        if not last:
            _steer_pose(motion[amount.frames], amount)
