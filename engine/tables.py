"""Tables as people and spreadsheets save them."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence

from engine.errors import FineMotionError

Row = dict[str, str]  # an absent column reads as ""


def _names(cells: list[str]) -> list[str]:
    return [cell.lower().replace(" ", "_") for cell in cells]


def read_rows(text: str, required: Sequence[str]) -> tuple[list[str], list[tuple[int, Row]]]:
    """The column names, and each row that is not blank with its line number.

    The header is the first row that has the `required` columns, so a title above it is passed over.
    """
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        header: list[str] = []
        rows: list[tuple[int, Row]] = []
        try:
            for row in reader:
                cells = [" ".join(cell.split()) for cell in row]
                if not header:
                    header = _names(cells) if set(required) <= set(_names(cells)) else []
                elif any(cells[len(header) :]):
                    raise FineMotionError(
                        f"line {reader.line_num}: more cells than columns; "
                        "put text that holds a comma in quotes"
                    )
                elif any(cells) and _names(cells) != header:
                    rows.append(
                        (reader.line_num, defaultdict(str, zip(header, cells, strict=False)))
                    )
        except csv.Error as error:
            if header:
                raise FineMotionError(f"line {reader.line_num}: bad quoting ({error})") from error
        if columns := [name for name in header if name]:
            if len(set(columns)) < len(columns):
                raise FineMotionError("the header names a column twice")
            return columns, rows
    raise FineMotionError(f"the table needs a header row with the columns: {', '.join(required)}")
