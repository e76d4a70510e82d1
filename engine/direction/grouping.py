"""Find the runs of small steps that spell out one action, as in "lift leg, extend it, lower it".

It is the likeliest path through (action, phase) states, given the reader's odds for each step.
"""

from collections.abc import Sequence

import numpy as np

from engine.model.language import Reading

# Weights by phase: whole, opening, middle, closing.
_BEGINS = np.log([1, 1, 0.3, 0.03])
_ENDS = np.log([1, 0.1, 0.4, 1])
# From each phase to the next within one action. Two whole jumps are always two jumps.
_FOLLOWS = np.log(
    1e-30 + np.array([[0, 0, 0.03, 0.2], [0.1, 0.3, 1, 0.7], [0, 0, 0.7, 1], [0, 0, 0, 0.2]])
)
# Each step's odds allow for how rare its action is, and a run should pay for that only once.
_SHARED = 2.5


def group(readings: Sequence[Reading], favour: np.ndarray) -> list[tuple[range, int]]:
    """Each run of places, with its action. `favour` [actions] is added to a run's log odds."""
    # best[action, phase] is for the steps so far, with the last run still open.
    best = np.full(readings[0].phases.shape, -np.inf)
    closed, trail = 0.0, []
    for reading in readings:
        going_on = best[:, :, None] + _FOLLOWS + _SHARED
        beginning = closed + favour[:, None] + _BEGINS
        came_from = np.where(going_on.max(axis=1) > beginning, going_on.argmax(axis=1), -1)
        best = np.maximum(going_on.max(axis=1), beginning)
        best += np.log(reading.actions[:, None] * reading.phases + 1e-30)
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
