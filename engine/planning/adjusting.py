"""Small changes to a step, asked for in words: its side, speed, size, count or length."""

import re
from dataclasses import replace

from engine.planning import manner
from engine.planning.amounts import take_seconds, take_times
from engine.planning.sides import OTHER_SIDE, first_side, swap_sides
from engine.script import Step

_ADVERBS = {
    "slowly": "slow(?:er|ly)?",
    "quickly": "fast(?:er)?|quick(?:er|ly)?",
    "slightly": "small(?:er)?|slight(?:er|ly)?|subtler?|shallower",
    "deeply": "bigger|deep(?:er|ly)?|larger",
    "high": "higher",
}
_RELATIVE = re.compile(
    r"\b(?:less|another|extra|not|more (?:times?|sec\w*)|(?:times?|s|seconds?) more)\b", re.I
)
_IDLE_WORDS = (
    r"make|do|use|it|this|that|the|a|him|her|them|and|but|with|on|to|please|more|much|bit|little|"
    r"instead|switch|swap|sides?|way|direction|leg|foot|knee|arm|hand|fist|one|last|go"
)


def _ending(text: str, words: str) -> str:
    """`words` go at the end of the first sentence, which names the action."""
    first, dot, rest = text.strip().rstrip(".").partition(". ")
    return f"{first} {words}{dot}{rest}."


def adjusted(step: Step, instruction: str) -> Step | None:
    """None if the instruction asks for anything else."""
    if _RELATIVE.search(instruction):
        return None
    seconds, rest = take_seconds(instruction)
    rest, *at_once = re.split(r"\b(?=while )", rest.lower().rstrip(".!"), maxsplit=1)
    times, rest = take_times(rest)
    name, text = step.name, step.text

    wanted, now = first_side(rest), first_side(text)
    if wanted and not now:
        limb = re.search(rf"{wanted} (?:leg|foot|knee|arm|hand|fist)", rest)
        text = _ending(text, f"with the {limb[0]}" if limb else f"to the {wanted}")
    elif now and (
        wanted not in (None, now) or OTHER_SIDE.search(rest) or re.search("mirror|sides", rest)
    ):
        name, text = swap_sides(name), swap_sides(text)
    for adverb, words in _ADVERBS.items():
        if re.search(rf"\b(?:{words})\b", rest):
            text = _ending(manner.without(text, tempo=manner.tempo_in(adverb) != 1), adverb)
    if times:
        text = _ending(take_times(text)[1], f"{times} times")
    for words in at_once:
        text = _ending(text, words)

    known = "|".join([_IDLE_WORDS, "left|right|other|opposite|mirror", *_ADVERBS.values()])
    if re.search(r"\w", re.sub(rf"\b(?:{known})\b", "", rest)):
        return None
    changed = replace(
        step, name=name, text=text, seconds=step.seconds if seconds is None else seconds
    )
    return changed if changed != step else None
