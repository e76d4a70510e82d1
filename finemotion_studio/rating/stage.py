"""The panel's viewer: one motion, or two that share a playhead and a camera."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from engine.motion.clip import Clip
from finemotion_studio.controllers.playback import Playback
from finemotion_studio.project.state import Motion, Plan
from finemotion_studio.viewer import figures
from finemotion_studio.viewer.camera import Camera
from finemotion_studio.viewer.renderer import renderer
from finemotion_studio.views import theme

_GAP, _BAR = 6, 4  # pixels between two pictures, and the height of the playhead's bar
_LOOK = figures.Look(trail=False)
_DISTANCE = 4.5  # with room for raised arms


class Stage(QWidget):
    """It is given bare clips, with no steps or names, so nothing can tell methods apart."""

    played = Signal()  # to the end; there is no way to skip ahead

    def __init__(self) -> None:
        super().__init__()
        self.playback, self.camera = Playback(), Camera(distance=_DISTANCE)
        self.playback.setParent(self)
        self.motions: list[Motion] = []
        self._frame, self._pointer = 0, QPointF()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Motion")
        self.setToolTip("Drag to turn the view, and scroll to zoom")
        self.setMinimumSize(360, 240)
        self.playback.moved.connect(self._moved)

    def show_clips(self, clips: Sequence[Clip]) -> None:
        """The shorter of two holds its last pose until the longer has ended."""
        self.motions = [Motion.of(clip, Plan(), 0, "") for clip in clips]
        self._rewind()
        self.playback.set_length(max(map(len, clips), default=0))
        self.playback.play(True)

    def _rewind(self) -> None:
        self._frame = 0
        self.playback.seek(0)

    def replay(self) -> None:
        self._rewind()
        self.playback.play(True)

    def _moved(self) -> None:
        before, self._frame = self._frame, self.playback.frame
        # A slow machine drops frames, and may drop the last one.
        if self._frame < before or before < self._frame == self.playback.last:
            self.played.emit()
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        frame, count, drawer = self.playback.frame, len(self.motions), renderer()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BASE))
            if not (drawer and count):
                return
            width = (self.width() - _GAP * (count - 1)) // count
            for place, motion in enumerate(self.motions):
                area = QRect(place * (width + _GAP), 0, width, self.height() - _BAR)
                target = self.camera.target + figures.ground_point(motion, frame)
                scene = figures.scene(motion, frame, _LOOK, replace(self.camera, target=target))
                size = area.size() * self.devicePixelRatioF()
                painter.drawImage(area, drawer.render(scene, size, self.playback.playing))
                if count == 2:
                    painter.setPen(QColor(theme.TEXT))
                    painter.drawText(area.adjusted(12, 10, 0, 0), 0, ("Left", "Right")[place])
            gone = self.width() * frame // max(1, self.playback.last)
            painter.fillRect(0, self.height() - _BAR, gone, _BAR, QColor(theme.ACCENT))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._pointer = event.position() - self._pointer, event.position()
        self.camera.orbit(moved.x(), moved.y())
        self.update()

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.camera = Camera(distance=_DISTANCE)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom(event.angleDelta().y() / 120)
        self.update()
