"""The metrics, as plain functions. Embeddings are [samples, width]."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import stdtrit

from engine.evaluation.config import DIVERSITY_PAIRS, GROUP, MULTIMODALITY_PAIRS

_ON_FLOOR = 0.05  # metres


@dataclass(frozen=True)
class Estimate:
    mean: float
    interval: float | None  # half the width of the 95% interval; None if nothing varied

    @classmethod
    def of(cls, values: Sequence[float]) -> Estimate:
        """By Student's t."""
        if np.ptp(values) == 0:
            return cls(float(values[0]), None)
        error = np.std(values, ddof=1) / np.sqrt(len(values))
        return cls(float(np.mean(values)), float(stdtrit(len(values) - 1, 0.975) * error))


def fid(first: np.ndarray, second: np.ndarray) -> float:
    """The Fréchet distance between Gaussians fitted to two sets."""

    def factor(points: np.ndarray) -> np.ndarray:
        """R, where the covariance is R.T @ R."""
        return np.linalg.qr(points - points.mean(axis=0), mode="r") / np.sqrt(len(points) - 1)

    first, second = first.astype(float), second.astype(float)
    a, b = factor(first), factor(second)
    # The trace of the root of the covariances' product. This way holds when they are singular.
    shared = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    apart = np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    return max(0.0, float(apart + np.square(a).sum() + np.square(b).sum() - 2 * shared))


def r_precision(motions: np.ndarray, texts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[3]: the share of motions whose own text is among the nearest 1, 2 and 3 of its group.

    Groups are shuffled, and what is left over is not ranked. A tie counts against.
    """
    groups = rng.permutation(len(motions))[: len(motions) // GROUP * GROUP].reshape(-1, GROUP)
    distances = np.stack([cdist(motions[group], texts[group]) for group in groups])
    ranks = (distances <= distances.diagonal(axis1=1, axis2=2)[..., None]).sum(axis=-1)
    return np.array([(ranks <= top).mean() for top in (1, 2, 3)])


def mm_distance(motions: np.ndarray, texts: np.ndarray) -> float:
    """The mean distance from a motion to its own text."""
    return float(np.linalg.norm(motions - texts, axis=1).mean())


def diversity(motions: np.ndarray, rng: np.random.Generator, pairs: int = DIVERSITY_PAIRS) -> float:
    """The mean distance within random pairs. No motion is paired with itself."""
    first = rng.integers(len(motions), size=pairs)
    second = (first + rng.integers(1, len(motions), size=pairs)) % len(motions)
    apart = motions[first] - motions[second]
    return float(np.linalg.norm(apart, axis=1).mean())


def multimodality(takes: np.ndarray, rng: np.random.Generator) -> float:
    """The diversity among the motions of one text, from [texts, takes, width]."""
    return float(np.mean([diversity(each, rng, MULTIMODALITY_PAIRS) for each in takes]))


def foot_slide(toes: np.ndarray, fps: float) -> float:
    """Mean cm/s over the floor of the slower toe that is on it, from [frames, 2, 3] metres."""
    speeds = np.linalg.norm(np.diff(toes[..., [0, 2]], axis=0), axis=-1) * fps
    down = np.maximum(toes[1:], toes[:-1])[..., 1] < _ON_FLOOR
    support = np.where(down, speeds, np.inf).min(axis=1)[down.any(axis=1)]
    return 100 * float(support.mean()) if len(support) else 0.0


def jerk(joints: np.ndarray, fps: float) -> float:
    """Mean m/s³ over all of [frames, joints, 3], which has four frames or more."""
    return float(np.linalg.norm(np.diff(joints, 3, axis=0), axis=-1).mean() * fps**3)
