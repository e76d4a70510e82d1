"""Shot lists: one JSON object a line, each to become one motion file."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from engine.errors import FineMotionError, located
from engine.files import read_text
from engine.json_fields import check_keys, parse_json, text_field
from engine.planning.description import check_description
from engine.script import Step
from engine.step_files import SHOT_KEYS, check_lines, script_from_json

MOST_BYTES = 50_000_000
LARGEST_SEED = 2**63 - 1
LONGEST_NAME = 200  # bytes, which leaves room for a suffix within the usual 255
_FORBIDDEN = '<>:"/\\|?*'
_WINDOWS_DEVICE = re.compile(
    r"con|prn|aux|nul|con(in|out)\$|(com|lpt)[0-9\u00b9\u00b2\u00b3]", re.I
)
_WINDOWS_SHORT_NAME = re.compile(r"[^. ]{1,6}~[0-9]{1,6}")


@dataclass(frozen=True)
class Shot:
    """`name` is safe as a file name. With `steps=None`, a planner is to write them."""

    line: int
    name: str
    description: str
    steps: tuple[Step, ...] | None
    seed: int | None


def read_shots(path: Path) -> tuple[list[Shot], list[str]]:
    """The good shots, and a "line N: cause" for each bad one. An unreadable file is an error."""
    text = read_text(path, MOST_BYTES)
    if "\0" in text:
        raise FineMotionError(f"{path} is not UTF-8 text; save it as UTF-8")
    if text.lstrip().partition("\n")[0].strip() in ("[", "{"):
        raise FineMotionError(f"{path} must hold one whole JSON object on each line")
    with located(str(path)):
        check_lines(text)
    shots: dict[str, Shot] = {}
    problems = []
    for place, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            shot = _shot(place, line, path.parent)
            # macOS and Windows ignore case, and macOS also how an accent is encoded.
            folded = unicodedata.normalize("NFD", shot.name).upper().casefold()
            first = shots.setdefault(unicodedata.normalize("NFD", folded), shot)
            if first is not shot:
                raise FineMotionError(f"the name {shot.name!r} is taken by line {first.line}")
        except FineMotionError as error:
            problems.append(f"line {place}: {error}")
    if not shots and not problems:
        raise FineMotionError(f"{path} has no shots")
    return list(shots.values()), problems


def _shot(place: int, line: str, folder: Path) -> Shot:
    fields = parse_json(line)
    if not isinstance(fields, dict):
        raise FineMotionError('a shot must be an object such as {"name": ..., "description": ...}')
    check_keys(list(fields), SHOT_KEYS)
    name, seed = _name(text_field(fields, "name")), _seed(fields.get("seed"))
    if fields.get("steps") not in (None, []):
        script = script_from_json(fields, folder)
        return Shot(place, name, script.description, script.steps, seed)
    description = text_field(fields, "description")
    if not description:
        raise FineMotionError('a shot needs a "description" or "steps"')
    return Shot(place, name, check_description(description), None, seed)


def _name(name: str) -> str:
    if not name:
        raise FineMotionError('a shot needs a "name"')
    if len(name.encode()) > LONGEST_NAME:
        raise FineMotionError(f"the name is longer than {LONGEST_NAME} bytes")
    for character in name:
        if character in _FORBIDDEN or not character.isprintable():
            raise FineMotionError(f"the name {name!r} holds {character!r}; a file name cannot")
    if name.startswith(".") or name.endswith("."):
        raise FineMotionError(f"the name {name!r} must not start or end with a dot")
    if _WINDOWS_DEVICE.fullmatch(name.partition(".")[0].rstrip()):
        raise FineMotionError(f"the name {name!r} is reserved on Windows")
    if _WINDOWS_SHORT_NAME.fullmatch(name):
        raise FineMotionError(f"on Windows the name {name!r} can stand for another, longer one")
    return name


def _seed(seed: object) -> int | None:
    # Table exporters write 7 as 7.0. Past 2**53 a float no longer says which number was meant.
    if isinstance(seed, float) and seed.is_integer() and abs(seed) < 2**53:
        seed = int(seed)
    if seed is None or (type(seed) is int and 0 <= seed <= LARGEST_SEED):
        return seed
    raise FineMotionError(f"the seed must be a whole number from 0 to 2**63-1, not {seed!r:.40}")
