"""The figures of the paper's Table 1, for any set of texts."""

import re
from collections import Counter
from collections.abc import Mapping

from engine.humanml3d.texts import Texts
from trainer.data.tagging import tokens

_TAGS = {"verbs": "VERB", "nouns": "NOUN", "adpositions": "ADP", "pronouns": "PRON"}
_MARK = re.compile(r"< ?/? ?step[^<>]{0,200}>", re.I)


def unmarked(text: str) -> str:
    return _MARK.sub(" ", text)


def statistics(texts: Texts) -> dict[str, float]:
    """Words are a line's own tagged tokens. A line that has none is tagged here, less its marks."""
    lines = [line for motion in texts.values() for line in motion if line.text]
    counted = Counter(
        token for line in lines for token in (line.tokens or tokens(unmarked(line.text))).split()
    )
    tags: Counter[str] = Counter()
    for token, count in counted.items():
        tags[token.rpartition("/")[2]] += count
    return {
        "motions": sum(any(line.text for line in motion) for motion in texts.values()),
        "descriptions": len(lines),
        "vocabulary": len({token.rpartition("/")[0].lower() for token in counted}),
        "mean words": round(counted.total() / max(len(lines), 1), 1),
        **{title: tags[tag] for title, tag in _TAGS.items()},
    }


def table(sets: Mapping[str, Texts]) -> str:
    figures = {name: statistics(texts) for name, texts in sets.items()}
    rows = [["", *next(iter(figures.values()))]]
    rows += [[name, *(f"{value:,}" for value in row.values())] for name, row in figures.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows)
