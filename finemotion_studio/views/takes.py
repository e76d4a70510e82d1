"""The list of takes, newest first."""

from functools import lru_cache
from typing import Any, cast

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from finemotion_studio.project.state import Motion, Take
from finemotion_studio.session import Session
from finemotion_studio.viewer.figures import portrait
from finemotion_studio.viewer.renderer import renderer
from finemotion_studio.views import theme
from finemotion_studio.views.labels import plain_tip
from finemotion_studio.views.step_model import Index, Role

_PICTURE = QSize(48, 56)
_TOP = QModelIndex()


@lru_cache(256)
def _thumbnail(motion: Motion) -> QImage:
    drawer = renderer()
    return drawer.render(portrait(motion), _PICTURE * 2) if drawer else QImage()


def _buttons(row: QRect) -> tuple[QRect, QRect]:
    """Where the star and the overlay mark are."""
    return QRect(row.right() - 22, row.top() + 6, 17, 17), QRect(
        row.right() - 22, row.top() + 26, 17, 17
    )


class _Model(QAbstractListModel):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.session = session
        self.takes: tuple[Take, ...] = ()

    def refresh(self) -> None:
        takes = self.session.document.state.takes[::-1]
        if [take.number for take in takes] != [take.number for take in self.takes]:
            self.beginResetModel()
            self.takes = takes
            self.endResetModel()
        self.takes = takes

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.takes)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        take = self.takes[index.row()]
        if role == Role.ToolTipRole:
            motion = take.motion
            steps = ", ".join((step.name or step.text)[:30] for step in motion.plan.active[:12])
            lines = (
                take.note,
                motion.plan.description[:200],
                steps,
                f"Seed {motion.seed}, {motion.model}",
            )
            return plain_tip("\n".join(filter(None, lines)))
        return take.title if role == Role.AccessibleTextRole else None


class _Delegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(150, max(_PICTURE.height(), 3 * option.fontMetrics.lineSpacing()) + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, row = cast(_Model, index.model()), option.rect
        take = model.takes[index.row()]
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(row, option.palette.highlight())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRect(row.topLeft(), _PICTURE).translated(4, 4), _thumbnail(take.motion))
        star, overlay = _buttons(row)
        theme.icon(*(("star-solid", theme.WARNING) if take.starred else ("star", "#7b818d"))).paint(
            painter, star
        )
        theme.icon(
            "overlay", theme.WARNING if take.motion is model.session.overlay else "#7b818d"
        ).paint(painter, overlay)
        steps = ", ".join(step.name or step.text for step in take.motion.plan.active[:6])
        lines = (
            take.title,
            f"{take.motion.seconds:.1f} s · seed {take.motion.seed}",
            take.note or steps,
        )
        for place, text in enumerate(lines):
            line = row.adjusted(
                _PICTURE.width() + 10,
                5 + place * (row.height() - 8) // 3,
                -4 if place == 2 else -24,
                0,
            )
            painter.setPen(QColor(theme.TEXT if place == 0 or text == take.note else "#a7adb8"))
            painter.drawText(
                line,
                Qt.TextFlag.TextSingleLine,
                option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, line.width()),
            )
        painter.restore()


class TakeList(QListView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._takes, self._syncing = session, _Model(session, self), False
        self.setModel(self._takes)
        self.setItemDelegate(_Delegate(self))
        self.setUniformItemSizes(True)
        self.setAccessibleName("Takes")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self._chosen)
        session.document.subscribe(self._refresh)
        session.looked.connect(self.viewport().update)

    def sizeHint(self) -> QSize:
        return QSize(220, 300)

    def _refresh(self) -> None:
        self._syncing = True
        self._takes.refresh()
        for row, take in enumerate(self._takes.takes):
            if take.number == self._session.document.state.shown:
                self.selectionModel().setCurrentIndex(
                    self._takes.index(row), QItemSelectionModel.SelectionFlag.ClearAndSelect
                )
        self._syncing = False
        self.viewport().update()

    def _chosen(self) -> None:
        if not self._syncing and self.selectedIndexes():
            self._session.document.show_take(self._takes.takes[self.selectedIndexes()[0].row()])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, session = event.position().toPoint(), self._session
        index = self.indexAt(at)
        star, overlay = (
            each.adjusted(-3, -2, 3, 1).contains(at) for each in _buttons(self.visualRect(index))
        )
        if not index.isValid():
            return
        take = self._takes.takes[index.row()]
        if star:
            session.document.mark_take(take, not take.starred, take.note)
        elif overlay or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            session.set_overlay(None if session.overlay is take.motion else take.motion)
        else:
            super().mousePressEvent(event)
