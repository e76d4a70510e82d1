"""Asking where to save a clip."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget


def ask_export_path(parent: QWidget) -> Path | None:
    from engine.formats import FORMATS

    suffixes = {f"{entry.title} (*{suffix})": suffix for suffix, entry in FORMATS.items()}
    dialog = QFileDialog(parent, "Export motion")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    # The dialog adds the suffix itself, so that its overwrite prompt is about the real name.
    dialog.setDefaultSuffix(next(iter(FORMATS)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile("motion")
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None
