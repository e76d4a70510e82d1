"""The viewport with its playback controls."""

from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtGui import QOpenGLContext
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSlider, QVBoxLayout, QWidget

from finemotion_studio.document import Document
from finemotion_studio.views.labels import plain_label


class Player(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._clip = document, document.state.clip
        self.viewport = None
        if QOpenGLContext().create():
            from finemotion_studio.views.viewport import Viewport

            self.viewport = Viewport()
        missing = (
            "OpenGL is not available, so motion cannot be shown.\nGenerate and Export still work."
        )
        self.button, self.slider = QPushButton("Play"), QSlider(Qt.Orientation.Horizontal)
        self.caption, self._time = plain_label(), plain_label()
        self._time.setMinimumWidth(90)
        self._clock, self._started_at = QElapsedTimer(), 0
        self._timer = QTimer(self, interval=15, timerType=Qt.TimerType.PreciseTimer)

        controls = QHBoxLayout()
        for widget in (self.button, self.slider, self._time):
            controls.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.addWidget(
            self.viewport or QLabel(missing, alignment=Qt.AlignmentFlag.AlignCenter), 1
        )
        layout.addWidget(self.caption)
        layout.addLayout(controls)

        self.button.clicked.connect(self.toggle)
        self.slider.valueChanged.connect(self._show)
        self.slider.actionTriggered.connect(lambda: self.set_playing(False))
        self.slider.sliderPressed.connect(lambda: self.set_playing(False))
        self._timer.timeout.connect(self._advance)
        document.subscribe(self._refresh)
        self._load()

    def _refresh(self) -> None:
        if self._document.state.clip is not self._clip:
            self._load()
        self._show()

    def _load(self) -> None:
        self._clip = self._document.state.clip
        self.slider.setValue(0)
        self.slider.setMaximum(len(self._clip) - 1 if self._clip else 0)
        for control in (self.button, self.slider):
            control.setEnabled(self._clip is not None)
        self.set_playing(self._clip is not None)

    def set_playing(self, playing: bool) -> None:
        self.button.setText("Pause" if playing else "Play")
        self._started_at = self.slider.value()
        self._clock.start()
        if playing:
            self._timer.start()
        else:
            self._timer.stop()

    def toggle(self) -> None:
        self.set_playing(not self._timer.isActive())

    def _advance(self) -> None:
        """By the clock, so that a slow machine drops frames and keeps the timing."""
        if self._clip:
            frame = self._started_at + int(self._clock.elapsed() / 1000 * self._clip.fps)
            self.slider.setValue(frame % len(self._clip))

    def _show(self) -> None:
        clip = self._clip
        frame = min(self.slider.value(), len(clip) - 1) if clip else 0
        if self.viewport:
            self.viewport.show_frame(clip, frame)
        if not clip:
            self.caption.clear()
            self._time.clear()
            return
        time = frame / clip.fps
        self._time.setText(f"{time:.1f} / {clip.seconds:.1f} s")
        number = sum(span.start_s <= time for span in clip.spans)
        step = clip.spans[number - 1].step
        stale = "  ·  the steps have changed since this take" * self._document.is_stale
        self.caption.setText(f"Step {number}: {step.name or step.text[:50]}{stale}")
