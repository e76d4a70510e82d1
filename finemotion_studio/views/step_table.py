"""The steps as an editable table. The document owns the rows."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from engine.errors import FineMotionError
from finemotion_studio.document import Document

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NAME, TEXT, SECONDS = range(3)
_TITLES = ("Name", "What the body does", "Seconds")
_TOP = QModelIndex()


def _seconds(typed: str) -> float | None:
    number = typed.strip().lower().removesuffix("s").replace(",", ".")
    try:
        return None if number in ("", "auto") else float(number)
    except ValueError:
        raise FineMotionError(
            f"seconds must be a number, or empty for automatic, not {typed!r}"
        ) from None


class StepModel(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._steps = document, document.state.steps
        document.subscribe(self._refresh)

    def _refresh(self) -> None:
        steps = self._document.state.steps
        if [step.id for step in steps] != [step.id for step in self._steps]:
            self.beginResetModel()
            self._steps = steps
            self.endResetModel()
        elif steps:
            self._steps = steps
            self.dataChanged.emit(self.index(0, 0), self.index(len(steps) - 1, SECONDS))

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._steps)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role != Role.DisplayRole:
            return None
        return _TITLES[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return (
            super().flags(index) | Qt.ItemFlag.ItemIsEditable
            if index.isValid()
            else super().flags(index)
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        step = self._steps[index.row()]
        if index.column() == SECONDS and step.seconds is None and role != Role.EditRole:
            clip = self._document.state.clip
            spans = [span for span in (clip.spans if clip else ()) if span.step.id == step.id]
            shown = f"auto {spans[0].end_s - spans[0].start_s:.1f}" if spans else "auto"
            return {Role.DisplayRole: shown, Role.ForegroundRole: QColor("#8d939c")}.get(Role(role))
        if role in (Role.DisplayRole, Role.EditRole):
            return (step.name, step.text, f"{step.seconds:g}" if step.seconds else "")[
                index.column()
            ]
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        step, typed = self._steps[index.row()], str(value).strip()
        try:
            if index.column() == SECONDS:
                step = replace(step, seconds=_seconds(typed))
            else:
                step = (
                    replace(step, name=typed)
                    if index.column() == NAME
                    else replace(step, text=typed)
                )
        except FineMotionError as error:
            self.refused.emit(str(error))
            return False
        self._document.put(index.row(), step)
        return True


class StepTable(QTableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.steps = StepModel(document)
        self.steps.setParent(self)
        self.setModel(self.steps)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        columns, rows = self.horizontalHeader(), self.verticalHeader()
        columns.setDefaultSectionSize(90)
        columns.setSectionResizeMode(TEXT, QHeaderView.ResizeMode.Stretch)
        columns.setHighlightSections(False)
        columns.sectionResized.connect(self.resizeRowsToContents)
        rows.setMinimumSectionSize(30)
        rows.setMinimumWidth(26)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        rows.setSectionsMovable(True)
        rows.setToolTip("Drag a step's number to reorder")
        rows.sectionMoved.connect(self._dragged)

    def _dragged(self, _: int, place: int, to: int) -> None:
        rows = self.verticalHeader()
        rows.blockSignals(True)
        rows.moveSection(to, place)  # the document reorders the steps, not the header
        rows.blockSignals(False)
        self.move_step(place, to)

    def move_step(self, place: int, to: int) -> None:
        self._document.move(place, to)
        self.selectRow(to)

    def selected(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def finish_editing(self) -> None:
        """Take in what is typed in an open cell, as a shortcut does not move the focus."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, self.itemDelegate().EndEditHint.NoHint)
