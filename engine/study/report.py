"""Results as plain text, as CSV files and as one HTML page."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from engine.files import write_bytes
from engine.study.results import Cell, Plot, Table
from engine.study.statistics import Estimate

COLOURS = ("#3b7ddd", "#2fa878", "#e0902f")  # of a plot's columns
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #20242b; max-width: 62em; margin: 2em auto;
       padding: 0 1em }
h2 { margin: 1.8em 0 0 } p { color: #5c6470; margin: .2em 0 .8em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .3em 1.2em .3em 0; white-space: pre-wrap;
         overflow-wrap: break-word; max-width: 30em; border-bottom: 1px solid #d9dde3 }
svg { display: block; max-width: 100%; margin-top: 1em; font-size: 13px }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_NAMES_PX, _AXIS_PX, _MARK_PX = 200, 520, 14


def shown(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        interval = "" if cell.low is None else f" [{cell.low:z.2f}, {cell.high:z.2f}]"
        return f"{cell.value:z.2f}{interval}"
    if isinstance(cell, float):
        return "<0.001" if 1e-9 < cell < 0.001 else f"{cell:z.3f}"
    return "-" if cell is None else str(cell)


def marks(table: Table, plot: Plot) -> Iterator[tuple[int, float, Estimate]]:
    """Each estimate with its place among the plot's columns, and how many rows down it stands."""
    for place, row in enumerate(table.rows):
        for series, column in enumerate(plot.columns):
            if isinstance(cell := row[column], Estimate):
                yield series, place + (series + 1) / (len(plot.columns) + 1), cell


def as_text(table: Table) -> str:
    """A terminal would obey control characters in a comment, so they become spaces."""
    rows = [
        ["".join(c if c.isprintable() else " " for c in shown(cell)) for cell in row]
        for row in (table.columns, *table.rows)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
    return "\n".join([table.title, *lines])


def _for_spreadsheet(cell: Cell) -> Cell:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str):
        start = unicodedata.normalize("NFKC", cell).lstrip()
        return "'" * start.startswith(("=", "+", "-", "@")) + cell
    return round(cell, 6) if isinstance(cell, float) else cell


def as_csv(table: Table) -> bytes:
    """An estimate takes three columns."""
    wide = {n for row in table.rows for n, cell in enumerate(row) if isinstance(cell, Estimate)}
    wide |= set(table.plot.columns if table.plot else ())
    content = io.StringIO()
    writer = csv.writer(content, quoting=csv.QUOTE_NONNUMERIC)
    for row in (table.columns, *table.rows):
        cells: list[Cell] = []
        for place, cell in enumerate(row):
            if place not in wide:
                cells.append(cell)
            elif row is table.columns:
                cells += [cell, f"{cell} low", f"{cell} high"]
            else:
                cells += cell if isinstance(cell, Estimate) else [None] * 3
        writer.writerow(map(_for_spreadsheet, cells))
    return content.getvalue().encode("utf-8-sig", errors="replace")


def _svg(table: Table, plot: Plot) -> str:
    def x(value: float) -> str:
        return f"{_NAMES_PX + _AXIS_PX * (value - plot.low) / (plot.high - plot.low):.1f}"

    pitch = _MARK_PX * (len(plot.columns) + 2)
    height, parts = pitch * len(table.rows), []
    for tick in (plot.low + (plot.high - plot.low) * n / 4 for n in range(5)):
        parts.append(f'<path d="M{x(tick)} 0V{height}" stroke="#d9dde3"/>')
        parts.append(f'<text x="{x(tick)}" y="{height + 16}" text-anchor="middle">{tick:g}</text>')
    for place, row in enumerate(table.rows):
        at = f'x="{_NAMES_PX - 14}" y="{pitch * (place + 0.5) + 4}" text-anchor="end"'
        parts.append(f"<text {at}>{escape(shown(row[0])[:26])}</text>")
    for series, down, (value, low, high) in marks(table, plot):
        y, colour = f"{pitch * down:.1f}", COLOURS[series]
        if low is not None and high is not None:
            parts.append(f'<path d="M{x(low)} {y}H{x(high)}" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<circle cx="{x(value)}" cy="{y}" r="4" fill="{colour}"/>')
    for series, column in enumerate(plot.columns):
        at = f'x="{_NAMES_PX + 150 * series}" y="{height + 38}" fill="{COLOURS[series]}"'
        parts.append(f"<text {at}>● {escape(table.columns[column])}</text>")
    width, height = _NAMES_PX + _AXIS_PX + 20, height + 46
    size = f'width="{width}" viewBox="0 0 {width} {height}"'
    return f'<svg {size} role="img" aria-label="{escape(table.title)}">{"".join(parts)}</svg>'


def as_html(title: str, tables: Sequence[Table]) -> bytes:
    """It runs no script and fetches nothing."""

    def line(tag: str, cells: Sequence[Cell]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(shown(c))}</{tag}>" for c in cells) + "</tr>"

    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>",
    ]
    for table in (each for each in tables if each.rows):
        parts += [f"<h2>{escape(table.title)}</h2><p>{escape(table.note)}</p><table>"]
        parts += [line("th", table.columns), *(line("td", row) for row in table.rows), "</table>"]
        parts += [_svg(table, table.plot)] if table.plot else []
    return "\n".join([*parts, "</html>\n"]).encode(errors="replace")


def report_files(title: str, tables: Sequence[Table], answers: Table) -> dict[str, bytes]:
    files = {f"{table.name}.csv": as_csv(table) for table in (*tables, answers)}
    return {"report.html": as_html(title, tables), **files}


def write_report(folder: Path, files: dict[str, bytes]) -> str:
    for name, content in files.items():
        write_bytes(folder / name, content)
    return f"Wrote report.html and {len(files) - 1} CSV files to {folder}"
