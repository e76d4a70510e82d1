"""Drawing a step's route on the floor, and dragging its handles."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPen

from engine.controls import MOST_POINTS, Route
from engine.script import Step
from finemotion_studio.session import Session
from finemotion_studio.viewer import floor
from finemotion_studio.viewer.camera import Camera
from finemotion_studio.viewer.renderer import Paint
lazy from engine.motion.routes import curve

_COLOUR, _FAINT = "#4fd6c0", "#3d7f78"
_ARROW_M = 0.6
_GRAB = 12  # pixels


class RouteTool:
    """Handles are a route's points, and last of all the tip of its facing arrow."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.drawing = False  # the next drag draws a route
        self._step: Step | None = None  # with the route as it is being dragged
        self._handle: int | None = None
        self._last = np.zeros(2)

    @property
    def dragging(self) -> bool:
        return self._step is not None

    def _start(self, step: Step) -> np.ndarray:
        motion = self._session.document.state.motion
        if not motion or step.id not in motion.frames_of:
            return np.zeros(2)
        return motion.root[motion.frames_of[step.id][0], [0, 2]].astype(float)

    def _curve(self, step: Step, route: Route) -> np.ndarray:
        return curve(route, self._start(step))

    def _handles(self, step: Step, route: Route) -> np.ndarray:
        ends = self._curve(step, route)[-2:]
        free = np.arctan2(*(ends[1] - ends[0]))
        facing = free if route.facing is None else np.radians(route.facing)
        return np.vstack(
            [route.points, ends[1] + _ARROW_M * np.array([np.sin(facing), np.cos(facing)])]
        )

    def _pixels(self, camera: Camera, size: QSizeF) -> np.ndarray:
        step = self._step or self._session.current_step
        if not (step and step.route):
            return np.zeros((0, 2))
        points = np.insert(self._handles(step, step.route), 1, 0, axis=1)
        return np.nan_to_num(camera.project(points, size.width(), size.height()), nan=-1e4)

    def paint(self, camera: Camera) -> list[Paint]:
        current, lines = self._step or self._session.current_step, []
        for step in self._session.document.plan.active:
            chosen = current is not None and step.id == current.id
            step = current if current and chosen else step
            if step.route:
                lines.append(
                    floor.line(
                        self._curve(step, step.route), _COLOUR if chosen else _FAINT, camera, 2
                    )
                )
        return lines

    def draw_handles(self, painter: QPainter, camera: Camera, size: QSizeF) -> None:
        step, points = self._step or self._session.current_step, self._pixels(camera, size)
        if not (step and step.route):
            return
        *stops, tip = (QPointF(*point) for point in points)
        painter.setPen(QPen(QColor(_FAINT if step.route.facing is None else "white"), 2))
        painter.setBrush(painter.pen().color())
        painter.drawLine(stops[-1], tip)
        painter.drawEllipse(tip, 4, 4)
        painter.setPen(QPen(QColor("#14161a"), 1.5))
        painter.setBrush(QColor(_COLOUR))
        for stop in stops:
            painter.drawEllipse(stop, *[8 if stop is stops[-1] else 5] * 2)

    def handle_at(self, at: QPointF, camera: Camera, size: QSizeF) -> int | None:
        apart = np.linalg.norm(self._pixels(camera, size) - (at.x(), at.y()), axis=1)
        return int(apart.argmin()) if apart.min(initial=np.inf) < _GRAB else None

    def press(self, at: QPointF, camera: Camera, size: QSizeF) -> bool:
        """Whether the tool takes this drag."""
        step, place = self._session.current_step, _on_floor(at, camera, size)
        self._handle = None if self.drawing else self.handle_at(at, camera, size)
        if step and place is not None and self.drawing:
            self._step, self._last = replace(step, route=Route((_rounded(place),))), place
        elif step and self._handle is not None:
            self._step = step
        return self.dragging

    def move(self, at: QPointF, camera: Camera, size: QSizeF) -> None:
        place = _on_floor(at, camera, size)
        if place is None or not (self._step and (route := self._step.route)):
            return
        points = list(route.points)
        if self._handle == len(points):
            facing = round(float(np.degrees(np.arctan2(*(place - points[-1])))) / 5) * 5
            route = replace(route, facing=facing)
        else:
            # A stroke leaves a point behind every so often, and its end follows the pointer.
            spacing = max(0.6, 0.25 * camera.half_height)
            far = np.linalg.norm(place - self._last) > spacing and len(points) < MOST_POINTS
            points[-1 if self._handle is None else self._handle] = _rounded(place)
            if self._handle is None and far:
                points, self._last = [*points, points[-1]], place
            route = replace(route, points=tuple(points))
        self._step = replace(self._step, route=route)

    def release(self) -> None:
        step, self._step, self.drawing = self._step, None, False
        if step and step.route:
            points = step.route.points
            if self._handle is None and len(points) > 1 and math.dist(*points[-2:]) < 0.3:
                points = (*points[:-2], points[-1])
            self._session.set_route(step, replace(step.route, points=points))

    def cancel(self) -> None:
        self._step, self.drawing = None, False


def _on_floor(at: QPointF, camera: Camera, size: QSizeF) -> np.ndarray | None:
    return camera.on_floor(at.x(), at.y(), size.width(), size.height())


def _rounded(place: np.ndarray) -> tuple[float, ...]:
    return tuple(place.round(2).tolist())
