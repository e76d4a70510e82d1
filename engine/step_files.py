"""Scripts as files: text, JSON and tables."""

import difflib
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.errors import FineMotionError, located
from engine.files import read_text, write_bytes
from engine.planning.amounts import take_seconds
from engine.planning.marks import LIST_MARKER, has_marks, parse_marks, timed_step
from engine.script import Script, Step
from engine.tables import read_rows

MOST_BYTES = 12_000_000
STEP_KEYS = ("name", "text", "seconds")
SHOT_KEYS = ("name", "description", "steps", "seed", "planner")
_NAMED_LINE = re.compile(r"\**([^\W\d][\w'-]*(?: [\w'-]+){0,3})\**:\**\s+(\S.*)")


def read_script(path: Path) -> Script:
    """The script in a .txt, .json, .csv or .tsv file."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise FineMotionError(f"{path}: a step file's name ends in {', '.join(_READERS)}")
    text = read_text(path, MOST_BYTES)
    with located(str(path)):
        if "\0" in text:
            raise FineMotionError("this is not UTF-8 text; save it as UTF-8")
        return reader(text)


def write_script(script: Script, path: Path) -> None:
    if path.suffix.lower() != ".json":
        raise FineMotionError(f"cannot write {path.name}: steps are saved as .json")
    write_bytes(path, json.dumps(script_to_json(script), indent=2).encode())


def script_to_json(script: Script) -> dict[str, Any]:
    steps = [{key: getattr(step, key) for key in STEP_KEYS} for step in script.steps]
    return {"description": script.description, "steps": steps}


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise FineMotionError(f"not JSON at {line}column {error.colno}: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise FineMotionError("the JSON is nested too deeply or has too long a number") from error


def check_keys(keys: Sequence[str], known: Sequence[str], what: str = "key") -> None:
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"use {', '.join(known)}"
            raise FineMotionError(f"unknown {what} {key[:40]!r}; {hint}")


def script_from_json(shot: dict[str, Any]) -> Script:
    """The script of a shot object. A step is an object, or just its text."""
    check_keys(list(shot), SHOT_KEYS)
    items = shot.get("steps")
    if not isinstance(items, list):
        raise FineMotionError('"steps" must be a list of steps')
    steps = []
    for place, item in enumerate(items, 1):
        with located(f"step {place}"):
            fields = {"text": item} if isinstance(item, str) else item
            if not isinstance(fields, dict):
                raise FineMotionError('a step must be an object with a "text"')
            check_keys(list(fields), STEP_KEYS)
            name, text = text_field(fields, "name"), text_field(fields, "text")
            steps.append(Step(name, text, fields.get("seconds")))
    return Script(text_field(shot, "description"), tuple(steps))


def text_field(fields: dict[str, Any], key: str) -> str:
    """A text value, which is empty when it is missing or null."""
    value = fields.get(key)
    if value is not None and not isinstance(value, str):
        raise FineMotionError(f'"{key}" must be text in quotes')
    if re.search("[\ud800-\udfff]", value or ""):
        raise FineMotionError(f'"{key}" holds half of a Unicode character')
    return (value or "").replace("\xa0", " ").strip()


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise FineMotionError(f"the key {key[:40]!r} is given twice")
        fields[key] = value
    return fields


def _read_json(text: str) -> Script:
    content = parse_json(text)
    return script_from_json(content if isinstance(content, dict) else {"steps": content})


def _read_lines(text: str) -> Script:
    if has_marks(text):
        description, steps = parse_marks(text)
        return Script(description, tuple(steps))
    lines = [
        (place, line.strip())
        for place, line in enumerate(text.split("\n"), 1)
        if any(map(str.isalnum, line)) and not line.lstrip().startswith(("#", "```"))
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
    steps = []
    for place, words in items:
        line = " ".join(words)
        named = _NAMED_LINE.fullmatch(line)
        with located(f"line {place}"):
            steps.append(timed_step(named[1], named[2]) if named else timed_step("", line))
    return Script(" ".join(heading), tuple(steps))


def _read_table(text: str) -> Script:
    columns, rows = read_rows(text, ["text"])
    if not set(STEP_KEYS) <= set(columns):  # with all three there, no other can be a misspelling
        check_keys(columns, STEP_KEYS, "column")
    steps = []
    for line, row in rows:
        with located(f"line {line}"):
            seconds = _seconds(row["seconds"]) if row["seconds"] else None
            steps.append(Step(row["name"], row["text"], seconds))
    return Script("", tuple(steps))


def _seconds(cell: str) -> float:
    with suppress(ValueError):
        return float(cell)
    seconds, rest = take_seconds(cell if cell[-1].isalpha() else f"{cell} s")
    if seconds is None or rest:
        raise FineMotionError(f"seconds must be a number such as 2.5, not {cell[:40]!r}")
    return seconds


_READERS: dict[str, Callable[[str], Script]] = {
    ".txt": _read_lines,
    ".json": _read_json,
    ".csv": _read_table,
    ".tsv": _read_table,
}
