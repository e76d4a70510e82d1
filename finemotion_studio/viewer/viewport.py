"""The viewport: one take, or several variations side by side."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from finemotion_studio.session import Session
from finemotion_studio.viewer import figures
from finemotion_studio.viewer.camera import Camera
from finemotion_studio.viewer.renderer import BACKGROUND, Renderer, Scene, renderer
from finemotion_studio.viewer.route_tool import RouteTool
from finemotion_studio.views import theme

NO_OPENGL = (
    "OpenGL 2.1 is not available, so the figure cannot be shown.\n"
    "Everything else works. Export a GIF or a contact sheet to see the motion."
)
_Align, _Button = Qt.AlignmentFlag, Qt.MouseButton


class Viewport(QWidget):
    changed = Signal()  # its tool, or whether it follows

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.camera, self.look, self.routes = Camera(), figures.Look(), RouteTool(session)
        self.follow = True
        self._anchor = np.zeros(3)  # what the camera's target is measured from
        self._pressed, self._dragged, self._pointer = QPointF(), False, QPointF(-1, -1)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Viewport")
        self.setMinimumSize(320, 160)
        self.setMouseTracking(True)
        for signal in (
            session.playback.moved,
            session.playback.changed,
            session.looked,
            session.generating.changed,
            self.changed,
        ):
            signal.connect(self.update)
        session.document.subscribe(self.update)

    def seen_by(self) -> Camera:
        """The camera, where it now is."""
        return replace(self.camera, target=self.camera.target + self._anchor)

    def set_view(self, view: str) -> None:
        self.camera = Camera(distance=self.camera.distance if view == "top" else Camera.distance)
        self.camera.look(view)
        self.follow = True
        self.changed.emit()

    def frame_all(self) -> None:
        """Stop following, and show the whole way that the figure goes."""
        motion = self._session.document.state.motion
        self.follow, self._anchor = False, np.zeros(3)
        self.camera.frame(motion.root if motion else np.zeros((1, 3)))
        self.changed.emit()

    def set_follow(self, follow: bool) -> None:
        self.follow = follow
        if follow:
            self.camera.target = Camera().target
        self.changed.emit()

    def set_drawing(self, drawing: bool) -> None:
        """The camera stands back and still, so that there is floor to draw on."""
        self.routes.cancel()
        self.routes.drawing = drawing
        if drawing and (step := self._session.current_step):
            self._session.select([step.id])
            if self.follow or self.camera.pitch < 25:
                self.frame_all()
                self.camera.pitch, self.camera.distance = (
                    max(self.camera.pitch, 42),
                    max(self.camera.distance, 13),
                )
        self.changed.emit()

    def _cells(self) -> list[QRect]:
        if not self._session.generating.variations:
            return [self.rect()]
        count = len(self._session.shown)
        columns = count if self.width() > 2.2 * self.height() else 2
        width, height = self.width() // columns, self.height() // -(-count // columns)
        return [
            QRect(n % columns * width, n // columns * height, width, height) for n in range(count)
        ]

    def paintEvent(self, _: QPaintEvent) -> None:
        self.look.character, drawer = self._session.casting.character, renderer()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not drawer:
                painter.fillRect(self.rect(), QColor(BACKGROUND))
                self._write(painter, self.rect(), _Align.AlignCenter, NO_OPENGL)
            elif self._session.generating.variations:
                self._paint_variations(painter, drawer)
            else:
                self._paint_take(painter, drawer)

    def _paint_scene(self, painter: QPainter, drawer: Renderer, scene: Scene, area: QRect) -> None:
        moving = self._session.playback.playing or bool(QApplication.mouseButtons())
        picture = drawer.render(scene, area.size() * self.devicePixelRatioF(), moving)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
        painter.drawImage(area, picture)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)

    def _paint_take(self, painter: QPainter, drawer: Renderer) -> None:
        motion, frame = self._session.document.state.motion, self._session.playback.frame
        if self.follow and not self.routes.dragging:
            self._anchor = figures.ground_point(motion, frame)
        scene = figures.scene(motion, frame, self.look, self.seen_by(), self._session.overlay)
        scene.paint += self.routes.paint(scene.camera)
        self._paint_scene(painter, drawer, scene, self.rect())
        self.routes.draw_handles(painter, scene.camera, self.size().toSizeF())
        self._write(painter, self.rect(), _Align.AlignLeft, self._caption())

    def _paint_variations(self, painter: QPainter, drawer: Renderer) -> None:
        frame = self._session.playback.frame
        painter.fillRect(self.rect(), QColor(theme.BASE))
        for place, cell in enumerate(self._cells()):
            motion = self._session.shown[place]
            target = Camera().target + figures.ground_point(motion, frame)
            camera = replace(self.camera, target=target, distance=min(self.camera.distance, 6))
            self._paint_scene(
                painter, drawer, figures.scene(motion, frame, self.look, camera), cell
            )
            hovered = cell.contains(self._pointer.toPoint())
            painter.setPen(QPen(QColor(theme.ACCENT if hovered else theme.BASE), 2))
            painter.drawRect(cell.adjusted(1, 1, -1, -1))
            self._write(painter, cell, _Align.AlignLeft, f"Click or press {place + 1} to keep")

    def _caption(self) -> str:
        session, state = self._session, self._session.document.state
        if self.routes.drawing:
            return "Click the floor for a target, or drag a path. Esc cancels."
        take = state.take(state.shown)
        if not take:
            return ""
        step = take.motion.step_at(session.playback.frame)
        ghosts = [t.title for t in state.takes if t.motion is session.overlay and t is not take]
        stale = "\nThe steps have changed since" * (state.is_stale and not session.settings.live)
        return f"{take.title}  ·  {(step.name or step.text)[:50]}{stale}" + "".join(
            f"\n{title} in yellow" for title in ghosts
        )

    @staticmethod
    def _write(painter: QPainter, area: QRect, where: Qt.AlignmentFlag, text: str) -> None:
        painter.setPen(QColor(theme.TEXT))
        painter.drawText(
            QRectF(area.adjusted(12, 10, -12, -10)), where | Qt.TextFlag.TextWordWrap, text
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._pointer = event.position()
        self._dragged = False
        if event.button() == _Button.LeftButton and not self._session.generating.variations:
            self.routes.press(event.position(), self.seen_by(), self.size().toSizeF())
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, size = event.position(), self.size().toSizeF()
        moved, self._pointer = at - self._pointer, at
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if self.routes.dragging:
            self.routes.move(at, self.seen_by(), size)
        elif (
            event.buttons() & _Button.RightButton
            or (event.buttons() and shifted)
            or event.buttons() & _Button.MiddleButton
        ):
            self.camera.pan(moved.x() / size.height(), moved.y() / size.height())
        elif event.buttons():
            self._dragged |= (at - self._pressed).manhattanLength() > 4
            self.camera.orbit(moved.x(), moved.y())
        else:
            shapes, over = (
                Qt.CursorShape,
                self.routes.handle_at(at, self.seen_by(), size) is not None,
            )
            self.setCursor(
                shapes.CrossCursor
                if self.routes.drawing
                else shapes.OpenHandCursor
                if over
                else shapes.ArrowCursor
            )
            if not self._session.generating.variations:
                return
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.update()
        if self.routes.dragging:
            self.routes.release()
            self.changed.emit()
        elif (
            self._session.generating.variations
            and event.button() == _Button.LeftButton
            and not self._dragged
        ):
            for place, cell in enumerate(self._cells()):
                if cell.contains(event.position().toPoint()):
                    self._session.generating.keep(place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom(event.angleDelta().y() / 120)
        self.update()
