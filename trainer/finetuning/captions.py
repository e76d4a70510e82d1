"""The captions of an animator's folder: captions.csv, or NAME.txt beside NAME.bvh."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from engine.errors import FineMotionError, located
from engine.files import read_text
from engine.tables import Row, read_rows
from trainer.data.catalogue import number

TABLE = "captions.csv"
LONGEST_CAPTION = 300  # characters
_MOST_BYTES = 1_000_000
_KINDS = {"once": False, "ongoing": True, "": None}
_COLUMNS = ("file", "caption", "start", "end", "kind")


@dataclass(frozen=True)
class Caption:
    place: str  # its file and line, for messages
    bvh: Path
    text: str
    start_s: float = 0.0
    end_s: float | None = None  # None is the end of the file
    ongoing: bool | None = None  # None if it does not say


@contextmanager
def noting(problems: list[str]) -> Iterator[None]:
    """Add the message of a FineMotionError to `problems`, and go on."""
    try:
        yield
    except FineMotionError as error:
        problems.append(str(error))


def _key(name: str) -> str:
    """Systems and people differ on case, slashes and accents, and may leave the suffix out."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/").lower())
    return str(path).removesuffix(".bvh")


def _named(name: str, files: dict[Path, str], place: str) -> Path:
    """The file with that path in the folder, or else the only one with that name."""
    found = [path for path, key in files.items() if key == _key(name)]
    found = found or [path for path, key in files.items() if key.endswith("/" + _key(name))]
    if not found:
        raise FineMotionError(f"{place}: the folder has no BVH file {name[:80]!r}")
    if len(found) > 1:
        raise FineMotionError(f"{place}: {name!r} could be {found[0]} or {found[1]}")
    return found[0]


def _checked(text: str, place: str) -> str:
    if not any(map(str.isalpha, text)):
        raise FineMotionError(f"{place}: the caption has no words")
    if len(text) > LONGEST_CAPTION:
        raise FineMotionError(f"{place}: the caption is over {LONGEST_CAPTION} characters long")
    return " ".join(text.split())


def _rows(path: Path) -> Iterator[tuple[str, Row]]:
    """With "start_s", "start (seconds)" and the like under their plain names."""
    text = read_text(path, _MOST_BYTES)
    with located(str(path)):
        columns, rows = read_rows(text, _COLUMNS[:2])
        names = {each: re.sub(r"_?[_(](s|secs?|seconds|time)\)?$", "", each) for each in columns}
        for column, name in names.items():
            if name not in _COLUMNS and re.search("(^|_)(start|end|stop|from|to)($|_)", name):
                raise FineMotionError(f"give times in seconds as start and end, not as {column}")
    for line, row in rows:
        row.update({name: row[column] for column, name in names.items()})
        yield f"{path}, line {line}", row


def _from_row(row: Row, bvh: Path, place: str) -> Caption:
    start, end = (number(row, name, place) if row[name] else None for name in ("start", "end"))
    if (kind := row["kind"].lower()) not in _KINDS:
        raise FineMotionError(f"{place}: kind must be once, ongoing or empty, not {kind[:20]!r}")
    return Caption(place, bvh, _checked(row["caption"], place), start or 0.0, end, _KINDS[kind])


def _lines(path: Path) -> list[tuple[str, str]]:
    lines = enumerate(read_text(path, _MOST_BYTES).splitlines(), start=1)
    if not (found := [(f"{path}, line {line}", text) for line, text in lines if text.strip()]):
        raise FineMotionError(f"{path} is empty")
    return found


def read_captions(folder: Path, problems: list[str]) -> list[Caption]:
    """Those that are sound. Each of the others, and each BVH with none, adds to `problems`."""
    if not folder.is_dir():
        raise FineMotionError(f"{folder} is not a folder")
    keys = {
        path: _key(str(path.relative_to(folder)))
        for path in sorted(folder.rglob("*"))
        if not path.name.startswith("._")  # macOS's notes on the file of that name
    }
    files = {path: key for path, key in keys.items() if path.suffix.lower() == ".bvh"}
    if not files:
        raise FineMotionError(f"{folder} holds no BVH file")

    captions, spoken_of = [], set()
    for table in (path for path, key in keys.items() if key == TABLE):
        for place, row in _rows(table):
            with noting(problems):
                spoken_of.add(bvh := _named(row["file"], files, place))
                captions.append(_from_row(row, bvh, place))
    by_key = {key: path for path, key in keys.items()}
    for bvh, key in files.items():
        if beside := by_key.get(f"{key}.txt") or by_key.get(f"{key}.bvh.txt"):
            with noting(problems):
                for place, text in _lines(beside):
                    with noting(problems):
                        captions.append(Caption(place, bvh, _checked(text, place)))
        elif bvh not in spoken_of:
            problems.append(f"{bvh} has no caption; add it to {TABLE}, or write {bvh.stem}.txt")
    return captions
