"""Scores as JSON, as a Markdown table and as plots."""

import io
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure

from engine.evaluation.metrics import Estimate
from engine.files import write_bytes

Table = Mapping[str, Mapping[str, Estimate]]

# Each metric's title and decimals. An arrow to the right means: the nearer real motion the better.
COLUMNS = {
    "fid": ("FID ↓", 3),
    "top_1": ("Top 1 ↑", 3),
    "top_2": ("Top 2 ↑", 3),
    "top_3": ("Top 3 ↑", 3),
    "mm_distance": ("MM-distance ↓", 3),
    "diversity": ("Diversity →", 3),
    "multimodality": ("Multimodality ↑", 3),
    "foot_slide": ("Foot slide, cm/s →", 1),
    "jerk": ("Jerk, m/s³ →", 1),
}


def _measured(table: Table) -> list[str]:
    return [metric for metric in COLUMNS if any(metric in row for row in table.values())]


def _cell(estimate: Estimate | None, decimals: int) -> str:
    if estimate is None:
        return ""
    spread = "" if estimate.interval is None else f" ± {estimate.interval:.{decimals}f}"
    return f"{estimate.mean:.{decimals}f}{spread}"


def markdown(table: Table) -> str:
    shown = _measured(table)
    rows = [["", *(COLUMNS[metric][0] for metric in shown)], ["---"] * (len(shown) + 1)]
    for name, row in table.items():
        title = re.sub(r"([\\|<>*`\[\]])", r"\\\1", " ".join(name.split()))
        rows.append([title, *(_cell(row.get(metric), COLUMNS[metric][1]) for metric in shown)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def plots(table: Table) -> bytes:
    """A PNG with a panel for each metric."""
    shown, height = _measured(table), 1 + 0.35 * len(table)
    lines = -(-len(shown) // 3)
    figure = Figure(figsize=(11, lines * height), layout="constrained")
    panels = figure.subplots(lines, 3, sharey=True, squeeze=False).ravel()
    for panel, metric in zip(panels, shown, strict=False):
        for place, row in enumerate(table.values()):
            if each := row.get(metric):
                panel.barh(place, each.mean, xerr=each.interval, color=f"C{place}", capsize=3)
        panel.set_title(COLUMNS[metric][0])
        panel.set_yticks(range(len(table)), list(table), parse_math=False)
    for panel in panels[len(shown) :]:
        panel.set_visible(False)
    panels[0].invert_yaxis()
    content = io.BytesIO()
    figure.savefig(content, format="png")
    return content.getvalue()


def write_report(folder: Path, table: Table, method: Mapping[str, object]) -> None:
    """`method` says how the figures were made, and goes into the JSON."""
    rows = {name: {m: asdict(each) for m, each in row.items()} for name, row in table.items()}
    stored = {"version": 1, "method": method, "rows": rows}
    write_bytes(folder / "scores.json", json.dumps(stored, indent=2).encode())
    write_bytes(folder / "scores.md", markdown(table).encode(errors="replace"))
    write_bytes(folder / "scores.png", plots(table))
