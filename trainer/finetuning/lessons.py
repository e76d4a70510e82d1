"""The new actions of a folder: each with its takes, on our skeleton, and its captions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path

import numpy as np
from tqdm import tqdm

from engine import formats
from engine.cleanup.hinges import smoothly_resampled
from engine.errors import FineMotionError, located
from engine.motion import editing
from engine.motion.clip import DEFAULT_FPS, Clip
from trainer.data.conform import conform
from trainer.data.takes import faults
from trainer.finetuning.captions import Caption, noting, read_captions
from trainer.finetuning.wording import gist, once, planned

SHORTEST_S = 0.5
LONGEST_ONE_OFF_S = 6.0  # unless its caption says that it is one
MOST_ACTIONS = 200
_OVERRUN_S = 0.1  # a time that was rounded may pass the end of its file by this much
_CYCLE = re.compile(r"(?<![a-z])(loop|cycle|idle)", re.I)


@dataclass
class Lesson:
    name: str
    ongoing: bool  # any stretch shows it; otherwise it is done once, from start to end
    clips: list[Clip] = field(default_factory=list)  # at 30 fps
    captions: list[Caption] = field(default_factory=list)


@dataclass
class Folder:
    lessons: list[Lesson] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each is something that was left out
    warnings: list[str] = field(default_factory=list)  # about what was kept


def _read(path: Path) -> Clip:
    clip = formats.load(path)
    if clip.seconds < SHORTEST_S:
        raise FineMotionError(f"{path} lasts {clip.seconds:.2f} s; the least is {SHORTEST_S} s")
    return conform(smoothly_resampled(clip, DEFAULT_FPS))


def _frames(caption: Caption, clip: Clip) -> tuple[int, int]:
    """The first and last that it speaks of."""
    start, end = caption.start_s, clip.seconds if caption.end_s is None else caption.end_s
    if max(start, end) > clip.seconds + _OVERRUN_S:
        raise FineMotionError(
            f"{max(start, end):g} s is past the end of {caption.bvh.name}, "
            f"which lasts {clip.seconds:.2f} s; times are seconds, not frames"
        )
    if round(end - start, 6) < SHORTEST_S:
        raise FineMotionError(f"the end must be {SHORTEST_S} s or more after the start")
    return round(start * clip.fps), min(round(end * clip.fps), len(clip) - 1)


def _stretches(captions: list[Caption], found: Folder) -> Iterator[tuple[Clip, list[Caption]]]:
    """Each captioned stretch of one file, with all that is said of it."""
    clip, said = _read(captions[0].bvh), defaultdict(list)
    for caption in captions:
        with noting(found.problems), located(caption.place):
            planned(caption.text)  # it has to be one that can be asked for
            said[_frames(caption, clip)].append(caption)
    faulty = faults(clip)
    for (first, last), same in said.items():
        for fault, flags in faulty.items():
            if len(frames := first + np.flatnonzero(flags[first : last + 1])):
                found.warnings.append(
                    f"{same[0].place}: {fault} in {len(frames)} frames from "
                    f"{frames[0] / clip.fps:.1f} s on; they are learnt as they are"
                )
        yield editing.cut(clip, first, last), same


def _is_ongoing(clip: Clip, captions: list[Caption]) -> bool:
    if stated := [each.ongoing for each in captions if each.ongoing is not None]:
        return stated[0]
    cyclic = any(_CYCLE.search(f"{each.bvh.stem} {each.text}") for each in captions)
    return cyclic or clip.seconds / once(captions[0].text)[1] > LONGEST_ONE_OFF_S


def _name(caption: str, taken: Collection[str]) -> str:
    stem = "_".join(re.findall(r"\w+", gist(caption))[:6])
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


def _beats(clip: Clip, caption: Caption) -> list[Clip]:
    """Asked to kick twice, the model does a kick two times, so a kick is what it has to learn."""
    times = once(caption.text)[1]
    if times > 1 and clip.seconds / times < SHORTEST_S:
        raise FineMotionError(f"{caption.place}: each of {times} times is under {SHORTEST_S} s")
    edges = np.linspace(0, len(clip) - 1, times + 1).round().astype(int)
    return [editing.cut(clip, first, last) for first, last in pairwise(edges)]


def read_folder(folder: Path, known: Collection[str]) -> Folder:
    """Stretches whose first captions say the same are takes of one action.

    No action gets the name of a `known` one.
    """
    found, by_file = Folder(), defaultdict(list)
    for caption in read_captions(folder, found.problems):
        by_file[caption.bvh].append(caption)
    lessons: dict[str, Lesson] = {}
    for captions in tqdm(by_file.values(), "Motion", unit="file", disable=None):
        with noting(found.problems):
            for clip, same in _stretches(captions, found):
                text, ongoing = once(same[0].text)[0], _is_ongoing(clip, same)
                name = _name(text, {*known, *(each.name for each in lessons.values())})
                lesson = lessons.get(gist(text), Lesson(name, ongoing))
                with noting(found.problems):
                    if lesson.ongoing != ongoing:
                        raise FineMotionError(
                            f"{same[0].place}: one of this and {lesson.captions[0].place} is "
                            "ongoing and the other is done once; give both the same kind"
                        )
                    lesson.clips += [clip] if ongoing else _beats(clip, same[0])
                    lesson.captions += same
                    lessons[gist(text)] = lesson
        if len(lessons) > MOST_ACTIONS:
            raise FineMotionError(f"{folder} has more than the limit of {MOST_ACTIONS} actions")
    found.lessons = list(lessons.values())
    return found
