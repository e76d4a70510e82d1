"""Reading JSON that people have typed."""

import difflib
import json
import re
from collections.abc import Sequence
from typing import Any

from engine.errors import FineMotionError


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
            close = difflib.get_close_matches(key[:40].lower(), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"use {', '.join(known)}"
            raise FineMotionError(f"unknown {what} {key[:40]!r}; {hint}")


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
