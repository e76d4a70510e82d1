"""What of a reply goes into the data set. Planners forgive broken marks; a data set does not."""

import re

from engine.errors import FineMotionError
from engine.humanml3d.texts import steps_of, words
from engine.planning.chat import Reply
from engine.script import LONGEST_TEXT
from trainer.expanding.prompts import marked_line

_LONGEST_REPLY = 10 * LONGEST_TEXT
_MARK = re.compile(r"< ?(/?) ?step ?(\d{1,4}) ?:?([^<>]{0,200})>", re.I)
_CODE = re.compile(r"[`* ]*[\w.]+\(.*\)[;.`* ]*")
_DECLINED = re.compile(r"(i'm sorry|i am sorry|sorry|i apologi[sz]e|as an ai|i can ?not|i can't)\b")


def _steps(text: str) -> list[tuple[str, str]]:
    """Up to the pseudo-code, which begins where the numbering starts again or a step is a call."""
    marks = list(_MARK.finditer(text))
    steps: list[tuple[str, str]] = []
    for opening, closing in zip(marks[::2], [*marks[1::2], None], strict=False):
        body = text[opening.end() : closing.start() if closing else None].strip()
        if not opening[1] and ((steps and int(opening[2]) == 1) or _CODE.fullmatch(body)):
            break
        if opening[1] or not closing or not closing[1] or closing[2] != opening[2]:
            raise FineMotionError("step marks that do not pair up")
        if int(opening[2]) != len(steps) + 1:
            raise FineMotionError("steps out of order")
        if not words(body):
            raise FineMotionError("an empty step")
        steps.append((opening[3].strip(), body))
    if not steps:
        raise FineMotionError("no step marks")
    return steps


def description(reply: Reply, marked: bool) -> str:
    """One line, with no reasoning, pseudo-code or chatter. Raises with the reason if invalid."""
    text = " ".join(reply.answer.split())
    if len(text) > _LONGEST_REPLY:
        raise FineMotionError("too long")
    if reply.refusal or _DECLINED.match(text.lower().replace("\u2019", "'")):
        raise FineMotionError("refused")
    # A cut in the pseudo-code has cost nothing that is kept.
    restarted = [int(mark[2]) for mark in _MARK.finditer(text) if not mark[1]].count(1) > 1
    if reply.cut_off and not (marked and restarted):
        raise FineMotionError("cut off")
    if marked:
        text = marked_line(_steps(text))
    else:
        text = re.split(r"\bDescription\*{0,2}:\*{0,2}", text)[-1].strip()
    if not words(text):
        raise FineMotionError("empty")
    try:
        steps_of(text)
    except FineMotionError as error:
        raise FineMotionError("a step past the limits") from error
    return text
