"""Reading what a study is made from: lists of prompts, and language models' replies."""

import re
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import FineMotionError, located
from engine.files import read_text
from engine.json_fields import check_keys, parse_json, text_field
from engine.planning import chat, choose_planner
from engine.planning.description import check_description
from engine.planning.marks import has_marks, parse_marks, timed_step
from engine.script import Script, check_text
from engine.step_files import script_from_json
from engine.study.design import GROUPS, check_size, clean_name
from engine.tables import read_rows

PROMPT_SUFFIXES = (".csv", ".tsv", ".jsonl")
MOST_BYTES = 200_000_000  # room for the replies to a whole data set
_COLUMNS = ("name", "group", "description", "steps")
# A heading that announces code, or a call that opens a line, a list entry or a marked step.
_CODE = re.compile(
    r"pseudo[- ]?code|(?:^|[>:]|\d[.)])[ \t`*-]{0,12}[a-z_][\w.]{0,60}\((?!s\))", re.I | re.M
)
_FIRST_STEP = re.compile(r"<\s{0,3}step[ _]{0,3}1\b", re.I)


class Entry(NamedTuple):
    name: str
    group: str
    description: str
    written: Script | None

    def script(self) -> Script:
        """Where no steps are written, those of the built-in planner."""
        with located(f"prompt {self.name}"):
            return self.written or choose_planner("builtin").plan(self.description)


class Reply(NamedTuple):
    design: str
    caption: str
    text: str

    @property
    def has_code(self) -> bool:
        """The builder asks for code as a second run of steps, which need not look like calls."""
        return bool(_CODE.search(self.text)) or len(_FIRST_STEP.findall(self.text)) > 1


def example_prompts() -> str:
    """The text of a prompts table, with 9 basic and 21 composite prompts."""
    return resources.files("assets").joinpath("study_prompts.csv").read_text("utf-8")


def _text(path: Path) -> str:
    if "\0" in (text := read_text(path, MOST_BYTES)):
        raise FineMotionError(f"{path} is not UTF-8 text; save it as UTF-8")
    return text


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            with located(f"line {number}"):
                if not isinstance(fields := parse_json(line), dict):
                    raise FineMotionError("each line must hold one whole JSON object")
            yield number, fields


def read_prompts(path: Path | None) -> list[Entry]:
    """From a table or JSON Lines. With no path, the example set."""
    if path and path.suffix.lower() not in PROMPT_SUFFIXES:
        raise FineMotionError(f"{path}: a prompts file's name ends in {', '.join(PROMPT_SUFFIXES)}")
    text = _text(path) if path else example_prompts()
    entries: dict[str, Entry] = {}
    is_json = path and path.suffix.lower() == ".jsonl"
    with located(str(path)):
        if is_json:
            rows = list(_objects(text))
        else:
            columns, rows = read_rows(text, ["description"])
            if not set(_COLUMNS) <= set(columns):
                check_keys(columns, _COLUMNS, "column")
        check_size(len(rows))
        tagged = any(fields.get("group") for _, fields in rows)
        for line, fields in rows:
            with located(f"line {line}"):
                if is_json:
                    check_keys(list(fields), _COLUMNS)
                entry = _entry(fields, len(entries) + 1, tagged)
                if entries.setdefault(entry.name.casefold(), entry) is not entry:
                    raise FineMotionError(f"the name {entry.name!r} is used twice")
        if not entries:
            raise FineMotionError("there are no prompts")
    return list(entries.values())


def _entry(fields: dict[str, Any], number: int, tagged: bool) -> Entry:
    name = clean_name(text_field(fields, "name") or str(number), "a prompt's")
    group = text_field(fields, "group").lower()
    if tagged and group not in GROUPS:
        raise FineMotionError(f"the group must be basic or composite, not {group[:40]!r}")
    description, steps = check_description(text_field(fields, "description")), fields.get("steps")
    if not steps:
        return Entry(name, group, description, None)
    if not isinstance(steps, str):
        script = script_from_json({"description": description, "steps": steps}, None)
    elif has_marks(steps := text_field(fields, "steps")):
        script = Script(description, tuple(parse_marks(steps)[1]))
    else:
        parts = filter(None, map(str.strip, steps.split("|")))
        script = Script(description, tuple(timed_step("", part) for part in parts))
    return Entry(name, group, description, script)


def read_replies(path: Path) -> list[Reply]:
    """The data set builder's raw replies, less a reasoning model's drafts. Some may be empty."""
    text, replies = _text(path), []
    with located(str(path)):
        for line, fields in _objects(text):
            with located(f"line {line}"):
                if missing := [key for key in ("design", "caption", "reply") if key not in fields]:
                    raise FineMotionError(f'there is no "{missing[0]}"')
                caption, reply = text_field(fields, "caption"), text_field(fields, "reply")
                check_text(caption, "the caption")
                design = clean_name(text_field(fields, "design"), "a design's")
                answer = chat.Reply(reply, "", False, None).answer.strip()
                replies.append(Reply(design, caption, answer))
    return replies
