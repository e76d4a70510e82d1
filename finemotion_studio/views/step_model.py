"""The document's steps, as Qt's table wants them. The document owns the rows."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from engine.script import Step
from engine.step_files import seconds_in
from finemotion_studio.project import edits
from finemotion_studio.project.state import FPS, Plan
from finemotion_studio.session import Session
from finemotion_studio.views import theme
from finemotion_studio.views.labels import plain_tip, sentence

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NUMBER, ON, NAME, TEXT, SECONDS, LOCK = range(6)
_TITLES = ("", "On", "Name", "What the body does", "Seconds", "")
_TOP = QModelIndex()


def typed_in(plan: Plan, place: int, column: int, typed: str) -> Plan:
    step, typed = plan.steps[place], typed.strip()
    if column == SECONDS:
        step = replace(step, seconds=None if typed.lower() in ("", "auto") else seconds_in(typed))
    else:
        step = replace(step, name=typed) if column == NAME else replace(step, text=typed)
    return plan if step == plan.steps[place] else edits.put(plan, place, step)


class StepModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._plan = session, Plan()
        self._numbers: dict[str, int] = {}
        self._looks: list[tuple[object, ...]] = []
        session.document.subscribe(self._refresh)
        session.generating.changed.connect(self._refresh)
        self._refresh()

    def step(self, row: int) -> Step:
        return self._plan.steps[row]

    def number(self, row: int) -> int | None:
        """Steps that are off have none, as repeats do not count them."""
        return self._numbers.get(self.step(row).id)

    def is_edited(self, row: int) -> bool:
        return self.step(row).id in self._session.document.state.edited

    def _doubt(self, step: Step) -> str:
        return (
            "" if step.id in self._plan.locked else self._session.generating.doubts.get(step.id, "")
        )

    def _refresh(self) -> None:
        """Only the rows that look different are announced, so that an open editor is left alone."""
        state = self._session.document.state
        plan, frames = state.plan, state.motion.frames_of if state.motion else {}
        reordered = [step.id for step in plan.steps] != [step.id for step in self._plan.steps]
        if reordered:
            self.beginResetModel()
        self._plan, before = plan, self._looks
        self._numbers = {step.id: number for number, step in enumerate(plan.active, 1)}
        self._looks = [
            (
                s,
                self._numbers.get(s.id),
                s.id in plan.locked,
                s.id in state.edited,
                self._doubt(s),
                self._seconds(s, frames),
            )
            for s in plan.steps
        ]
        if reordered:
            self.endResetModel()
        elif rows := [n for n, look in enumerate(self._looks) if look != before[n]]:
            self.dataChanged.emit(self.index(rows[0], NUMBER), self.index(rows[-1], LOCK))

    @staticmethod
    def _seconds(step: Step, frames: dict[str, tuple[int, int]]) -> str:
        if step.seconds or step.id not in frames:
            return f"{step.seconds:g}" if step.seconds else "auto"
        return f"auto {(frames[step.id][1] - frames[step.id][0]) / FPS:.1f}"

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._plan.steps)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        return (
            _TITLES[section]
            if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() == ON:
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        free = index.isValid() and self.step(index.row()).id not in self._plan.locked
        if index.column() == NAME or (index.column() in (TEXT, SECONDS) and free):
            return flags | Qt.ItemFlag.ItemIsEditable
        return flags

    def _tip(self, step: Step, row: int, column: int) -> str:
        if column == NUMBER:
            return "Edited since the last take. " * self.is_edited(row) + "Drag to reorder."
        if column == LOCK:
            return "A locked step keeps its motion."
        controls = ["Follows a path."] * bool(step.route) + [
            f"Key poses: {len(step.poses)}."
        ] * bool(step.poses)
        return "\n".join(filter(None, [sentence(self._doubt(step)), *controls]))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        step = self.step(row)
        if role in (Role.DisplayRole, Role.EditRole):
            seconds = self._looks[row][-1] if step.seconds or role == Role.DisplayRole else ""
            return {NAME: step.name, TEXT: step.text, SECONDS: seconds}.get(column)
        if role == Role.ForegroundRole:
            dim = step.id in self._plan.off or (column == SECONDS and not step.seconds)
            return QColor(theme.DIM) if dim else None
        if role == Role.CheckStateRole and column == ON:
            return Qt.CheckState.Unchecked if step.id in self._plan.off else Qt.CheckState.Checked
        if role == Role.DecorationRole and column == LOCK:
            return (
                theme.icon("lock", theme.WARNING)
                if step.id in self._plan.locked
                else theme.icon("unlocked", "#8a909c")
            )
        if role == Role.DecorationRole and column == TEXT:
            if self._doubt(step):
                return theme.icon("warning", theme.WARNING)
            return (
                theme.icon("draw" if step.route else "pin", "#4fd6c0")
                if step.route or step.poses
                else None
            )
        return plain_tip(self._tip(step, row, column)) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            on = Qt.CheckState(value) == Qt.CheckState.Checked
            return self._session.edit(edits.switched, [index.row()], on)
        return self._session.edit(typed_in, index.row(), index.column(), str(value))
