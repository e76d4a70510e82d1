"""Steps that stand for earlier ones, such as "He repeats steps 2-4"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.errors import FineMotionError
from engine.planning.amounts import COUNT, WHOLE, lowered, number, take_seconds, take_times
from engine.planning.sides import OTHER_SIDE, first_side, swap_sides
from engine.script import MOST_STEPS, Step, check_length

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_PLACE = rf"#?{WHOLE}\b(?! ?(?:more |times?\b|x\b|reps?\b|sec|min|s\b|\.\d))"
_TO = r"(?: ?[-\u2010-\u2015~] ?| (?:to|through(?: to)?|thru|until) )"
_RANGE = rf"({_PLACE})(?:{_TO}(?:step ?)?({_PLACE}))?"
_PLACES = rf"(?P<places>{_RANGE}(?:(?:,? and |, ?| ?& ?)(?:steps? ?)?{_RANGE})*)"
_REPEAT = r"\b(?:repeat(?:s|ed|ing)?|redo(?:es)?)\b"
_DO = r"\b(?:do(?:es|ing)?|did|perform(?:s|ing)?)\b"
# "does the moves to a song" is no repeat.
_DO_AGAIN = rf"{_DO}(?=.*\b(?:again|same|previous|last|more|twice|times|other|opposite)\b)"
_MOVE = r"(?:step|action|motion|move|movement)"
_BY_NUMBER = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:{_REPEAT}|{_DO}|\bsame as)[:(]? ?(?:the )?(?:same )?"
        rf"(?:(?:{_MOVE}|sequence)s? (?:of|in|from|as in) |from )?steps? ?{_PLACES}",
        rf"{_REPEAT} (?:from )?{_PLACES}(?= ?(?:$|[.,;]|again|once|twice|for |{COUNT} times))",
        rf"^steps? ?{_PLACES}(?= (?:again|(?:is|are) repeated)|\.?$)",
        rf"{_REPEAT} the (?P<ordinal>{'|'.join(_ORDINALS)}) {_MOVE}\b",
        rf"{_REPEAT} the (?P<end>first|last|previous) (?P<span>{WHOLE}) {_MOVE}s\b",
    )
]
_WHO = r"(?:(?:the|a|an) (?:[\w-]+ ){1,3}?|(?:he|she|they|someone|person) )?"
_LINK = r"(?:(?:and|then|now|next|finally|again),? ){0,3}"
_EVERYTHING = (
    r"everything|(?:it|this|that) all|all(?: of)?(?: it| this| that| the above)?"
    r"|(?:all (?:of )?)?(?:the |these |those |this )?(?:same |previous |above |whole |entire )?"
    r"(?:steps|sequence|routine|cycle|whole thing)"
)
_PREVIOUS = (
    rf"(?:the|this|that|these) (?:same |previous |last |preceding )?(?:{_MOVE}|process|exercise)s?"
    rf"|(?:previous|last) {_MOVE}|the same(?: thing)?|it|this|that|so"
)
# With no number, the repeat has to open the step. Later on, "this" means the step's own action.
_BY_POSITION = re.compile(
    rf"{_LINK}{_WHO}{_LINK}(?:(?:{_REPEAT}|{_DO_AGAIN}) (?:(?P<all>{_EVERYTHING})|{_PREVIOUS})"
    rf"|{_REPEAT}|^(?:same )?again|^once more)"
    rf"(?= ?(?:$|[.,;!]|(?:again|once|twice|thrice|for|with|on|to|using|and|x\d+|{COUNT} (?:more )?"
    r"(?:times?|x))\b))",
    re.I,
)
_THEN = re.compile(r"(?:,? (?:and )?then|, and finally),? (?=\w)", re.I)


def expand(steps: Sequence[Step]) -> list[list[Step]]:
    """For each step, the plain steps it stands for: itself, unless it is a repeat.

    Repeated steps keep their seconds and their ids, so an id can occur more than once.
    """
    expanded: list[list[Step]] = []
    room = MOST_STEPS
    for place, step in enumerate(steps, 1):
        try:
            plain = _resolve(step, expanded, len(steps), room)
        except FineMotionError as error:
            raise FineMotionError(f"step {place} {error}") from error
        expanded.append(plain)
        room -= len(plain)
    # A repeat with seconds of its own is fitted to them.
    check_length(
        sum(
            step.seconds or sum(part.seconds or 0 for part in plain)
            for step, plain in zip(steps, expanded, strict=True)
        )
    )
    return expanded


def _resolve(step: Step, earlier: list[list[Step]], total: int, room: int) -> list[Step]:
    text = " ".join(step.text.split())
    match = next(filter(None, (pattern.search(text) for pattern in _BY_NUMBER)), None)
    match = match or _BY_POSITION.match(text)
    if not match:
        _check_room(1, room)
        return [step]
    body: list[Step] = []
    for place in _places(match, len(earlier), total):
        body += earlier[place - 1]
        _check_room(len(body), room)
    manner, *after = _THEN.split(text[match.end() :], maxsplit=1)
    if _changes_side(manner, body):
        body = [replace(s, name=swap_sides(s.name), text=swap_sides(s.text)) for s in body]
    times = take_times(take_seconds(manner)[1])[0]
    if times == 0:
        raise FineMotionError("repeats zero times")
    # Whatever else the step says, before the repeat or after it, is still performed.
    before = re.fullmatch(
        rf"(.*\w)(?:[.,;]| and| then| before){{1,3}} {_LINK}{_WHO}{_LINK}",
        text[: match.start()],
        re.I,
    )
    acts_first = before and not re.fullmatch(_LINK + _WHO, before[1] + " ", re.I)
    opening = [replace(step, text=before[1] + ".", seconds=None)] if before and acts_first else []
    closing = [replace(step, text=words, seconds=None) for words in after]
    _check_room(len(opening) + len(body) * (times or 1) + len(closing), room)
    return opening + body * (times or 1) + closing


def _places(match: re.Match[str], done: int, total: int) -> list[int]:
    """The one-based places that a repeat names, when `done` steps come before it."""
    found = match.groupdict()
    if found.get("places"):
        spans = [
            (int(number(first)), int(number(last or first)))
            for first, last in re.findall(_RANGE, found["places"], re.I)
        ]
    elif not done:
        raise FineMotionError("is a repeat, but no step comes before it")
    elif found.get("ordinal"):
        place = _ORDINALS.index(lowered(found["ordinal"])) + 1
        spans = [(place, place)]
    elif found.get("span"):
        span = int(number(found["span"]))
        if not 1 <= span <= done:
            raise FineMotionError(f"repeats {span} steps, but has {done} before it")
        spans = [(1, span) if lowered(found["end"]) == "first" else (done - span + 1, done)]
    else:
        spans = [(1 if found["all"] else done, done)]
    for first, last in spans:
        for place in (first, last):
            if not 1 <= place <= total:
                raise FineMotionError(f"repeats step {place}, which does not exist")
            if place == done + 1:
                raise FineMotionError("repeats itself")
            if place > done:
                raise FineMotionError(f"repeats step {place}, which comes after it")
        if first > last:
            raise FineMotionError(f"repeats steps {first}-{last}; put the lower number first")
    return [place for first, last in spans for place in range(first, last + 1)]


def _changes_side(manner: str, body: list[Step]) -> bool:
    named = first_side(manner)
    was = first_side(" ".join(step.text for step in body))
    return bool(OTHER_SIDE.search(manner) or (named and was and named != was))


def _check_room(count: int, room: int) -> None:
    if count > room:
        raise FineMotionError(f"takes the script past the limit of {MOST_STEPS} steps")
