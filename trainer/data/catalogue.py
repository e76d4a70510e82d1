"""The tables of a data folder: its takes and their captions."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from engine.errors import FineMotionError, located
from engine.files import read_text
from engine.tables import Row, read_rows

MOST_TABLE_BYTES = 200_000_000
SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Caption:
    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True)
class Take:
    source: str
    name: str
    split: str
    description: str
    bvh: str  # its path in bvh.zip, or ""
    positions_fps: float | None  # set if it is in <source>_positions.npz
    captions: tuple[Caption, ...]

    @property
    def key(self) -> str:
        return f"{self.source}/{self.name}"


def read_table(path: Path, columns: tuple[str, ...]) -> list[tuple[str, Row]]:
    """Each row with its place, for messages."""
    text = read_text(path, MOST_TABLE_BYTES)
    with located(str(path)):
        _, rows = read_rows(text, columns)
    return [(f"{path}, line {line}", row) for line, row in rows]


def number(row: dict[str, str], column: str, place: str) -> float:
    try:
        value = float(row[column].replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise FineMotionError(f"{place}: {column} must be a number from 0 up, not {row[column]!r}")
    return value


def read_takes(folder: Path) -> list[Take]:
    captions = defaultdict(list)
    if (folder / "captions.csv").exists():
        columns = ("source", "take", "start_s", "end_s", "caption")
        for place, row in read_table(folder / "captions.csv", columns):
            times = number(row, "start_s", place), number(row, "end_s", place)
            captions[row["source"], row["take"]].append(Caption(*times, row["caption"]))

    takes: dict[tuple[str, str], Take] = {}
    for place, row in read_table(folder / "takes.csv", ("source", "take", "split")):
        key, split = (row["source"], row["take"]), row["split"].lower()
        if split not in SPLITS:
            raise FineMotionError(f"{place}: split must be {', '.join(SPLITS)}, not {split!r}")
        if key in takes:
            raise FineMotionError(f"{place}: take {row['take']} is listed twice")
        fps = number(row, "positions_fps", place) if row["positions_fps"] else None
        if fps and not 1 <= fps <= 10_000:
            raise FineMotionError(f"{place}: positions_fps must be from 1 to 10000, not {fps:g}")
        description = f"{row['description']} | {row['subject_theme']}"
        takes[key] = Take(*key, split, description, row["bvh"], fps, tuple(captions.pop(key, ())))
    for source, name in captions:
        raise FineMotionError(f"captions.csv has the take {source}/{name}, and takes.csv does not")
    return list(takes.values())
