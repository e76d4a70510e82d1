"""Find the runs of small steps that spell out one action, as in "lift leg, extend it, lower it".

It is the likeliest path through (action, phase) states, given the reader's odds for each step.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.model.language import Reading

# Weights by phase: whole, opening, middle, closing.
_BEGINS = np.log([1, 1, 0.3, 0.03])
_ENDS = np.log([1, 0.1, 0.4, 1])
_SURELY = 0.85
# From each phase to the next within one action.
_FOLLOWS = np.log(
    1e-30 + np.array([[0, 0, 0.03, 0.2], [0.1, 0.3, 1, 0.7], [0, 0, 0.7, 1], [0, 0, 0, 0.2]])
)


@dataclass(frozen=True)
class Leaning:
    """How readily steps are read by their company. A clear step outweighs all of it."""

    shared: float  # log odds for going on: a run pays for its action's rarity only once
    described: float  # log odds against an action that the description leaves out
    softness: float  # divides the log odds of phases, of which the reader is too sure
    vague: float  # odds that a step which the reader is unsure of is a part of any action


PLAIN = Leaning(shared=2.5, described=1.2, softness=1.0, vague=0.0)
DETAILED = Leaning(shared=3.0, described=2.0, softness=3.0, vague=0.005)


def _whole(reading: Reading) -> int | None:
    """The action that a step is surely all of. Two whole jumps are always two jumps."""
    action = int(reading.actions.argmax())
    return action if reading.phases[action, 0] > _SURELY else None


def _side(reading: Reading) -> int:
    """1 if it is surely of the left, -1 of the right, and otherwise 0."""
    left, right = reading.sides[:2] > _SURELY
    return int(left) - int(right)


def _log_odds(reading: Reading, leaning: Leaning) -> np.ndarray:
    """[actions, phases]"""
    phases = reading.phases ** (1 / leaning.softness)
    odds = reading.actions[:, None] * phases / phases.sum(axis=1, keepdims=True)
    odds[:, 1:] += leaning.vague * max(0, 1 - reading.actions[1:].max())
    return np.log(odds + 1e-30)


def group(
    readings: Sequence[Reading], expected: np.ndarray, sided: np.ndarray, leaning: Leaning
) -> list[tuple[range, int]]:
    """Each run of places, with its action.

    `expected` [actions] flags those described, and `sided` those that stay on one side.
    """
    # best[action, phase] is for the steps so far, with the last run still open.
    best = np.full(readings[0].phases.shape, -np.inf)
    closed, trail = 0.0, []
    for before, reading in zip([None, *readings], readings, strict=False):
        again = before and _whole(reading) is not None and _whole(reading) == _whole(before)
        going_on = best[:, :, None] + _FOLLOWS + (-np.inf if again else leaning.shared)
        if before and _side(before) * _side(reading) < 0:
            going_on[sided & (np.minimum(before.actions, reading.actions) > 0.2)] = -np.inf
        beginning = closed - leaning.described * ~expected[:, None] + _BEGINS
        came_from = np.where(going_on.max(axis=1) > beginning, going_on.argmax(axis=1), -1)
        best = np.maximum(going_on.max(axis=1), beginning)
        best += _log_odds(reading, leaning)
        closed = (best + _ENDS).max()
        trail.append((came_from, np.unravel_index((best + _ENDS).argmax(), best.shape)))

    runs, place = [], len(readings)
    while place:
        stop, (action, phase) = place, trail[place - 1][1]
        while phase >= 0:
            place -= 1
            phase = trail[place][0][action, phase]
        runs.append((range(place, stop), int(action)))
    return runs[::-1]
