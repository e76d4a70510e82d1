"""Which captions to ask about, and the data set that their replies make."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from engine.errors import FineMotionError
from engine.humanml3d.texts import MIRROR, Line, Texts, mirrored, trimmed, write_lines
from engine.planning.chat import Reply
from engine.script import LONGEST_TEXT
from trainer.data.tagging import tokens
from trainer.expanding.replies import description
from trainer.expanding.statistics import unmarked


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Two runs in one folder would pay for the same captions."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise FineMotionError(f"another run is writing to {folder}") from error
    except OSError as error:
        raise FineMotionError(f"cannot write to {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def _original(coarse: Texts, motion: str) -> str:
    """The motion whose replies serve this one: itself, unless it mirrors another line by line."""
    twin = motion.removeprefix(MIRROR)

    def shape(name: str) -> list[bool]:
        return [bool(line.text) for line in trimmed(coarse[name])]

    return twin if twin in coarse and shape(twin) == shape(motion) else motion


def captions_to_ask(coarse: Texts, sample: int | None = None) -> list[str]:
    """Each wording once. A `sample` is the same for every design, and part of any larger one."""
    originals = (lines for motion, lines in coarse.items() if _original(coarse, motion) == motion)
    captions = list(dict.fromkeys(line.text for lines in originals for line in lines if line.text))
    if long := [caption for caption in captions if len(caption) > LONGEST_TEXT]:
        raise FineMotionError(f"the caption {long[0][:40]!r}... is over {LONGEST_TEXT} characters")
    if sample is not None:
        if sample < 1:
            raise FineMotionError(f"a sample must be 1 or more, not {sample}")
        random.Random(0).shuffle(captions)
    return captions[:sample]


@dataclass(frozen=True)
class Built:
    texts: Texts  # the motions whose captions have all been answered
    invalid: Counter[str]  # replies, by reason


def build(coarse: Texts, replies: Mapping[str, Reply], marked: bool) -> Built:
    built, valid = Built({}, Counter()), {}
    for caption, reply in replies.items():
        try:
            valid[caption] = description(reply, marked)
        except FineMotionError as error:
            built.invalid[str(error)] += 1
    for motion, lines in coarse.items():
        original = _original(coarse, motion)
        captions = [line.text for line in trimmed(coarse[original])]
        if not captions or not all(caption in replies for caption in captions if caption):
            continue
        fine = built.texts[motion] = []
        for line, caption in zip(lines, captions, strict=False):
            text = valid.get(caption, "")
            text = text if original == motion else mirrored(text)
            fine.append(replace(line, text=text, tokens=tokens(unmarked(text))) if text else Line())
    return built


def write_texts(texts: Texts, folder: Path) -> None:
    for motion, lines in texts.items():
        write_lines(folder / f"{motion}.txt", lines)
