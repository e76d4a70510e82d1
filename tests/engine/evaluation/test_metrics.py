import numpy as np
import pytest
from pytest import approx
from scipy.linalg import sqrtm

from engine.evaluation import metrics
from engine.evaluation.metrics import Estimate


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("count", [5, 200])  # with 5 the covariance is singular
def test_fid_of_shifted_and_scaled_copies(count, rng):
    points = rng.standard_normal((count, 8))
    points -= points.mean(axis=0)
    assert metrics.fid(points, points) == approx(0, abs=1e-9)
    assert metrics.fid(points, points + 2) == approx(8 * 2**2)
    assert metrics.fid(points, 3 * points) == approx((3 - 1) ** 2 * np.trace(np.cov(points.T)))


def test_fid_of_covariances_that_do_not_commute(rng):
    first, second = (rng.standard_normal((n, 4)) @ rng.standard_normal((4, 4)) for n in (50, 70))
    a, b = np.cov(first.T), np.cov(second.T)
    apart = np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    assert metrics.fid(first, second) == approx(apart + np.trace(a + b - 2 * sqrtm(a @ b).real))


def test_r_precision_of_known_ranks(rng):
    texts = np.arange(32.0)[:, None]
    assert metrics.r_precision(texts, texts, rng).tolist() == [1, 1, 1]
    # All but the last are nearer to the next text than to their own.
    assert metrics.r_precision(texts + 0.6, texts, rng).tolist() == [1 / 32, 1, 1]
    assert metrics.r_precision(texts, 0 * texts, rng).tolist() == [0, 0, 0]


def test_r_precision_of_unrelated_pairs_is_chance(rng):
    found = metrics.r_precision(*rng.standard_normal((2, 16_010, 4)), rng)
    assert found == approx(np.array([1, 2, 3]) / 32, abs=0.007)


def test_distances_on_a_simplex(rng):
    corners = np.eye(6)
    assert metrics.diversity(corners, rng) == approx(2**0.5)
    assert metrics.multimodality(np.stack([corners, 3 * corners + 9]), rng) == approx(2 * 2**0.5)
    assert metrics.mm_distance(corners, -corners) == approx(2)


def test_slide_is_of_the_slower_toe_on_the_floor():
    toes = np.arange(9)[:, None, None] / 20 * np.array([[0.3, 0, 0.4], [0, 0, 0.1]])
    assert metrics.foot_slide(toes, 20) == approx(10)
    toes[:, 1, 1] = 0.2
    assert metrics.foot_slide(toes, 20) == approx(50)
    assert metrics.foot_slide(toes + 1, 20) == 0


def test_jerk_of_a_cubic():
    time = np.arange(9)[:, None, None] / 20
    assert metrics.jerk(time**3 * (0, 2, 0) + time**2, 20) == approx(12)


def test_interval():
    found = Estimate.of([1, 2, 3, 4, 5])
    assert (found.mean, found.interval) == approx((3, 2.7764 * 0.5**0.5), abs=1e-4)
    assert Estimate.of([2, 2]) == Estimate(2, None)
