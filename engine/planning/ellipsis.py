"""Fragments that borrow the verb before them: "kicks with the left leg, then the right"."""

import re
from dataclasses import replace

from engine.planning import words
from engine.planning.amounts import COUNT, TIMES, take_seconds, take_times
from engine.planning.clause import Clause
from engine.planning.sides import OPPOSITE, OTHER_SIDE, first_side, swap_sides

_WAY = "|".join(sorted(words.DIRECTIONS - {"forth"}))
_PART = "|".join(sorted(words.BODY))
_LEAD = r"(?:(?:to|towards?|with|on|using) )?(?:(?:the|his|her|their|its|my|your) )?"
_BARE_SIDE = re.compile(rf"{_LEAD}(left|right|other|opposite)(?: (one|side|way|{_PART}))?", re.I)
_DIRECTION = re.compile(rf"(?<!\w){_LEAD}(?:{_WAY})\b(?! (?:{_PART})\b)(?: side\b)?", re.I)
_SAME = re.compile(
    r"(?:does|do|did) (?:the same(?: thing)?|it|that)(?: again)? (?=with|on|to)", re.I
)
_COUNTED = re.compile(rf"(?:{COUNT}|another)(?: more)? (?=(?:to|with|on|{_WAY})\b)", re.I)
# With these, "left and right" is one movement to and fro.
_TO_AND_FRO = re.compile(
    r"\b(sway|swing|swung|rock|twist|wav|shak|wobbl|shift|bounc|bob|pac|wip|sweep|swivel|rotat"
    r"|wiggl|zigzag|stagger|stumbl|flap|scrub|rub|mov\w+ (his|her|their|the))",
    re.I,
)


def is_fragment(text: str) -> bool:
    """Whether `text` could say how or where the action before it is done once more."""
    plain = words.plain_words(text)
    opener = words.DIRECTIONS | words.PREPOSITIONS | words.DETERMINERS | {"again", "other"}
    return bool(
        plain[0] in opener
        or words.is_adverb(plain[0])
        or TIMES.match(text)
        or _COUNTED.match(text)
        or _SAME.match(text)
    )


def is_same_again(text: str) -> bool:
    """Whether the verb only points back: "does the same with the right leg"."""
    return bool(_SAME.match(text))


def is_contrast(before: Clause, text: str) -> bool:
    """Whether `text`, after a mere "and" or comma, is a second go: "steps left and right"."""
    said = f"{before.word} {before.rest}"
    if TIMES.match(text) and TIMES.search(said):
        return True
    bare = _bare(text)
    if _COUNTED.match(bare) or re.match(r"again\b", bare):
        return True
    if _TO_AND_FRO.search(said) or re.search(words.OVERLAP, said):
        return False
    was, side = first_side(said), _BARE_SIDE.fullmatch(bare)
    if was and side:
        # "raises the left and right arms" is one action.
        plural = (side[2] or "").lower().endswith(("s", "feet"))
        shared = (
            side[2] and said.lower().endswith(was) and before.verb.base not in words.ACTION_NOUNS
        )
        return side[1].lower() != was and not plural and not shared
    ways = [re.search(r"\b(forward|back)", part, re.I) for part in (said, bare)]
    return bool(
        ways[0]
        and ways[1]
        and ways[0][0].lower() != ways[1][0].lower()
        and re.fullmatch(r"(forward|backward)s?", bare, re.I)
    )


def with_side(before: Clause, text: str) -> Clause:
    """In "one leg, then the other", the first leg is made the left, so that they differ."""
    if first_side(before.rest) or not OTHER_SIDE.search(text):
        return before
    rest = re.sub(rf"\b(?:one|an?) (?=(?:side|{_PART})\b)", "the left ", before.rest, count=1)
    return replace(before, rest=rest)


def carry(before: Clause, text: str) -> Clause:
    """The clause that the fragment `text` stands for."""
    text, before = _SAME.sub("", text), replace(before, describes=False)
    rest = _bare(before.rest) if TIMES.search(text) else take_seconds(before.rest)[1]
    rest = re.sub(r" ?\b(again|first)\b", "", rest)
    bare = re.sub(r"^again\b ?| again$", "", _bare(text))
    extra = " ".join(match[0].strip(", ") for match in TIMES.finditer(text))
    if seconds := take_seconds(text)[0]:
        extra += f" for {seconds:g} seconds"
    if counted := _COUNTED.match(bare):
        rest, changed = re.subn(rf"\b(?:{COUNT}|an?) ", counted[0], rest, count=1)
        bare = bare[counted.end() :] if changed else bare
    was, side = first_side(rest), _BARE_SIDE.fullmatch(bare)
    part = re.search(rf"\b(?:{_PART})\b", bare)
    if not bare:
        pass
    elif side and was and (not part or part[0] in rest or rest.endswith(was)):
        rest = rest if side[1].lower() == was else swap_sides(rest)
    else:
        if was:
            bare = OTHER_SIDE.sub(OPPOSITE[was], bare)
        return _reworded(before, rest, bare, extra)
    return replace(before, rest=f"{rest} {extra}".strip())


def _reworded(before: Clause, rest: str, bare: str, extra: str) -> Clause:
    opener = bare.split()[0].lower()
    if opener == "back" or opener in ("up", "down"):
        undone = {"sit": "stand", "squat": "stand", "crouch": "stand", "kneel": "stand"}
        undone |= {"lie": "get", "lay": "get", "bend": "straighten"}
        if re.match(r"(back )?up\b", bare) and before.verb.base in undone:
            verb = words.Verb(undone[before.verb.base], "third")
            return replace(before, verb=verb, rest=f"{bare} {extra}".strip())
        if re.match(r"(back )?down\b", bare) and before.verb.base in ("raise", "lift"):
            before = replace(before, verb=words.Verb("lower", "third"))
    limb = re.match(rf"(?:[\w-]+ ){{0,2}}(?:{_PART})\b", rest)
    if limb and opener not in words.DETERMINERS and limb[0].split()[0] not in words.PREPOSITIONS:
        rest = f"{limb[0]} {bare}"
    elif _DIRECTION.match(bare) and (old := _DIRECTION.search(rest)):
        rest = rest[: old.start()] + bare
    elif words.is_adverb(opener):
        kept = [word for word in rest.split() if not words.is_adverb(word)]
        before, rest = replace(before, adverbs=""), " ".join([*kept, bare])
    else:
        rest = bare
    return replace(before, rest=f"{rest} {extra}".strip())


def _bare(text: str) -> str:
    return take_times(take_seconds(text)[1])[1]
