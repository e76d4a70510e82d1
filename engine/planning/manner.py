"""How fast and how large a step says its action is, and whether it keeps a pose."""

import re
from functools import lru_cache

_CLAUSE_BREAK = re.compile(
    r"[.;:,]\s|\b(?:while|whilst|as (?=he|she|they|the)|and|then|with|keeping|meanwhile)\b", re.I
)
_VERY = r"(?:very|really|extremely|super)"
_TEMPOS = {
    rf"in slow[- ]?mo(?:tion)?|{_VERY} slow(?:ly)?": 0.5,
    r"slow(?:ly)?(?! down)|leisurely|unhurried(?:ly)?|lazily|languidly": 0.72,
    rf"{_VERY} (?:fast|quickly)|frantically|furiously": 1.5,
    r"quick(?:ly)?|fast|rapid(?:ly)?|swift(?:ly)?|hurried(?:ly)?|hastily|speedily": 1.3,
}
_SIZES = {
    r"slight(?:ly)?|a (?:little|bit|touch)|barely|shallow|small|tiny|subtl[ey]|half[- ]?way": 0.55,
    r"deep(?:ly)?|high|big|huge|large|as (?:far|low) as|all the way": 1.25,
}
_KEEPS = re.compile(
    r"\b(?:(?:keep|hold|maintain|stay|remain)(?:s|ing)?|kept|held) (?:in )?"
    r"(?:th(?:is|at|e same|e) (?:\w+ )?(?:pos(?:e|ition|ture)|stance)|(?:them )?there|down|low)\b"
    r"|\b(?:from|in) th(?:is|at) (?:\w+ )?pos(?:e|ition)|\b(?:at the same time|meanwhile|simultan)",
    re.I,
)


def clauses(text: str) -> list[str]:
    return [part.strip() for part in _CLAUSE_BREAK.split(text) if part.strip(" .")] or [text]


def _first(table: dict[str, float], text: str) -> float:
    return next(
        (v for words, v in table.items() if re.search(rf"\b(?:{words})\b", text, re.I)), 1.0
    )


@lru_cache(4096)
def tempo_in(text: str) -> float:
    """Times the usual speed."""
    return _first(_TEMPOS, text)


@lru_cache(4096)
def size_in(text: str) -> float:
    """Times the usual depth or reach."""
    return _first(_SIZES, text)


def without(text: str, tempo: bool) -> str:
    """`text` without its adverbs of speed, or else of size. "A small ball" stays as it is."""
    words = "|".join(_TEMPOS if tempo else _SIZES)
    return re.sub(
        rf" ?\b(?:{words})\b(?:(?<=ly)|(?=[.,]|$| (?:with|to|while)\b))", "", text, flags=re.I
    )


def keeps_pose(text: str) -> bool:
    return bool(_KEEPS.search(text))


def is_plain(text: str) -> bool:
    """Whether it insists that there is nothing special about the action."""
    return bool(re.search(r"\b(?:normal|ordinar|plain|regular)(?:l?y|ily)?\b", text, re.I))
