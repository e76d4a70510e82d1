"""Bringing raters' answers back into the organiser's file."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from engine.errors import FineMotionError
from engine.study.encoding import answer_to_json
from engine.study.store import Answers, Saved, Study


def merge(study: Study, paths: Sequence[Path]) -> list[str]:
    """Add the files' answers, and say what happened. If one file is refused, nothing changes.

    Of a rater's two answers to an item, a finished one wins and then the later one, so the order
    of merging does not matter.
    """
    raters, answers, design = study.raters(), study.answers(), study.design
    new_raters: dict[str, str] = {}
    new_answers: Answers = {}
    notes = []

    def rank(item: int, saved: Saved) -> tuple[bool, int, str]:
        finished = design.is_complete(design.items[item], saved.answer)
        return finished, saved.at_ms, answer_to_json(saved.answer)

    for path in paths:
        with Study(path) as other:
            if other.id != study.id:
                raise FineMotionError(f"{path} is from another study, so nothing was merged")
            names, theirs = other.raters(), other.answers()
        newer = {
            key: saved
            for key, saved in theirs.items()
            if key not in answers or rank(key[1], saved) > rank(key[1], answers[key])
        }
        news = f"{path.name}: {len(newer)} of {len(theirs)} answers were new"
        notes.append(news if theirs else f"{path} holds no answers")
        answers |= newer
        new_answers |= newer
        for rater in sorted({rater for rater, _ in newer} - raters.keys()):
            name = _unused(names[rater], {each.casefold() for each in raters.values()})
            raters[rater] = new_raters[rater] = name
            if name != names[rater]:
                notes.append(
                    f"{path.name}: a second {names[rater]!r} is counted apart, as {name!r}"
                )
    study.add(new_raters, new_answers)
    return notes


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in numbered if each.casefold() not in taken)
