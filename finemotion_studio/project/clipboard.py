"""Steps as text that is copied and pasted."""

import csv
import io
import re
from collections.abc import Sequence

from engine.errors import FineMotionError, located
from engine.planning.marks import has_marks
from engine.script import Step
from engine.step_files import MOST_BYTES, STEP_KEYS, read_lines, read_table, seconds_in

_FORMULA = ("=", "+", "-", "@")


def _cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula; after an apostrophe it does not."""
    text = " ".join(text.split())
    return "'" * text.lstrip("'").startswith(_FORMULA) + text


def to_text(steps: Sequence[Step]) -> str:
    """Rows that a spreadsheet takes: name, text and seconds."""
    text = io.StringIO()
    rows = [(_cell(s.name), _cell(s.text), f"{s.seconds:g}" if s.seconds else "") for s in steps]
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _row(cells: list[str]) -> Step:
    """Text; name and text; either with seconds after it; any of those after a number."""
    cells = [" ".join(cell.split()) for cell in cells]
    cells = [
        cell[cell.startswith("'") and cell.lstrip("'").startswith(_FORMULA) :] for cell in cells
    ]
    while not cells[-1]:
        cells.pop()
    numbered = len(cells) > 3 or (len(cells) == 3 and not cells[2][0].isdigit())
    if numbered and cells[0].isdigit():
        cells.pop(0)
    timed = len(cells) > 2 or (len(cells) == 2 and cells[1][0].isdigit() and len(cells[1]) < 12)
    seconds = seconds_in(cells.pop()) if timed else None
    if len(cells) > 2:
        raise FineMotionError("a row has more cells than a name, a text and seconds")
    return Step(cells[0] if len(cells) == 2 else "", cells[-1], seconds)


def from_text(text: str) -> tuple[Step, ...]:
    """Plain or numbered lines, spreadsheet rows with or without a header, or step marks."""
    if len(text) > MOST_BYTES:
        raise FineMotionError(f"the clipboard holds more than the limit of {MOST_BYTES / 1e6:g} MB")
    if not text.strip():
        raise FineMotionError("the clipboard holds no text")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    lines = [line for line in text.split("\n") if line.strip()]
    # Word processors put a tab before a list's items, or after their numbers.
    is_list = all(re.fullmatch(r"\s*(\S{0,3}[^\w\s]\t)?[^\t]*", line) for line in lines)
    if has_marks(text) or is_list:
        return read_lines(text).steps
    try:
        rows = [row for row in csv.reader(io.StringIO(text), "excel-tab") if "".join(row).strip()]
    except csv.Error as error:
        raise FineMotionError(f"the pasted rows cannot be read: {error}") from error
    if STEP_KEYS[1] in (cell.strip().lower() for cell in rows[0]):
        return read_table(text).steps
    steps = []
    for number, row in enumerate(rows, 1):
        with located(f"row {number}"):
            steps.append(_row(row))
    return tuple(steps)
