"""Scripts as files: text, JSON and tables."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.control_files import CONTROL_KEYS, controls_to_json, poses_from_json, route_from_json
from engine.errors import FineMotionError, located
from engine.files import read_text, write_bytes
from engine.json_fields import check_keys, parse_json, text_field
from engine.planning.amounts import take_seconds
from engine.planning.marks import LIST_MARKER, has_marks, parse_marks, timed_step
from engine.script import Script, Step, check_count, check_text
from engine.tables import read_rows

SUFFIXES = (".txt", ".json", ".csv", ".tsv")
MOST_BYTES = 12_000_000
MOST_LINES = 100_000
STEP_KEYS = ("name", "text", "seconds")
SHOT_KEYS = ("name", "description", "steps", "seed", "planner")
_WORD_OR_EMOJI = re.compile(r"[^\W_]|[\U0001f300-\U0001faff]")
_NAMED_LINE = re.compile(r"\**([^\W\d][\w'-]*(?: [\w'-]+){0,3})\**:\**\s+(\S.*)")


def read_script(path: Path) -> Script:
    """The script in a .txt, .json, .csv or .tsv file."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise FineMotionError(f"{path}: a step file's name ends in {', '.join(SUFFIXES)}")
    text = read_text(path, MOST_BYTES)
    with located(str(path)):
        if "\0" in text:
            raise FineMotionError("this is not UTF-8 text; save it as UTF-8")
        if suffix == ".json":
            return _read_json(text, path.parent)
        return read_lines(text) if suffix == ".txt" else read_table(text)


def write_script(script: Script, path: Path) -> None:
    if path.suffix.lower() != ".json":
        raise FineMotionError(f"cannot write {path.name}: steps are saved as .json")
    write_bytes(path, json.dumps(script_to_json(script), indent=2).encode())


def script_to_json(script: Script) -> dict[str, Any]:
    return {"description": script.description, "steps": list(map(step_to_json, script.steps))}


def step_to_json(step: Step) -> dict[str, Any]:
    return {key: getattr(step, key) for key in STEP_KEYS} | controls_to_json(step)


def step_from_json(item: object, folder: Path | None) -> Step:
    """A step is an object, or just its text. Poses may name files in `folder`, if there is one."""
    fields = {"text": item} if isinstance(item, str) else item
    if not isinstance(fields, dict):
        raise FineMotionError('a step must be an object with a "text"')
    check_keys(list(fields), (*STEP_KEYS, *CONTROL_KEYS))
    name, text = text_field(fields, "name"), text_field(fields, "text")
    poses, route = poses_from_json(fields, folder), route_from_json(fields)
    return Step(name, text, fields.get("seconds"), poses=poses, route=route)


def script_from_json(shot: dict[str, Any], folder: Path | None) -> Script:
    """The script of a shot object."""
    check_keys(list(shot), SHOT_KEYS)
    items = shot.get("steps")
    if not isinstance(items, list):
        raise FineMotionError('"steps" must be a list of steps')
    check_count(len(items))
    steps = []
    for place, item in enumerate(items, 1):
        with located(f"step {place}"):
            steps.append(step_from_json(item, folder))
    return Script(text_field(shot, "description"), tuple(steps))


def _read_json(text: str, folder: Path) -> Script:
    content = parse_json(text)
    return script_from_json(content if isinstance(content, dict) else {"steps": content}, folder)


def check_lines(text: str) -> None:
    if text.count("\n") > MOST_LINES:
        raise FineMotionError(f"more lines than the limit of {MOST_LINES:,}")


def read_lines(text: str) -> Script:
    check_lines(text)
    if has_marks(text):
        description, steps = parse_marks(text)
        return Script(description, tuple(steps))
    lines = [
        (place, line.strip())
        for place, line in enumerate(text.replace("\xa0", " ").split("\n"), 1)
        if _WORD_OR_EMOJI.search(line) and not line.lstrip().startswith(("#", "```"))
    ]
    is_list = any(LIST_MARKER.match(line) for _, line in lines)
    heading: list[str] = []
    items: list[tuple[int, list[str]]] = []
    for place, line in lines:
        marker = LIST_MARKER.match(line)
        if marker or not is_list:
            items.append((place, line[marker.end() if marker else 0 :].split()))
        else:
            (items[-1][1] if items else heading).extend(line.split())
    check_count(len(items))
    steps = []
    for place, words in items:
        line = " ".join(words)
        named = _NAMED_LINE.fullmatch(line)
        with located(f"line {place}"):
            steps.append(timed_step(named[1], named[2]) if named else timed_step("", line))
    return Script(" ".join(heading), tuple(steps))


def read_table(text: str) -> Script:
    check_lines(text)
    columns, rows = read_rows(text, ["text"])
    if not set(STEP_KEYS) <= set(columns):  # with all three there, no other can be a misspelling
        check_keys(columns, STEP_KEYS, "column")
    check_count(len(rows))
    steps = []
    for line, row in rows:
        with located(f"line {line}"):
            seconds = seconds_in(row["seconds"]) if row["seconds"] else None
            steps.append(Step(row["name"], row["text"], seconds))
    return Script("", tuple(steps))


def seconds_in(cell: str) -> float:
    check_text(cell, "the seconds cell")
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    seconds, rest = take_seconds(cell if cell[-1].isalpha() else f"{cell} s")
    if seconds is None or rest:
        raise FineMotionError(f"seconds must be a number such as 2.5, not {cell[:40]!r}")
    return seconds
