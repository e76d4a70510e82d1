"""The timeline: a ruler to scrub, the steps as blocks, and when each foot is planted."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from engine.motion.mannequin import SIDE_COLOURS
from engine.motion.skeleton import SIDES
from engine.script import LONGEST_STEP_S, SHORTEST_STEP_S, Step
from finemotion_studio.project import edits
from finemotion_studio.project.state import FPS
from finemotion_studio.session import Session
from finemotion_studio.views import theme

_LEFT, _RULER, _FEET, _EDGE, _SPARE = 24, 22, 26, 5, 90  # pixels
_UNMADE_S = 2.0  # the length that is shown for a step that has none yet
_TICKS = (1, 5, 15, 30, 60, 150, 300, 900, 1800, 3600, 9000, 18000)  # frames
_Modifier = Qt.KeyboardModifier


class Block(NamedTuple):
    step: Step
    first: float  # frames
    last: float


class Timeline(QWidget):
    scrolled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._playback = session, session.playback
        self.start, self.scale = 0.0, 3.0  # the frame at the left edge, and pixels a frame
        self._fitted = True
        self._drag, self._pressed, self._pointer = "", 0.0, 0.0
        self._held: Block | None = None
        self.blocks: list[Block] = []
        self.setMouseTracking(True)
        self.setMinimumHeight(_RULER + _FEET + 30)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Timeline")
        self._shown_at = 0.0
        session.document.subscribe(self._refresh)
        self._playback.moved.connect(self._moved)
        for signal in (self._playback.changed, session.looked, session.analysed, self.scrolled):
            signal.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(600, _RULER + _FEET + 44)

    def x_of(self, frame: float) -> float:
        return _LEFT + (frame - self.start) * self.scale

    def frame_at(self, x: float) -> float:
        return self.start + (x - _LEFT) / self.scale

    @property
    def length(self) -> float:
        return max(self._playback.last, self.blocks[-1].last if self.blocks else 4 * FPS)

    @property
    def visible(self) -> float:
        """How many frames fit, with some room left for dragging the last step longer."""
        return (self.width() - _LEFT - _SPARE) / self.scale

    def _refresh(self) -> None:
        state, clock, self.blocks = self._session.document.state, 0.0, []
        made = state.motion.frames_of if state.motion else {}
        for step in state.plan.active:
            first, last = made.get(step.id, (0, _UNMADE_S * FPS))
            frames = step.seconds * FPS if step.seconds and state.is_stale else last - first
            self.blocks.append(Block(step, clock, clock := clock + frames))
        self.fit() if self._fitted else self.scroll_to(self.start)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._refresh()

    def fit(self) -> None:
        self._fitted, self.scale = True, max(1, self.width() - _LEFT - _SPARE) / self.length
        self.scroll_to(0)

    def zoom(self, notches: float, x: float | None = None) -> None:
        """About the pixel `x`, or else the playhead."""
        x = self.x_of(self._playback.frame) if x is None else x
        frame, least = self.frame_at(x), 0.5 * (self.width() - _LEFT) / self.length
        self._fitted, self.scale = (
            False,
            float(np.clip(self.scale * 1.25**notches, min(least, 40), 40)),
        )
        self.scroll_to(frame - (x - _LEFT) / self.scale)

    def scroll_to(self, start: float) -> None:
        self.start = max(0, min(start, self.length - self.visible))
        self.scrolled.emit()

    def _moved(self) -> None:
        """Only the playhead's old and new places are painted again."""
        x, before = self.x_of(self._playback.frame), self._shown_at
        if not self._drag and not _LEFT <= x < self.width():
            self.scroll_to(self._playback.frame - 20 / self.scale)
        for each in (before, x):
            self.update(int(each) - 8, 0, 16, self.height())

    def _area(self, block: Block) -> QRectF:
        left, right = self.x_of(block.first), self.x_of(block.last)
        return QRectF(left, _RULER + 4, right - left, self.height() - _RULER - _FEET - 6)

    def _new_seconds(self, block: Block) -> float:
        seconds = (self.frame_at(self._pointer) - block.first) / FPS
        return min(max(round(seconds, 1), SHORTEST_STEP_S), LONGEST_STEP_S)

    def _drop_place(self) -> int:
        return sum((b.first + b.last) / 2 < self.frame_at(self._pointer) for b in self.blocks)

    def paintEvent(self, event: QPaintEvent) -> None:
        first, last = (
            self.frame_at(event.rect().left() - 2),
            self.frame_at(event.rect().right() + 2),
        )
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BASE))
            self._paint_ruler(painter, first, last)
            self._paint_feet(painter, max(0, int(first)), int(last) + 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for block in self.blocks:
                if block.first <= last + 8 / self.scale and block.last >= first - 8 / self.scale:
                    self._paint_block(painter, block)
            self._paint_drag(painter)
            if self._playback.last:
                x = self._shown_at = self.x_of(self._playback.frame)
                painter.setPen(QPen(QColor("white"), 1.5))
                painter.setBrush(QColor("white"))
                painter.drawLine(QPointF(x, 8), QPointF(x, self.height()))
                painter.drawPolygon([QPointF(x - 4, 2), QPointF(x + 4, 2), QPointF(x, 9)])

    def _paint_ruler(self, painter: QPainter, first: float, last: float) -> None:
        painter.fillRect(0, 0, self.width(), _RULER, QColor(theme.WINDOW))
        if looped := self._playback.range:
            left, right = map(self.x_of, looped)
            painter.fillRect(QRectF(left, 0, right - left, _RULER), QColor("#2f5fa6"))
            painter.fillRect(QRectF(left, _RULER, right - left, self.height()), QColor("#222d40"))
        every = next((n for n in _TICKS if n * self.scale > 55), _TICKS[-1])
        painter.setPen(QColor(theme.DIM))
        for frame in range(max(0, int(first // every) * every), int(last) + 1, every):
            x = self.x_of(frame)
            painter.drawLine(QPointF(x, _RULER - 12), QPointF(x, _RULER))
            painter.drawText(
                QPointF(x + 4, _RULER - 6), f"{frame / FPS:.4g} s" if every >= 15 else str(frame)
            )

    def _paint_feet(self, painter: QPainter, first: int, stop: int) -> None:
        analysis, state = self._session.analysis, self._session.document.state
        for foot, side in enumerate(SIDES):
            top = self.height() - _FEET + foot * 12 + 2
            painter.setPen(QColor(SIDE_COLOURS[side]))
            painter.drawText(QRectF(0, top - 4, _LEFT, 16), Qt.AlignmentFlag.AlignCenter, side[0])
            if analysis and analysis.motion is state.motion:
                changes = np.diff(analysis.planted[first:stop, foot], prepend=False, append=False)
                ends = (self.x_of(first) + np.flatnonzero(changes) * self.scale).clip(_LEFT)
                for down, up in ends.reshape(-1, 2):
                    painter.fillRect(QRectF(down, top, up - down, 8), painter.pen().color())

    def _paint_block(self, painter: QPainter, block: Block) -> None:
        step, area = block.step, self._area(block)
        chosen = step.id in self._session.selection
        painter.setPen(QPen(QColor("white"), 1.5) if chosen else Qt.PenStyle.NoPen)
        painter.setBrush(theme.step_colour(step))
        painter.drawRoundedRect(area.adjusted(0.75, 0, -0.75, 0), 4, 4)
        label = area.adjusted(7 + max(0, -area.left()), 0, -4, 0)
        if step.id in self._session.document.plan.locked and label.width() > 16:
            theme.icon("lock").paint(
                painter, int(label.left()), int(label.center().y()) - 7, 14, 14
            )
            label.adjust(18, 0, 0, 0)
        painter.setPen(QColor("white"))
        if label.width() > 14:
            text = self.fontMetrics().elidedText(
                (step.name or step.text)[:200], Qt.TextElideMode.ElideRight, int(label.width())
            )
            painter.drawText(
                label, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text
            )
        painter.setPen(QColor(theme.BASE))
        painter.setBrush(QColor(theme.WARNING))
        for pose in step.poses:
            middle = QPointF(area.left() + pose.at * area.width(), area.bottom() - 4)
            painter.drawPolygon(
                [middle + QPointF(*way) for way in ((-6, 0), (0, -6), (6, 0), (0, 6))]
            )

    def _paint_drag(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(theme.WARNING), 2))
        painter.setBrush(QColor(0, 0, 0, 150))
        if self._held and self._drag == "retime":
            seconds = self._new_seconds(self._held)
            area = self._area(self._held._replace(last=self._held.first + seconds * FPS))
            painter.drawRoundedRect(area, 4, 4)
            painter.drawText(
                area.adjusted(-60, 0, -6, 0),
                Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
                f"{seconds:g} s",
            )
        elif self._held and self._drag == "move":
            x = self.x_of([0, *(block.last for block in self.blocks)][self._drop_place()])
            painter.drawRoundedRect(
                self._area(self._held).translated(self._pointer - self._pressed, 0), 4, 4
            )
            painter.fillRect(
                QRectF(x - 2, _RULER, 4, self.height() - _RULER - _FEET + 2), QColor(theme.WARNING)
            )

    def _under(self, at: QPointF) -> tuple[Block | None, bool]:
        """The block at a pixel, and whether that is on its end."""
        for block in self.blocks if _RULER < at.y() < self.height() - _FEET else ():
            area = self._area(block)
            reach = min(_EDGE, area.width() / 3)
            if area.left() <= at.x() < area.right() + reach:
                return block, at.x() > area.right() - reach
        return None, False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held, on_end = self._under(event.position())
        self._pressed = self._pointer = event.position().x()
        selection = self._session.selection
        if event.button() == Qt.MouseButton.MiddleButton:
            self._drag = "pan"
        elif self._held and event.modifiers():
            self._session.select(selection ^ {self._held.step.id})
        elif self._held:
            self._drag = ("retime" if on_end else "click") * (
                event.button() == Qt.MouseButton.LeftButton
            )
            self._session.select(
                selection if self._held.step.id in selection else [self._held.step.id]
            )
        elif event.button() == Qt.MouseButton.LeftButton:
            self._drag = "range" if event.modifiers() & _Modifier.ShiftModifier else "scrub"
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._pointer = self._pointer, event.position().x()
        frame = round(self.frame_at(self._pointer))
        if self._drag == "click" and abs(self._pointer - self._pressed) > 6:
            self._drag = "move"
        if self._drag == "scrub":
            self._playback.stop_at(frame)
        elif self._drag == "range":
            self._playback.set_range((round(self.frame_at(self._pressed)), frame))
        elif self._drag == "pan":
            self.scroll_to(self.start - (self._pointer - before) / self.scale)
        elif self._drag:
            self.update()
        else:
            on_end = self._under(event.position())[1]
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_end else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        drag, held, session, self._drag = self._drag, self._held, self._session, ""
        if held and drag == "retime" and self._pointer != self._pressed:
            session.change_step(held.step.id, seconds=self._new_seconds(held))
        elif held and drag == "move":
            rows = [
                n
                for n, step in enumerate(session.document.plan.steps)
                if step.id not in session.document.plan.off
            ]
            session.edit(edits.moved, session.places, [*rows, rows[-1] + 1][self._drop_place()])
        elif held and drag:
            session.select([held.step.id])
            self._playback.seek(round(self.frame_at(self._pointer)))
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta()
        if turned.x() or event.modifiers() & _Modifier.ShiftModifier:
            self.scroll_to(self.start - (turned.x() or turned.y()) / self.scale)
        else:
            self.zoom(turned.y() / 120, event.position().x())
