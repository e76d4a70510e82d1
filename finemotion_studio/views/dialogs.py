"""The questions that the window asks."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


def ask_save_path(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` gives the title of each suffix; the first is the default."""
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    # The dialog adds the suffix itself, so that its overwrite prompt is about the real name.
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(name)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def ask_to_discard(parent: QWidget, what: str) -> bool:
    buttons = QMessageBox.StandardButton
    text = f"{what}\nClose anyway?"
    answer = QMessageBox.question(
        parent, "Close", text, buttons.Discard | buttons.Cancel, buttons.Cancel
    )
    return answer == buttons.Discard
