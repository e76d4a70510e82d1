"""A labelled stretch of a take, and the file that holds them all."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path
from typing import NamedTuple

from engine.errors import FineMotionError
from engine.files import write_bytes
from engine.training.labels import Segment
from trainer.data.catalogue import number, read_table
from trainer.labels.vocabulary import ACTIONS

MEASURED = Path(__file__).with_name("segments") / "measured.csv"
REVIEWED = MEASURED.with_name("reviewed.csv")
MOST_COUNT = 4  # repetitions in one segment
_SHORTEST_S = 0.25
REJECTED = "none"  # as a part: the stretch does not show the action


class Found(NamedTuple):
    """What a detector saw. Detectors look for the left form of an action only."""

    action: str
    frames: slice
    part: str = "body"


_COLUMNS = tuple(field.name for field in fields(Segment))


def write_segments(segments: Iterable[Segment], path: Path) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_COLUMNS, *map(astuple, segments)])
    write_bytes(path, text.getvalue().encode())


def _segment(row: dict[str, str], place: str) -> Segment:
    action, side, part = (row[column].lower() for column in ("action", "side", "part"))
    if action not in ACTIONS:
        raise FineMotionError(f"{place}: {action!r} is not an action of the vocabulary")
    sides = ("left", "right") if ACTIONS[action].sided else ("",)
    parts = ("body", "arms" if ACTIONS[action].arms else "legs", REJECTED)
    for column, value, allowed in (("side", side, sides), ("part", part or "body", parts)):
        if value not in allowed:
            raise FineMotionError(f"{place}: the {column} of {action} must be one of {allowed}")
    start, end = number(row, "start_s", place), number(row, "end_s", place)
    if abs(end - start) < _SHORTEST_S or (end < start and ACTIONS[action].ongoing):
        raise FineMotionError(f"{place}: the end must be {_SHORTEST_S} s or more after the start")
    count, lead, trail = (
        number(row, column, place) if row[column] else default
        for column, default in (("count", 1), ("lead_s", 0.0), ("trail_s", 0.0))
    )
    if count not in range(1, MOST_COUNT + 1):
        raise FineMotionError(f"{place}: count must be a whole number from 1 to {MOST_COUNT}")
    return Segment(row["take"], start, end, action, side, int(count), part or "body", lead, trail)


def read_segments(path: Path) -> list[Segment]:
    return [_segment(row, place) for place, row in read_table(path, _COLUMNS[:4])]


def _corrects(review: Segment, segment: Segment) -> bool:
    """Whether the two are the same label for much the same stretch, played the same way."""
    (start, end), (first, last) = (sorted((s.start_s, s.end_s)) for s in (review, segment))
    same_way = (review.start_s < review.end_s) == (segment.start_s < segment.end_s)
    overlap = min(end, last) - max(start, first)
    if segment.count != review.count and review.part != REJECTED:
        return False
    return same_way and review.side == segment.side and overlap > 0.6 * (end - start)


def corrected(segments: Iterable[Segment], reviews: Iterable[Segment]) -> list[Segment]:
    """`segments`, with each review in place of those that it speaks of."""
    by_label = defaultdict(list)
    for review in reviews:
        by_label[review.take, review.action].append(review)
    added = [review for same in by_label.values() for review in same if review.part != REJECTED]
    return added + [
        segment
        for segment in segments
        if not any(_corrects(review, segment) for review in by_label[segment.take, segment.action])
    ]
