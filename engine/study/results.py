"""A study's answers as tables. The prompt is the unit: its ratings are averaged first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from engine.errors import FineMotionError
from engine.json_fields import check_keys
from engine.study import questions as asked
from engine.study.design import GROUPS, Answer, clean_name
from engine.study.questions import FAULTS, KINDS, Question
from engine.study.sitting import is_swapped
from engine.study.statistics import Estimate, alpha, estimate, holm, paired_p
from engine.study.store import Study

Cell = str | int | float | Estimate | None
_INTERVALS = "Brackets hold 95% bootstrap intervals over prompts."
_TESTS = "p is from a two-sided permutation test over prompts; Holm's allows for all of the rows."


@dataclass(frozen=True)
class Plot:
    """Estimates in some of a table's columns, against the names in its first."""

    columns: tuple[int, ...]
    low: float
    high: float


@dataclass(frozen=True)
class Table:
    name: str  # safe as a file name
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    plot: Plot | None = None


class _Rating(NamedTuple):
    item: int
    prompt: int
    methods: tuple[int, ...]
    value: float
    answer: Answer


def _by_prompt(values: Sequence[tuple[int, float]]) -> dict[int, float]:
    grouped = defaultdict(list)
    for prompt, value in sorted(values):
        grouped[prompt].append(value)
    return {prompt: fmean(each) for prompt, each in grouped.items()}


def _with_holm(rows: Sequence[Sequence[Cell]], ps: Sequence[float | None]) -> list[list[Cell]]:
    return [[*row, p, adjusted] for row, p, adjusted in zip(rows, ps, holm(ps), strict=True)]


class Results:
    """It reads the study once, so the tables can be worked out on any thread."""

    def __init__(self, study: Study, without: Sequence[str] = ()) -> None:
        """`without` names raters whose answers are left out."""
        if not study.methods:
            raise FineMotionError(
                f"{study.path} is a rater's copy; merge it into the organiser's file for results"
            )
        self.design, self._methods = study.design, study.methods
        self._names = [method.name for method in study.methods]
        answers, self._raters = sorted(study.answers().items()), study.raters()
        ids = {name.casefold(): rater for rater, name in self._raters.items()}
        unwanted = sorted({clean_name(name, "a rater's").casefold() for name in without})
        check_keys(unwanted, list(ids), "rater")
        self.left_out = [self._raters.pop(ids[name]) for name in unwanted]
        self._answers = {key: saved.answer for key, saved in answers if key[0] in self._raters}
        self._ratings: dict[str, list[_Rating]] = defaultdict(list)
        for (_, place), answer in self._answers.items():
            if self.design.is_complete(item := self.design.items[place], answer):
                samples = [self.design.samples[n] for n in item.samples]
                methods = tuple(sample.method for sample in samples)
                for key, value in answer.values.items():
                    rating = _Rating(place, samples[0].prompt, methods, value, answer)
                    self._ratings[key].append(rating)

    def tables(self) -> list[Table]:
        makers = {
            "score": self._scores,
            "preference": self._preferences,
            "alignment": self._alignment,
            "levels": self._levels,
        }
        found = [table for kind in self.design.kinds for table in makers[kind]()]
        methods = [(method.name, method.source) for method in self._methods]
        sources = Table("methods", "Methods", "", ("method", "source"), methods)
        return [*found, self._agreement(), self._progress(), self._comments(), sources]

    def _of(self, question: Question, *methods: int) -> list[_Rating]:
        return [rating for rating in self._ratings[question.key] if rating.methods == methods]

    def _means(self, question: Question, *methods: int) -> dict[int, float]:
        return _by_prompt([(each.prompt, each.value) for each in self._of(question, *methods)])

    def _scores(self) -> Iterator[Table]:
        for question in KINDS["score"].questions:
            rows = []
            for method, name in enumerate(self._names):
                means = self._means(question, method)
                basic, composite = (
                    [mean for n, mean in means.items() if self.design.prompts[n].group == group]
                    for group in GROUPS
                )
                figures = map(estimate, (means.values(), basic, composite))
                counts = len(means), len(self._of(question, method))
                rows.append([name, *figures, estimate(basic, composite), *counts])
            note = f"From 1 to 5; higher is better. The drop is basic less composite. {_INTERVALS}"
            columns = ("method", "all", *GROUPS, "drop", "prompts", "ratings")
            yield Table(question.key, question.title, note, columns, rows, Plot((1, 2, 3), 1, 5))
            yield from self._tests(question)

    def _tests(self, question: Question) -> Iterator[Table]:
        means = {name: self._means(question, n) for n, name in enumerate(self._names)}
        rows, ps = [], []
        for (first, a), (second, b) in combinations(means.items(), 2):
            if differences := [a[prompt] - b[prompt] for prompt in a if prompt in b]:
                rows.append((first, second, len(differences), estimate(differences)))
                ps.append(paired_p(differences))
        if rows:
            yield Table(
                f"{question.key}_tests",
                f"{question.title}: paired tests",
                f"The first method less the second, on the prompts rated for both. {_TESTS}",
                ("first", "second", "prompts", "difference", "p", "Holm p"),
                _with_holm(rows, ps),
            )

    def _preferences(self) -> Iterator[Table]:
        # By opponent first: two folders meet once, where two models meet once for each seed.
        shares: list[list[tuple[int, float]]] = [[] for _ in self._names]
        for a, b in combinations(range(len(self._names)), 2):
            for prompt, share in self._means(asked.PREFERENCE, a, b).items():
                shares[a].append((prompt, share))
                shares[b].append((prompt, 1 - share))
        met = Counter(m for rating in self._ratings[asked.PREFERENCE.key] for m in rating.methods)
        overall = [
            (name, estimate(_by_prompt(shares[method]).values()), met[method])
            for method, name in enumerate(self._names)
        ]
        note = f"Against all other methods. A tie is half a win. {_INTERVALS}"
        columns = ("method", "win rate", "ratings")
        yield Table("win_rates", "Win rates", note, columns, overall, Plot((1,), 0, 1))
        rows, ps = [], []
        for (a, first), (b, second) in combinations(enumerate(self._names), 2):
            votes = Counter(rating.value for rating in self._of(asked.PREFERENCE, a, b))
            means = self._means(asked.PREFERENCE, a, b).values()
            rows.append((first, second, votes[1], votes[0.5], votes[0], estimate(means)))
            ps.append(paired_p([mean - 0.5 for mean in means]))
        yield Table(
            "preference_pairs",
            "Head to head",
            f"For the first method, against a win rate of one half. {_TESTS}",
            ("first", "second", "wins", "ties", "losses", "win rate", "p", "Holm p"),
            _with_holm(rows, ps),
        )

    def _alignment(self) -> Iterator[Table]:
        ratings = [self._of(asked.ALIGNMENT, method) for method in range(len(self._names))]
        rows: list[list[Cell]] = []
        choices = asked.ALIGNMENT.choices
        for name, own in zip(self._names, ratings, strict=True):
            hits = [[(each.prompt, float(each.value == v)) for each in own] for v in choices]
            counts = [sum(each.value == value for each in own) for value in choices]
            rows.append([name, *counts, *(estimate(_by_prompt(hit).values()) for hit in hits)])
        labels = [label.lower() for label in choices.values()]
        columns = ("method", *labels, *(f"share {label}" for label in labels))
        note = f"Counts are of ratings, by all raters. {_INTERVALS}"
        yield Table("alignment", "Alignment", note, columns, rows, Plot((4, 5, 6), 0, 1))
        tallies = [Counter(f for each in own for f in each.answer.faults) for own in ratings]
        faults: list[list[Cell]] = [
            [FAULTS[f.parent or key].title, f.title * bool(f.parent), *(t[key] for t in tallies)]
            for key, f in FAULTS.items()
        ]
        note = "A rating may have several errors. A sub-error is counted in its error too."
        heads = ("error", "sub-error", *self._names)
        yield Table("alignment_errors", "Errors in partial alignment", note, heads, faults)

    def _levels(self) -> Iterator[Table]:
        both = KINDS["levels"].questions
        rows = [
            [name, *(estimate(self._means(question, method).values()) for question in both)]
            for method, name in enumerate(self._names)
        ]
        columns = ("design", *(question.title.lower() for question in both))
        note = f"From 1 to 3; lower is better. {_INTERVALS}"
        yield Table("levels", "Prompt levels", note, columns, rows, Plot((1, 2), 1, 3))
        for question in both:
            yield from self._tests(question)

    def _agreement(self) -> Table:
        rows = []
        for question in (each for kind in self.design.kinds for each in KINDS[kind].questions):
            units = defaultdict(list)
            for rating in self._ratings[question.key]:
                units[rating.item].append(rating.value)
            shared = sum(len(unit) > 1 for unit in units.values())
            agreement = alpha(units.values(), question.level)
            rows.append((question.title, question.level, shared, agreement))
        note = "Krippendorff's alpha: 1 is full agreement, and 0 is what chance would give."
        columns = ("question", "scale", "items with two raters or more", "alpha")
        return Table("agreement", "Agreement between raters", note, columns, rows)

    def _state(self, item: int, answer: Answer) -> str:
        if self.design.is_complete(self.design.items[item], answer):
            return "finished"
        return "skipped" if answer.skipped else "unfinished"

    def _progress(self) -> Table:
        states = Counter((who, self._state(n, a)) for (who, n), a in self._answers.items())
        rows = []
        for rater, name in sorted(self._raters.items(), key=lambda each: each[1].casefold()):
            finished, skipped = states[rater, "finished"], states[rater, "skipped"]
            rows.append((name, finished, skipped, len(self.design.items) - finished - skipped))
        note = "Only finished items count in the figures."
        note += f" Left out: {', '.join(self.left_out)}." * bool(self.left_out)
        return Table("raters", "Raters", note, ("rater", "finished", "skipped", "to do"), rows)

    def _comments(self) -> Table:
        every, columns = self.answers(), ("rater", "shown", "description", "comment")
        places = [every.columns.index(column) for column in columns]
        rows = [[row[place] for place in places] for row in every.rows if row[places[-1]]]
        return Table(
            "comments",
            "Comments",
            "Pairs are given as that rater saw them, from left to right.",
            columns,
            rows,
        )

    def answers(self) -> Table:
        """Every answer, for an analysis of one's own."""
        keys = [each.key for kind in self.design.kinds for each in KINDS[kind].questions]
        rows = []
        for (rater, place), answer in self._answers.items():
            item = self.design.items[place]
            prompt, samples = self.design.prompt_of(item), self.design.samples
            first, *second = (self._names[samples[n].method] for n in item.samples)
            seed = next(
                (samples[n].seed for n in item.samples if samples[n].seed is not None), None
            )
            row: list[Cell] = [self._raters[rater], place, item.kind, self._state(place, answer)]
            row += [prompt.name, prompt.group, prompt.description, first, "".join(second), seed]
            row.append(" | ".join([first, *second][:: -1 if is_swapped(rater, place) else 1]))
            row += [*map(answer.values.get, keys), " ".join(sorted(answer.faults)), answer.comment]
            rows.append(row)
        columns = ["rater", "item", "kind", "state", "prompt", "group", "description", "method"]
        columns += [
            "against",
            "seed",
            "shown",
            *(f"{key} rating" for key in keys),
            "errors",
            "comment",
        ]
        return Table("answers", "Answers", "", columns, rows)
