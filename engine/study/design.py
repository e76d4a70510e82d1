"""What a study is made of, and what a rater says of it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from engine.errors import FineMotionError
from engine.study.questions import ALIGNMENT, CODE, FAULTS, KINDS, PARTIAL, Question

GROUPS = ("basic", "composite")
MOST_ITEMS = 50_000
LONGEST_NAME = 60  # characters, of a method or a rater
LONGEST_COMMENT = 2000


@dataclass(frozen=True)
class Prompt:
    """The words that raters see, which are the same for every method."""

    name: str
    group: str  # one of GROUPS, or empty
    description: str
    steps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Method:
    name: str
    source: str  # where its samples came from, for the report


@dataclass(frozen=True)
class Sample:
    """One method's motion for a prompt or, in a prompt study, its reply."""

    prompt: int
    method: int
    seed: int | None = None  # None if it stands for every seed
    reply: str = ""
    has_code: bool = False


@dataclass(frozen=True)
class Item:
    """One screen of the panel."""

    kind: str
    samples: tuple[int, ...]  # two for a preference, the earlier method first


@dataclass(frozen=True)
class Answer:
    values: dict[str, float] = field(default_factory=dict)  # by the question's key
    faults: frozenset[str] = frozenset()
    comment: str = ""
    skipped: bool = False


@dataclass(frozen=True)
class Design:
    """All of a study but its motions, its answers and the names of its methods."""

    title: str
    instructions: str
    prompts: tuple[Prompt, ...]
    samples: tuple[Sample, ...]
    items: tuple[Item, ...]

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(item.kind for item in self.items))

    def prompt_of(self, item: Item) -> Prompt:
        return self.prompts[self.samples[item.samples[0]].prompt]

    def questions(self, item: Item) -> list[Question]:
        has_code = self.samples[item.samples[0]].has_code
        return [each for each in KINDS[item.kind].questions if each is not CODE or has_code]

    def is_complete(self, item: Item, answer: Answer) -> bool:
        if answer.values.get(ALIGNMENT.key) == PARTIAL and not answer.faults:
            return False
        return all(question.key in answer.values for question in self.questions(item))

    def allows(self, item: Item, answer: Answer) -> bool:
        choices = {question.key: question.choices for question in self.questions(item)}
        return (
            all(value in choices.get(key, ()) for key, value in answer.values.items())
            and answer.faults <= FAULTS.keys()
            and (not answer.faults or answer.values.get(ALIGNMENT.key) == PARTIAL)
        )


def clean_name(name: str, whose: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    seen = name.replace("\u200c", "").replace("\u200d", "")  # some scripts spell with joiners
    if not seen.strip() or len(name) > LONGEST_NAME or not seen.isprintable():
        raise FineMotionError(f"{whose} name needs 1 to {LONGEST_NAME} printable characters")
    return name


def check_size(count: int) -> None:
    if count > MOST_ITEMS:
        raise FineMotionError(f"the study would have more than the limit of {MOST_ITEMS} items")


def items_for(kinds: Sequence[str], samples: Sequence[Sample]) -> tuple[Item, ...]:
    items = []
    for kind in kinds:
        shown = _pairs(samples) if kind == "preference" else zip(range(len(samples)))
        for places in shown:
            items.append(Item(kind, places))
            check_size(len(items))
    return tuple(items)


def _pairs(samples: Sequence[Sample]) -> Iterator[tuple[int, ...]]:
    """Every two methods meet on each prompt, once for each seed."""
    by_prompt = defaultdict(list)
    for place, sample in enumerate(samples):
        by_prompt[sample.prompt].append((place, sample))
    for entries in by_prompt.values():
        for (first, a), (second, b) in combinations(entries, 2):
            if a.method != b.method and (a.seed == b.seed or None in (a.seed, b.seed)):
                yield (first, second) if a.method < b.method else (second, first)
