"""The questions that the window asks."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


def ask_save_path(parent: QWidget, title: str, last: Path, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` gives the title of each suffix. The dialog opens on the `last` path chosen."""
    filters = {suffix: f"{kind} (*{suffix})" for suffix, kind in kinds.items()}
    offered = ";;".join(filters.values())
    name, chosen = QFileDialog.getSaveFileName(
        parent, title, str(last), offered, filters[last.suffix.lower()]
    )
    if not name or Path(name).suffix.lower() in kinds:
        return Path(name) if name else None
    path = Path(name + next((s for s in kinds if filters[s] == chosen), last.suffix))
    # The dialog's own prompt was about the name without its suffix.
    if (
        path.exists()
        and QMessageBox.question(parent, title, "That file exists. Replace it?")
        != QMessageBox.StandardButton.Yes
    ):
        return None
    return path


def ask_to_discard(parent: QWidget, what: str) -> bool:
    buttons = QMessageBox.StandardButton
    text = f"{what}\nClose anyway?"
    answer = QMessageBox.question(
        parent, "Close", text, buttons.Discard | buttons.Cancel, buttons.Cancel
    )
    return answer == buttons.Discard
