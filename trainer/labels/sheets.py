"""Contact sheets with time marks, for checking labels and writing new ones."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from engine.errors import FineMotionError
from engine.files import write_bytes
from engine.formats.sheet import png, stack, strip
from engine.motion.clip import Clip
from engine.training.labels import Segment
from engine.training.pack import Pack

_POSES = 14
_ROWS = 8
_ROW_S = 3.5
_FPS = 20.0


def _row(clip: Clip, start_s: float, end_s: float, title: str) -> Image.Image:
    first, last = sorted(min(len(clip) - 1, round(s * clip.fps)) for s in (start_s, end_s))
    frames = np.arange(first, last + 1)
    part = Clip(clip.root[frames], clip.local_rotations[frames], clip.fps).resampled(_FPS)
    return strip(part, _POSES, title, first / clip.fps)


def _pages(rows: Sequence[Image.Image]) -> Iterator[Image.Image]:
    return (stack(rows[first : first + _ROWS]) for first in range(0, len(rows), _ROWS))


def segment_sheets(clips: Mapping[str, Clip], segments: Sequence[Segment]) -> Iterator[Image.Image]:
    """A numbered row for each segment, always in the order of its take's time."""
    rows = []
    for number, s in enumerate(segments):
        backwards = " (is played backwards)" * (s.end_s < s.start_s)
        title = (
            f"{number}: {s.action} {s.side} [{s.part}]{backwards}  {s.take} {s.start_s}-{s.end_s}"
        )
        rows.append(_row(clips[s.take], s.start_s, s.end_s, title))
    return _pages(rows)


def take_sheets(clip: Clip, title: str) -> Iterator[Image.Image]:
    """The whole take, at four poses a second."""
    starts = np.arange(0, clip.seconds - 0.3, _ROW_S)
    return _pages([_row(clip, start, start + _ROW_S * (1 - 1 / _POSES), title) for start in starts])


def write_sheets(pack: Pack, names: Sequence[str], folder: Path) -> int:
    """Numbered PNG files for each named action or take. Gives how many."""
    if unknown := [name for name in names if name not in pack.clips and name not in pack.actions]:
        raise FineMotionError(f"the pack has no action or take {unknown[0]!r}")
    written = 0
    for name in names:
        segments = [segment for segment in pack.segments if segment.action == name]
        clip = pack.clips.get(name)
        pages = take_sheets(clip, name) if clip else segment_sheets(pack.clips, segments)
        stem = re.sub(r"\W", "_", name)
        for number, page in enumerate(pages, start=1):
            write_bytes(folder / f"{stem}-{number:02}.png", png(page))
            written += 1
    return written
