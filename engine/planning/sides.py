"""Left and right in a step's wording."""

import re

_SIDE = re.compile(r"\b(left|right)(?=\b|wards?\b)", re.I)
_SWAPPED = re.compile(r"\b(left|right|(?:counter-?|anti-?)?clockwise)(?=\b|wards?\b|most\b)", re.I)
_LIMB = re.compile(r"\b(left|right) (?:leg|foot|knee|arm|hand|fist)\b", re.I)
OTHER_SIDE = re.compile(
    r"\b(other|opposite)(?= (side|way|direction|leg|foot|knee|arm|hand|fist|one)\b|$)", re.I
)
OPPOSITE = {"left": "right", "right": "left"}


def first_side(text: str) -> str | None:
    match = _SIDE.search(text)
    return match[0].lower() if match else None


def only_side(text: str) -> str:
    """The side of the limbs that `text` names, unless it names none or both."""
    named = {side.lower() for side in _LIMB.findall(text)}
    return named.pop() if len(named) == 1 else ""


def swap_sides(text: str) -> str:
    def swap(match: re.Match[str]) -> str:
        other = (OPPOSITE | {"clockwise": "counterclockwise"}).get(match[0].lower(), "clockwise")
        return other.capitalize() if match[0][0].isupper() else other

    return _SWAPPED.sub(swap, text)
