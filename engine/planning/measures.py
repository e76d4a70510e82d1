"""Angles and distances as steps state them."""

import re

from engine.planning.amounts import WHOLE, number

_NUMBER = rf"(\d{{1,6}}(?:[.,]\d{{1,2}})?|{WHOLE})"
_DEGREES = re.compile(rf"(?<![\w.,]){_NUMBER}[ -]?(?:deg(?:rees?)?\b|\u00b0)", re.I)
_CIRCLES = {"quarter": 90.0, "half": 180.0, "semi": 180.0}
_CIRCLE = re.compile(r"\b(?:(quarter|half|semi)[ -]?(?:of )?(?:a )?)?circle\b", re.I)
_METRES = {"m": 1.0, "c": 0.01, "f": 0.3048, "y": 0.9144}
# "on two feet" is no distance.
_DISTANCE = re.compile(
    rf"(?<![\w.,])(?!two feet){_NUMBER}[ -]?(met(?:er|re)s?|m|cm|feet|ft|yards?)\b(?! apart)", re.I
)
_MOST_DEGREES = 1080


def degrees_in(text: str) -> float | None:
    """The first angle that `text` gives, or that its "circle" or "half circle" implies."""
    # "one hundred and eighty" would be read as eighty.
    if (angle := _DEGREES.search(text)) and "hundred" not in text.lower():
        return min(number(angle[1]), _MOST_DEGREES)
    circle = _CIRCLE.search(text)
    return _CIRCLES.get((circle[1] or "").lower(), 360.0) if circle else None


def metres_in(text: str) -> float | None:
    distance = _DISTANCE.search(text)
    return number(distance[1]) * _METRES[distance[2][0].lower()] if distance else None
