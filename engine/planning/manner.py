"""How fast and how large a step says its action is, and whether it keeps a pose."""

import re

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
    r"\b(?:keep(?:s|ing)?|kept|hold(?:s|ing)?|held|maintain(?:s|ing)?|stay(?:s|ing)?|remain(?:s|ing)?)"
    r" (?:in )?(?:th(?:is|at|e same|e) (?:\w+ )?(?:pos(?:e|ition|ture)|stance)|them there|there|down|low)\b"
    r"|\b(?:from|in) th(?:is|at) (?:\w+ )?pos(?:e|ition)|\bat the same time|\bmeanwhile|\bsimultaneous",
    re.I,
)


def clauses(text: str) -> list[str]:
    return [part.strip() for part in _CLAUSE_BREAK.split(text) if part.strip(" .")] or [text]


def _first(table: dict[str, float], text: str) -> float:
    return next(
        (v for words, v in table.items() if re.search(rf"\b(?:{words})\b", text, re.I)), 1.0
    )


def tempo_in(text: str) -> float:
    """Times the usual speed."""
    return _first(_TEMPOS, text)


def size_in(text: str) -> float:
    """Times the usual depth or reach."""
    return _first(_SIZES, text)


def keeps_pose(text: str) -> bool:
    return bool(_KEEPS.search(text))
