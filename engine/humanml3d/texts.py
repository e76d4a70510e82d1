"""The text files of HumanML3D and FineHumanML3D: one a motion, with a description on each line.

A line is `text#word/TAG word/TAG#start#end`, or the text alone. FineHumanML3D's files run line by
line with HumanML3D's, so blank lines count.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from engine.errors import FineMotionError, located
from engine.files import read_text, write_bytes
from engine.planning.marks import has_marks, parse_marks
from engine.planning.sides import swap_sides
from engine.script import Step

MIRROR = "M"  # begins the name of a motion's mirror image
MOST_FILE_BYTES = 1_000_000
MOST_ZIP_BYTES = 2_000_000_000  # unpacked
_TIME = re.compile(r"nan|\d{1,6}([.,]\d*)?|[.,]\d+|", re.I)
_WORD = re.compile(r"[^\W_]+")
_NOT_A_SIDE = re.compile(r"(\bright[ -]angle|\bha(?:s|ve|ving) left\b)", re.I)


@dataclass(frozen=True)
class Line:
    text: str = ""  # empty for a blank line
    tokens: str = ""  # "walk/VERB on/ADP", where the file has them
    start_s: float = 0.0
    end_s: float = 0.0  # both are 0 if it describes the whole motion

    def __str__(self) -> str:
        text = " ".join(self.text.replace("#", " ").split())
        return text and f"{text}#{self.tokens}#{self.start_s}#{self.end_s}"


Texts = dict[str, list[Line]]  # by motion


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def mirrored(text: str) -> str:
    parts = _NOT_A_SIDE.split(text)
    return "".join(part if n % 2 else swap_sides(part) for n, part in enumerate(parts))


def steps_of(text: str) -> tuple[Step, ...]:
    """The marked steps of a fine-grained text. One with no marks is a single step."""
    return tuple(parse_marks(text)[1]) if has_marks(text) else (Step("", text),)


def parse_line(line: str) -> Line:
    text, *tail = (" ".join(part.split()) for part in line.rsplit("#", 3))
    if len(tail) < 3:
        if tail and re.search(r"\w/[A-Z]{3}", tail[0]):
            raise FineMotionError("the line must end in #tokens#start#end, or have none of them")
        return Line(" ".join(line.split()))
    tokens, *times = tail
    if wrong := [time for time in times if not _TIME.fullmatch(time)]:
        raise FineMotionError(f"the time tag {wrong[0][:20]!r} is not a number of seconds")
    # A few of HumanML3D's own tags are "nan".
    seconds = (float(time.lower().replace("nan", "").replace(",", ".") or 0) for time in times)
    return Line(text, tokens, *seconds)


def _is_text(name: PurePosixPath | Path) -> bool:
    return name.suffix.lower() == ".txt" and not name.name.startswith(".")


def _members(path: Path) -> Iterator[tuple[str, str]]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if _is_text(PurePosixPath(m.filename))]
            sizes = [member.file_size for member in members]
            if sum(sizes) > MOST_ZIP_BYTES or max(sizes, default=0) > MOST_FILE_BYTES:
                raise FineMotionError(
                    f"{path} unpacks to more than the limit of {MOST_FILE_BYTES / 1e6:g} MB a file "
                    f"or {MOST_ZIP_BYTES / 1e9:g} GB in all"
                )
            for member in members:
                name = re.split(r"[/\\:]", member.filename)[-1]
                yield name, archive.read(member).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise FineMotionError(f"{name} in {path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise FineMotionError(f"cannot read {path}: {error.strerror}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FineMotionError(f"{path} is neither a folder nor a readable zip file") from error


def read_texts(path: Path) -> Texts:
    """Every motion's lines, from a folder of .txt files, one that holds `texts/`, or a zip.

    A file that ends in a line break has a blank last line.
    """
    path = path / "texts" if (path / "texts").is_dir() else path
    files = (
        ((f.name, read_text(f, MOST_FILE_BYTES)) for f in path.iterdir() if _is_text(f))
        if path.is_dir()
        else _members(path)
    )
    texts: Texts = {}
    for name, content in sorted(files):
        if name[:-4] in texts:
            raise FineMotionError(f"{path} holds {name} twice")
        if "\0" in content:
            raise FineMotionError(f"{path / name} is not UTF-8 text; save it as UTF-8")
        lines = texts[name[:-4]] = []
        for number, line in enumerate(re.split(r"\r\n|\r|\n", content), start=1):
            with located(f"{path / name}, line {number}"):
                lines.append(parse_line(line))
    if not texts:
        raise FineMotionError(f"{path} holds no .txt files")
    return texts


def trimmed(lines: Sequence[Line]) -> list[Line]:
    """Without the blank lines at the end."""
    return list(lines[: max((n + 1 for n, line in enumerate(lines) if line.text), default=0)])


def write_lines(path: Path, lines: Sequence[object]) -> None:
    write_bytes(path, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
