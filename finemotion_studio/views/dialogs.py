"""The questions that the window asks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QInputDialog,
    QMessageBox,
    QWidget,
)

from engine.controls import FURTHEST_M, Route
from finemotion_studio.views.labels import plain_label

Kinds = Mapping[str, Sequence[str]]  # the suffixes of each kind of file, by its title
_Answer = QMessageBox.StandardButton


def _filter(title: str, suffixes: Sequence[str]) -> str:
    return f"{title} ({' '.join('*' + suffix for suffix in suffixes)})"


def _ask(parent: QWidget, text: str, answers: _Answer, default: _Answer) -> _Answer:
    box = QMessageBox(QMessageBox.Icon.Question, "FineMotion Studio", text, answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    return _Answer(box.exec())


def ask_open_path(parent: QWidget, title: str, folder: Path, kinds: Kinds) -> Path | None:
    every = (
        {"All that can be read": [s for each in kinds.values() for s in each]}
        if len(kinds) > 1
        else {}
    )
    filters = ";;".join(_filter(*kind) for kind in {**every, **kinds}.items())
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), filters)
    return Path(name) if name else None


def ask_to_replace(parent: QWidget, paths: Sequence[Path]) -> bool:
    there = [path.name for path in paths if path.exists()]
    text = f"{', '.join(there[:5])}{' and others' * (len(there) > 5)}: replace what is there?"
    return not there or _ask(parent, text, _Answer.Yes | _Answer.No, _Answer.No) == _Answer.Yes


def ask_save_path(parent: QWidget, title: str, start: Path, kinds: Kinds) -> Path | None:
    """`kinds` has one entry, and the name is given its suffix."""
    ((kind, (suffix, *_)),) = kinds.items()
    name, _ = QFileDialog.getSaveFileName(parent, title, str(start), _filter(kind, [suffix]))
    if not name or name.lower().endswith(suffix):
        return Path(name) if name else None
    # The dialog's own prompt was about the name without its suffix.
    return Path(name + suffix) if ask_to_replace(parent, [Path(name + suffix)]) else None


def ask_to_save(parent: QWidget) -> bool | None:
    """None is to go back."""
    answers = _Answer.Save | _Answer.Discard | _Answer.Cancel
    answer = _ask(parent, "Save the changes to this project?", answers, _Answer.Save)
    return {_Answer.Save: True, _Answer.Discard: False}.get(answer)


def ask_to_recover(parent: QWidget, name: str) -> bool | None:
    """None is to be asked again next time."""
    text = (
        f"The Studio did not close properly. Recover the unsaved work on {name or 'a new project'}?"
    )
    answer = _ask(parent, text, _Answer.Yes | _Answer.Discard | _Answer.Cancel, _Answer.Yes)
    return {_Answer.Yes: True, _Answer.Discard: False}.get(answer)


def ask_text(parent: QWidget, title: str, question: str, text: str = "") -> str | None:
    answer, given = QInputDialog.getText(parent, title, question, text=text)
    return answer.strip() if given else None


def ask_number(parent: QWidget, title: str, question: str, number: int, most: int) -> int | None:
    answer, given = QInputDialog.getInt(parent, title, question, number, 0, most)
    return answer if given else None


def ok_or_cancel(dialog: QDialog, ok: str = "OK") -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    buttons.addButton(ok, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def ask_target(parent: QWidget, route: Route | None) -> Route | None:
    """The route with its last point and facing as typed."""
    route = route or Route(((0, 3),))
    dialog = QDialog(parent)
    dialog.setWindowTitle("Target")
    x, z = (QDoubleSpinBox(minimum=-FURTHEST_M, maximum=FURTHEST_M, suffix=" m") for _ in "xz")
    facing = QDoubleSpinBox(minimum=-360, maximum=360, decimals=0, suffix="°")
    for box, value in zip((x, z, facing), (*route.points[-1], route.facing or 0), strict=True):
        box.setValue(value)
    faces = QCheckBox("End facing left by")
    faces.setChecked(route.facing is not None)
    facing.valueChanged.connect(lambda: faces.setChecked(True))
    form = QFormLayout(dialog)
    form.addRow(plain_label("From where the take starts:"))
    form.addRow("&Left (X)", x)
    form.addRow("&Ahead (Z)", z)
    form.addRow(faces, facing)
    form.addRow(ok_or_cancel(dialog))
    if not dialog.exec():
        return None
    return Route(
        (*route.points[:-1], (x.value(), z.value())), facing.value() if faces.isChecked() else None
    )
