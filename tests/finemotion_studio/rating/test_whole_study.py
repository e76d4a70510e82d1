"""Three scripted raters, from set-up to report. The expected figures use none of the product."""

import csv
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from statistics import fmean

import pytest

from tests.finemotion_studio.rating import raters
from tests.studies import METHODS, motion_study

RATERS, PROMPTS = range(3), range(4)


def interval(values, minus=(0,)):
    """The mean, and the ends of the middle 95% of every possible resample."""
    means = sorted(
        fmean(a) - fmean(b)
        for a in product(values, repeat=len(values))
        for b in product(minus, repeat=len(minus))
    )
    tail = len(means) // 40
    return [fmean(values) - fmean(minus), means[tail], means[-1 - tail]]


def sign_flip_p(differences):
    exact = [Fraction(each).limit_denominator(100) for each in differences]
    sums = [abs(sum(signed)) for signed in product(*((each, -each) for each in exact))]
    return fmean(total >= abs(sum(exact)) for total in sums)


def alpha(units, level):
    """From the definition, pair by pair."""
    pool = [value for unit in units for value in unit]

    def distance(a, b):
        if level == "ordinal":
            between = sum(min(a, b) <= value <= max(a, b) for value in pool)
            return (between - (pool.count(a) + pool.count(b)) / 2) ** 2
        return (a - b) ** 2 if level == "interval" else a != b

    within = fmean(distance(*pair) for unit in units for pair in permutations(unit, 2))
    return 1 - within / fmean(distance(*pair) for pair in permutations(pool, 2))


def expected_tables():
    """The numbers of each row, by the table's name."""
    tables, agreement = {}, []
    for question, name in enumerate(("text", "quality")):
        units = [
            [[raters.score(r, p, method, question) for r in RATERS] for p in PROMPTS]
            for method in range(2)
        ]
        means = [list(map(fmean, own)) for own in units]
        tables[name] = [
            [*interval(m), *interval(m[:2]), *interval(m[2:]), *interval(m[:2], m[2:]), 4, 12]
            for m in means
        ]
        differences = [a - b for a, b in zip(*means, strict=True)]
        tables[f"{name}_tests"] = [[4, *interval(differences), *[sign_flip_p(differences)] * 2]]
        agreement.append([8, alpha(units[0] + units[1], "interval")])

    votes = [[raters.first_method_share(r, p) for r in RATERS] for p in PROMPTS]
    rates, tally = list(map(fmean, votes)), Counter(vote for unit in votes for vote in unit)
    tables["win_rates"] = [[*interval(rates), 12], [*interval([1 - r for r in rates]), 12]]
    p = sign_flip_p([rate - 0.5 for rate in rates])
    tables["preference_pairs"] = [[tally[1], tally[0.5], tally[0], *interval(rates), p, p]]
    agreement.append([4, alpha(votes, "nominal")])

    audits = [[[raters.alignment(r, p, m) for r in RATERS] for p in PROMPTS] for m in range(2)]
    levels = [[[level for level, _ in unit] for unit in own] for own in audits]
    tables["alignment"] = [
        [sum(unit.count(level) for unit in own) for level in range(3)]
        + [end for level in range(3) for end in interval([u.count(level) / 3 for u in own])]
        for own in levels
    ]
    tables["alignment_errors"] = [
        [sum(bool(set(keys) & set(typed)) for unit in own for _, typed in unit) for own in audits]
        for keys in ("i", "m", "rbe", "b", "e", "dt", "t")
    ]
    agreement.append([8, alpha(levels[0] + levels[1], "ordinal")])
    return tables | {"agreement": agreement, "raters": [[20, 0, 0]] * 3}


def test_three_raters_one_of_them_killed(sit, command, tmp_path):
    master = motion_study(tmp_path / "all.fmstudy", ["score", "preference", "alignment"])
    copies = [tmp_path / f"{rater}.fmstudy" for rater in RATERS]
    for copy in copies:
        command("share", master, "-o", copy)

    program = [sys.executable, "-m", raters.__name__, copies[1], "1"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as child:
        said = child.stdout.readline()
        child.kill()
    assert said == "no editor\n"

    for rater, copy in enumerate(copies):
        panel, done = sit(copy, f"rater {rater}"), raters.HALF_WAY * (rater == 1)
        assert panel.page.count.text() == f"Item {done + 1} of 20"
        for _ in range(20 - done):
            raters.answer_one(panel, rater)
        assert panel.summary.isVisible() and "20 of 20" in panel.summary.text()
        panel.close()

    assert command("merge", master, *copies).count("20 of 20 answers were new") == 3
    assert command("merge", master, *copies).count(": 0 of 20") == 3
    assert METHODS[0] in command("results", master, "--out-dir", tmp_path / "out")
    for name, expected in expected_tables().items():
        with (tmp_path / "out" / f"{name}.csv").open(encoding="utf-8-sig") as file:
            _, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
        found = [[cell for cell in row if isinstance(cell, float)] for row in rows]
        assert found == [pytest.approx(row, abs=1e-6) for row in expected], name
