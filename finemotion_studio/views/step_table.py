"""The steps as an editable table."""

from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from engine.errors import FineMotionError
from finemotion_studio.project import edits
from finemotion_studio.project.state import State
from finemotion_studio.session import Session
from finemotion_studio.views import theme
from finemotion_studio.views.step_editor import StepDelegate, typed
from finemotion_studio.views.step_model import (
    LOCK,
    NAME,
    NUMBER,
    ON,
    SECONDS,
    TEXT,
    StepModel,
    typed_in,
)

_Select = QItemSelectionModel.SelectionFlag


class StepTable(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._syncing = session, False
        self._pressed: QPoint | None = None
        self._drop_at: int | None = None
        self.steps = StepModel(session)
        self.steps.setParent(self)
        self.setModel(self.steps)
        generating = session.generating
        self.setItemDelegate(
            StepDelegate(self, lambda: generating.model.actions if generating.model else ())
        )
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setAccessibleName("Steps")
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(32)
        columns, letter = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("0")
        columns.setMinimumSectionSize(20)
        columns.setHighlightSections(False)
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for column, width in {
            NUMBER: 3 * letter + 10,
            ON: 28,
            NAME: 10 * letter,
            SECONDS: 8 * letter + 4,
            LOCK: 26,
        }.items():
            columns.resizeSection(column, width)
        columns.setSectionResizeMode(TEXT, QHeaderView.ResizeMode.Stretch)

        # Measuring wrapped text is slow, so only the rows in sight are fitted.
        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self._fit_rows)
        for signal in (
            columns.sectionResized,
            self.steps.dataChanged,
            self.steps.modelReset,
            self.verticalScrollBar().valueChanged,
            self.verticalScrollBar().rangeChanged,
        ):
            signal.connect(lambda *_: self._fitting.start())
        self.steps.modelReset.connect(self._show_selection)
        session.looked.connect(self._show_selection)
        self.selectionModel().selectionChanged.connect(self._selected)

    def _fit_rows(self) -> None:
        row = max(0, self.rowAt(0))
        while row < self.steps.rowCount() and self.rowViewportPosition(row) < self.height():
            self.resizeRowToContents(row)
            row += 1

    def _rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def _selected(self) -> None:
        if not self._syncing:
            self._session.select([self.steps.step(row).id for row in self._rows()])
            motion, playback = self._session.document.state.motion, self._session.playback
            frames = (
                motion.frames_of.get(next(iter(self._session.selection)))
                if motion and len(self._session.selection) == 1
                else None
            )
            if frames and not frames[0] <= playback.frame < frames[1]:
                playback.seek(frames[0])

    def _show_selection(self) -> None:
        rows = [
            n
            for n in range(self.steps.rowCount())
            if self.steps.step(n).id in self._session.selection
        ]
        if rows == self._rows():
            return
        chosen = QItemSelection()
        for row in rows:
            chosen.select(self.steps.index(row, NUMBER), self.steps.index(row, LOCK))
        self._syncing = True
        self.selectionModel().select(chosen, _Select.ClearAndSelect)
        if rows:
            self.selectionModel().setCurrentIndex(self.steps.index(rows[0], TEXT), _Select.NoUpdate)
            self.scrollTo(self.currentIndex())
        self._syncing = False

    def edit_cell(self, row: int, column: int) -> None:
        self.setFocus()
        self.setCurrentIndex(self.steps.index(row, column))
        if self.steps.flags(self.currentIndex()) & Qt.ItemFlag.ItemIsEditable:
            self.edit(self.currentIndex())
        else:
            self._session.failed.emit("that step is locked; unlock it first")

    def finish_editing(self) -> None:
        """Take in what is typed in an open cell, as a shortcut does not move the focus."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, self.itemDelegate().EndEditHint.NoHint)

    def with_typing(self) -> State:
        """The project as it would be if the open cell were finished."""
        state, index = self._session.document.state, self.currentIndex()
        if editor := self.indexWidget(index):
            with suppress(FineMotionError):
                plan = typed_in(state.plan, index.row(), index.column(), typed(editor))
                return state if plan is state.plan else replace(state, plan=plan)
        return state

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index, idle = self.currentIndex(), self.state() != self.State.EditingState
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and index.isValid() and idle:
            self.edit_cell(
                index.row(), index.column() if index.column() in (NAME, SECONDS) else TEXT
            )
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index, self._pressed = self.indexAt(event.position().toPoint()), None
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and index.column() == LOCK:
            self.finish_editing()
            locked = self.steps.step(index.row()).id in self._session.document.plan.locked
            self._session.lock([index.row()], not locked)
            return
        if plain and index.isValid() and index.column() != ON:
            self._pressed = event.position().toPoint()
            if len(self._rows()) > 1 and index.row() in self._rows():
                return  # it may be a drag of them all
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._pressed is None:
            super().mouseMoveEvent(event)
        elif (
            self._drop_at is not None
            or (at - self._pressed).manhattanLength() > QApplication.startDragDistance()
        ):
            bar = self.verticalScrollBar()
            bar.setValue(
                bar.value() + min(0, at.y() - 12) + max(0, at.y() + 12 - self.viewport().height())
            )
            row = self.rowAt(max(0, at.y()))
            lower = row >= 0 and at.y() > self.rowViewportPosition(row) + self.rowHeight(row) / 2
            self._drop_at = self.steps.rowCount() if row < 0 else row + lower
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, before, self._pressed, self._drop_at = self._pressed, self._drop_at, None, None
        if before is not None:
            self._session.edit(edits.moved, self._rows(), before)
            self.viewport().update()
        elif pressed is not None and len(self._rows()) > 1:
            self.selectRow(self.rowAt(pressed.y()))
        else:
            super().mouseReleaseEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._drop_at is not None:
            above = self._drop_at - 1
            y = self.rowViewportPosition(above) + self.rowHeight(above) if self._drop_at else 1
            with QPainter(self.viewport()) as painter:
                painter.fillRect(0, y - 1, self.width(), 3, QColor(theme.WARNING))
