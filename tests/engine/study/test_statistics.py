import numpy as np
import pytest

from engine.study.statistics import Estimate, alpha, estimate, holm, paired_p

# Four observers and twelve units, from Krippendorff's "Computing Krippendorff's Alpha-Reliability".
OBSERVERS = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_alpha_matches_the_published_example(level, published):
    units = [[float(v) for v in unit if v != "."] for unit in zip(*OBSERVERS, strict=True)]
    assert alpha(units, level) == pytest.approx(published, abs=5e-4)


def test_alpha_is_undefined_with_one_rater_or_no_variation():
    assert alpha([[1], [2]], "interval") is None
    assert alpha([[3, 3], [3, 3], [1]], "interval") is None


def test_an_interval_is_near_the_normal_one_and_repeatable():
    values = np.random.default_rng(1).normal(3, 1, 200)
    found, half = estimate(values), 1.96 * values.std() / np.sqrt(200)
    assert found == pytest.approx(values.mean() + np.array([0, -half, half]), abs=0.01)
    assert found == estimate(values)


def test_too_few_prompts_give_no_interval_and_no_test():
    assert estimate([]) is estimate([1, 2], []) is paired_p([1.0]) is None
    assert estimate([4], [1, 2]) == Estimate(2.5)


def test_paired_p_counts_equal_sums_in_spite_of_rounding():
    assert paired_p([0.5] * 6) == 2 / 64
    assert paired_p([0.0] * 4) == 1
    # Of 16 ways, 6 sum to at least 0.3; three of those exactly.
    assert paired_p([0.1, 0.2, -0.3, 0.3]) == pytest.approx(2 * 6 / 16)


def test_holm():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])
