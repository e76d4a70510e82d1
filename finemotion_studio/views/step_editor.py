"""How the step table's cells are drawn and edited."""

from collections.abc import Callable, Collection
from typing import cast

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QObject,
    QPointF,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QTextCursor
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCompleter,
    QPlainTextEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from finemotion_studio.views import theme
from finemotion_studio.views.step_model import NAME, NUMBER, TEXT, Index, StepModel
lazy from finemotion_studio.project.suggestions import suggestions

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TextEditor(QPlainTextEdit):
    """It wraps its text, and suggests the model's vocabulary."""

    entered = Signal()

    def __init__(self, parent: QWidget, actions: Collection[str]) -> None:
        super().__init__(parent, tabChangesFocus=True)
        self._actions, self._offered = actions, QStringListModel(self)
        self.completer = QCompleter(self._offered, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setMaxVisibleItems(12)
        self.popup.setObjectName("suggestions")
        self.completer.activated.connect(self._take)

    @property
    def popup(self) -> QAbstractItemView:
        return cast(QAbstractItemView, self.completer.popup())

    def _take(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.popup.isVisible() and event.key() in (*_ENTER, Qt.Key.Key_Escape, Qt.Key.Key_Tab):
            if event.key() in _ENTER and not self.popup.currentIndex().isValid():
                self.popup.hide()
                self.entered.emit()
            else:
                event.ignore()  # the list acts on it
            return
        super().keyPressEvent(event)
        if event.text():
            at_end = self.textCursor().atEnd()
            self._offered.setStringList(suggestions(self.toPlainText(), self._actions) * at_end)
            if self._offered.rowCount():
                self.completer.complete(QRect(0, 0, max(self.width(), 380), self.height()))
                self.popup.setCurrentIndex(self._offered.index(-1))
            else:
                self.popup.hide()


class StepDelegate(QStyledItemDelegate):
    def __init__(self, parent: QObject, actions: Callable[[], Collection[str]]) -> None:
        super().__init__(parent)
        self._actions = actions

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if index.column() == TEXT:
            editor = TextEditor(parent, self._actions())
            editor.entered.connect(lambda: self.commitData.emit(editor))
            editor.entered.connect(lambda: self.closeEditor.emit(editor))
            return editor
        return super().createEditor(parent, option, index)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Once only: a preview that arrives meanwhile must not wipe out what is being typed."""
        if not editor.property("filled"):
            editor.setProperty("filled", True)
            super().setEditorData(editor, index)
            if isinstance(editor, TextEditor):
                editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        model.setData(index, typed(editor))

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        area, room = QRect(option.rect), cast(QWidget, editor.parent()).rect()
        if isinstance(editor, TextEditor):
            area.setHeight(max(area.height(), 3 * editor.fontMetrics().lineSpacing() + 12))
            area.moveBottom(min(area.bottom(), room.bottom()))
        editor.setGeometry(area)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.KeyPress and cast(QKeyEvent, event).key() in _ENTER
        if pressed and isinstance(editor, TextEditor):
            editor.entered.emit()
            return True
        return super().eventFilter(editor, event)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        wraps = index.column() in (NAME, TEXT)
        return super().sizeHint(option, index) + QSize(0, 10) if wraps else QSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if index.column() != NUMBER:
            return
        model, area = cast(StepModel, index.model()), QRectF(option.rect)
        number = model.number(index.row())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(
            theme.step_colour(model.step(index.row())) if number else QColor(theme.RAISED)
        )
        painter.drawRoundedRect(area.adjusted(3, 3, -3, -3), 3, 3)
        if model.is_edited(index.row()):
            painter.setPen(QColor(theme.BASE))
            painter.setBrush(QColor(theme.WARNING))
            painter.drawEllipse(area.topRight() + QPointF(-5, 5), 4, 4)
        painter.setPen(QColor("white"))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(number or ""))
        painter.restore()


def typed(editor: QWidget) -> str:
    return editor.toPlainText() if isinstance(editor, TextEditor) else str(editor.property("text"))
