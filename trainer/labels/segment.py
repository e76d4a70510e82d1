"""A labelled stretch of a take, and the file that holds them all."""

import csv
import io
from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path
from typing import NamedTuple

from engine.files import write_bytes
from engine.training.labels import Segment
from trainer.data.catalogue import number, read_table

SHIPPED = Path(__file__).with_name("model_labelled_segments.csv")


class Found(NamedTuple):
    """What a detector saw. Detectors look for the left form of an action only."""

    action: str
    frames: slice
    arms_only: bool = False


_COLUMNS = tuple(field.name for field in fields(Segment))


def write_segments(segments: Iterable[Segment], path: Path) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_COLUMNS, *map(astuple, segments)])
    write_bytes(path, text.getvalue().encode())


def read_segments(path: Path) -> list[Segment]:
    return [
        Segment(
            take=row["take"],
            start_s=number(row, "start_s", place),
            end_s=number(row, "end_s", place),
            action=row["action"].lower(),
            side=row["side"].lower(),
            count=round(number(row, "count", place)),
            part=row["part"].lower(),
            lead_s=number(row, "lead_s", place),
            trail_s=number(row, "trail_s", place),
        )
        for place, row in read_table(path, _COLUMNS)
    ]
