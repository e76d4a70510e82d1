"""Make a data folder from CMU BVH files, by joining HumanML3D's captions to them."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath

from engine.errors import FineMotionError
from engine.files import write_bytes
from engine.formats.bvh import MOST_BYTES
from engine.humanml3d.body import FPS
from engine.humanml3d.texts import read_texts
from engine.tables import Row
from trainer.data.catalogue import read_table
from trainer.data.humanml3d_export import check_unused

TakeId = tuple[int, int]  # subject and trial
_SPLITS = ("test",) * 2 + ("val",) + ("train",) * 17
_FILE = re.compile(r"(?:cmu[_-])?(\d{1,3})_(\d{1,3})\.bvh", re.I)
_SOURCE = re.compile(r"(?:^|/)CMU/(?:.*/)?(\d{1,3})_(\d{1,3})_[^/]*$", re.I)


def _files(folder: Path, skipped: Counter[str]) -> dict[TakeId, Path]:
    files: dict[TakeId, Path] = {}
    for path in sorted(folder.rglob("*.[bB][vV][hH]")):
        if not (match := _FILE.fullmatch(path.name)):
            skipped["BVH files not named like 86_01.bvh"] += 1
        elif path.stat().st_size > MOST_BYTES:
            skipped[f"BVH files over {MOST_BYTES / 1e6:g} MB"] += 1
        elif (first := files.setdefault((int(match[1]), int(match[2])), path)) != path:
            raise FineMotionError(f"{first} and {path} are the same take; keep one")
    if not files:
        raise FineMotionError(f"{folder} holds no CMU file, named like 86_01.bvh")
    return files


def _name(take: TakeId) -> str:
    return f"{take[0]:02d}_{take[1]:02d}"


def _frame(row: Row, column: str, place: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,9})([.,]00?)?", row[column])):
        raise FineMotionError(f"{place}: {column} must be plain digits, not {row[column][:20]!r}")
    return int(match[1])


def _captions(
    index: Path, texts_path: Path, files: dict[TakeId, Path], skipped: Counter[str]
) -> list[tuple[TakeId, float, float, str]]:
    rows = read_table(index, ("source_path", "start_frame", "end_frame", "new_name"))
    texts, captions = read_texts(texts_path), []
    seen: dict[str, tuple[TakeId, float, float]] = {}
    for place, row in rows:
        match = _SOURCE.search(row["source_path"].replace("\\", "/"))
        lines = texts.get(motion := PurePosixPath(row["new_name"]).stem)
        if not match:
            skipped["motions that are not CMU's"] += 1
        elif (take := (int(match[1]), int(match[2]))) not in files:
            skipped["motions with no BVH file"] += 1
        elif not lines:
            skipped["motions with no text file"] += 1
        else:
            start, end = (_frame(row, name, place) / FPS for name in ("start_frame", "end_frame"))
            if motion in seen:
                if seen[motion] != (take, start, end):
                    raise FineMotionError(f"{place}: {motion} was given other frames above")
                skipped["repeated rows"] += 1
                continue
            seen[motion] = take, start, end
            for line in lines:
                # A spreadsheet would run a cell that opens with one of these.
                if text := line.text.lstrip("=+-@ "):
                    stop = min(start + line.end_s, end) if line.end_s else end
                    captions.append((take, round(start + line.start_s, 3), round(stop, 3), text))
    if not captions:
        raise FineMotionError(f"no row of {index} has both a BVH file and a text file")
    return captions


def _write_table(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    content = io.StringIO()
    csv.writer(content).writerows([header.split(), *rows])
    write_bytes(path, content.getvalue().encode())


def join(bvh_folder: Path, index: Path, texts: Path, folder: Path) -> list[str]:
    """Returns a report. Copies of a take are merged, so that the splits share none."""
    check_unused(folder)
    try:
        return _join(bvh_folder, index, texts, folder)
    except BaseException:  # half a folder would be in the way of the next try
        for name in ("bvh.zip", "captions.csv", "takes.csv"):
            with suppress(OSError):
                (folder / name).unlink()
        raise


def _join(bvh_folder: Path, index: Path, texts: Path, folder: Path) -> list[str]:
    skipped: Counter[str] = Counter()
    try:
        files = _files(bvh_folder, skipped)
        captions = _captions(index, texts, files, skipped)
        folder.mkdir(parents=True, exist_ok=True)
        firsts: dict[bytes, str] = {}
        names = {}
        with zipfile.ZipFile(folder / "bvh.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
            for take, path in sorted(files.items()):
                content = path.read_bytes()
                names[take] = firsts.setdefault(sha256(content).digest(), _name(take))
                if names[take] == _name(take):
                    out.writestr(f"cmu/{_name(take)}.bvh", content)
                else:
                    skipped["copies of another take, which has their captions"] += 1
    except OSError as error:
        raise FineMotionError(f"{error.filename or folder}: {error.strerror}") from error
    _write_table(
        folder / "captions.csv",
        "source take start_s end_s caption",
        (("cmu", names[take], *rest) for take, *rest in captions),
    )
    _write_table(
        folder / "takes.csv",
        "source take split bvh",
        (
            ("cmu", name, _SPLITS[zlib.crc32(name.encode()) % len(_SPLITS)], f"cmu/{name}.bvh")
            for name in firsts.values()
        ),
    )
    return [
        f"{len(firsts)} takes and {len(captions)} captions.",
        *(f"Skipped {count} {reason}" for reason, count in skipped.items()),
    ]
