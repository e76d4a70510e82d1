"""The playhead."""

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from finemotion_studio.project.state import FPS

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0)


class Playback(QObject):
    moved = Signal()
    changed = Signal()  # anything but the frame

    def __init__(self) -> None:
        super().__init__()
        self.frame, self.last, self.speed = 0, 0, 1.0
        self.range: tuple[int, int] | None = None  # the frames that are looped, if not all
        self._clock, self._started_at = QElapsedTimer(), 0
        self._timer = QTimer(self, interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def looped(self) -> tuple[int, int]:
        return self.range or (0, self.last)

    def set_length(self, frames: int) -> None:
        self.last = max(0, frames - 1)
        self.set_range(self.range)
        self.seek(self.frame)
        if not self.last:
            self.play(False)

    def set_range(self, frames: tuple[int, int] | None) -> None:
        first, last = (min(max(0, frame), self.last) for frame in sorted(frames or (0, 0)))
        self.range = (first, last) if first < last else None
        self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.seek(self.frame)
        self.changed.emit()

    def play(self, playing: bool) -> None:
        self.seek(self.frame)
        if playing and self.last:
            self._timer.start()
        else:
            self._timer.stop()
        self.changed.emit()

    def seek(self, frame: int) -> None:
        self._started_at = self.frame = min(max(0, frame), self.last)
        self._clock.start()
        self.moved.emit()

    def stop_at(self, frame: int) -> None:
        self.frame = frame
        self.play(False)

    def _advance(self) -> None:
        """By the clock, so that a slow machine drops frames and keeps the timing."""
        first, last = self.looped
        start = self._started_at if first <= self._started_at <= last else first
        gone = int(self._clock.nsecsElapsed() / 1e9 * FPS * self.speed)
        frame = first + (start - first + gone) % (last + 1 - first)
        if frame != self.frame:
            self.frame = frame
            self.moved.emit()
