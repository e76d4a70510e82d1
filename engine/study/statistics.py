"""Intervals, paired tests and agreement. Resampling is seeded, so a report can be made again."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from engine.study.questions import Level

RESAMPLES = 9999
_BATCH = 1000


class Estimate(NamedTuple):
    """With its 95% interval, which is None if there are too few prompts for one."""

    value: float
    low: float | None = None
    high: float | None = None


def _contrast(first: np.ndarray, *second: np.ndarray, axis: int = -1) -> np.ndarray:
    return first.mean(axis) - sum(each.mean(axis) for each in second)


def estimate(values: Iterable[float], minus: Iterable[float] | None = None) -> Estimate | None:
    """The mean, less that of an independent group, with a percentile bootstrap interval."""
    groups = [np.array(list(each), float) for each in (values, minus) if each is not None]
    if (fewest := min(map(len, groups))) == 0:
        return None
    value = float(_contrast(*groups))
    if fewest == 1:
        return Estimate(value)
    interval = stats.bootstrap(
        groups, _contrast, n_resamples=RESAMPLES, batch=_BATCH, method="percentile", rng=0
    ).confidence_interval
    return Estimate(value, float(interval.low), float(interval.high))


def paired_p(differences: Sequence[float]) -> float | None:
    """Two-sided, by flipping signs: in every way for up to 13 pairs, and at random for more."""
    if len(differences) < 2:
        return None
    return float(
        stats.permutation_test(
            # Whole numbers, so that rounding cannot part two sums that are equal.
            [np.round(np.array(differences) * 720720 * 16)],
            np.sum,
            permutation_type="samples",
            n_resamples=RESAMPLES,
            batch=_BATCH,
            rng=0,
        ).pvalue
    )


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """The p values, adjusted for being tested together."""
    ranked = sorted((p, place) for place, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = min(1.0, max(highest, p * (len(ranked) - rank)))
    return adjusted


def alpha(units: Iterable[Sequence[float]], level: Level) -> float | None:
    """Krippendorff's alpha, from the values that each unit was given.

    None if no unit was rated twice, or if all such values are the same.
    """
    pairable = [unit for unit in units if len(unit) > 1]
    values = sorted({value for unit in pairable for value in unit})
    if len(values) < 2:
        return None
    counts = np.array([[unit.count(value) for value in values] for unit in pairable], float)
    totals = counts.sum(axis=0)
    places = np.cumsum(totals) - totals / 2 if level == "ordinal" else np.array(values)
    distance = np.subtract.outer(places, places) ** 2
    if level == "nominal":
        distance = np.sign(distance)
    observed = (counts / (counts.sum(axis=1, keepdims=True) - 1)).T @ counts
    expected = np.outer(totals, totals) / (totals.sum() - 1)
    return float(1 - (observed * distance).sum() / (expected * distance).sum())
