"""How much of a text is in English, going by a list of its words."""

import re
import unicodedata
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from engine.planning import words

# Any sentence may have these, since the built-in planner supplies a subject.
_NO_EVIDENCE = words.PRONOUNS | words.PEOPLE | words.DETERMINERS
_ENDINGS = ("", "s", "es", "ed", "ing")


@cache
def _lexicon() -> frozenset[str]:
    """TextBlob's words, but for names and foreign ones. Importing it would be slow."""
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    return frozenset(re.findall(r"(?m)^([a-z]+) (?!FW)", path.read_text(encoding="utf-8")))


def _is_known(word: str) -> bool:
    if words.is_familiar(word) or any(word.removesuffix(end) in _lexicon() for end in _ENDINGS):
        return True
    cuts = range(4, min(len(word) - 3, 16))  # "crossword"
    return any(word[:n] in _lexicon() and word[n:] in _lexicon() for n in cuts)


def is_foreign(text: str) -> bool:
    return english_share(text) <= 0.5


def english_share(text: str) -> float:
    """The share of its letters that are in English words. A text with no letters has none."""
    found = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", text).lower())
    telling = [word for word in found if word not in _NO_EVIDENCE] or found
    return sum(map(len, filter(_is_known, telling))) / max(sum(map(len, telling)), 1)
