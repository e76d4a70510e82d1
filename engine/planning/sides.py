"""Left and right in a step's wording."""

import re

_SIDE = re.compile(r"\b(left|right)(?=\b|wards?\b)", re.I)
OTHER_SIDE = re.compile(
    r"\b(other|opposite)(?= (side|way|direction|leg|foot|knee|arm|hand|fist|one)\b|$)", re.I
)
OPPOSITE = {"left": "right", "right": "left"}


def first_side(text: str) -> str | None:
    match = _SIDE.search(text)
    return match[0].lower() if match else None


def swap_sides(text: str) -> str:
    def swap(match: re.Match[str]) -> str:
        other = OPPOSITE[match[0].lower()]
        return other.capitalize() if match[0][0].isupper() else other

    return _SIDE.sub(swap, text)
