"""Step marks, as in `<step 1: bow>He bends forward.</step 1: bow>`, and list markers."""

import re
from itertools import chain, pairwise

from engine.errors import FineMotionError
from engine.planning.amounts import take_seconds
from engine.script import MOST_STEPS, Step

_MARK = re.compile(r"<\s{0,3}(/?)\s{0,3}step[\s_]{0,3}(\d{0,9})([^<>]{0,200})>", re.I)
LIST_MARKER = re.compile(
    r"\s*(?:step ?\d+ ?[.):\u2013-]|\(?\d+ ?(?:[):]|\.(?!\d)|[\u2013-] |\t)"
    r"|[-*+] |[\u2022\u2013\u2014\u00b7\u25e6\u25aa])\s*",
    re.I,
)
_CALL = re.compile(r"[\w.]+\(.*\)[;.]?")


def has_marks(text: str) -> bool:
    return bool(_MARK.search(text))


def parse_marks(text: str) -> tuple[str, list[Step]]:
    """The text before the first mark, and the marked steps.

    Closing marks may be left out. Pseudo-code is dropped: it starts where the numbering starts
    again, or where a step holds nothing but a call such as `bow(...)`.
    """
    steps: list[Step] = []
    first_number = None
    for mark, following in pairwise(chain(_MARK.finditer(text), [None])):
        if not mark or mark[1]:
            continue
        body = text[mark.end() : following.start() if following else None].strip()
        if not (following and following[1]):
            body = re.split(r"\n\s*\n|\n\W{0,80}pseudo", body, flags=re.I)[0]
        body = " ".join(body.split()).strip("*` ")
        if _CALL.fullmatch(body):
            break
        if mark[2] and mark[2] == first_number:
            break
        if len(steps) == MOST_STEPS:
            raise FineMotionError(f"more steps than the limit of {MOST_STEPS}")
        first_number = first_number or mark[2]
        try:
            steps.append(timed_step(" ".join(mark[3].split()).strip(" :.-"), body))
        except FineMotionError as error:
            raise FineMotionError(f"step {len(steps) + 1}: {error}") from error
    return " ".join(_MARK.split(text, maxsplit=1)[0].split()), steps


def timed_step(name: str, text: str) -> Step:
    """A step whose length is the time at the end of its text: "... for 3 seconds" or "(3 s)"."""
    untimed = Step(name, text)
    seconds, rest = take_seconds(text)
    if seconds is None or not text.startswith(rest.rstrip(".")):
        return untimed
    return Step(name, rest or text, seconds)
