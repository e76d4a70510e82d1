"""The timeline with its playback controls and scroll bar."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QScrollBar,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from finemotion_studio.controllers.playback import SPEEDS, Playback
from finemotion_studio.project.state import FPS
from finemotion_studio.views import theme
from finemotion_studio.views.timeline import Timeline


class Transport(QWidget):
    def __init__(
        self, playback: Playback, timeline: Timeline, bar: QToolBar, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._playback, self._timeline, self._play = playback, timeline, actions["play"]
        self.speed, self.time = QComboBox(), QLabel()
        self.speed.setAccessibleName("Speed")
        self.speed.addItems([f"{speed:g}x" for speed in SPEEDS])
        # A label that may change its size makes the whole window lay itself out on every frame.
        self.time.setFixedSize(self.fontMetrics().horizontalAdvance("0") * 27, 20)
        self._scroll = QScrollBar(Qt.Orientation.Horizontal)
        self._scroll.setFixedHeight(12)
        row = QHBoxLayout()
        for widget, stretch in ((bar, 0), (self.speed, 0), (self.time, 0), (self._scroll, 1)):
            row.addWidget(widget, stretch)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 0)
        layout.setSpacing(0)
        row.setSpacing(8)
        layout.addLayout(row)
        layout.addWidget(timeline, 1)

        self.speed.activated.connect(lambda place: playback.set_speed(SPEEDS[place]))
        self._scroll.actionTriggered.connect(
            lambda: timeline.scroll_to(self._scroll.sliderPosition())
        )
        timeline.scrolled.connect(self._scrolled)
        playback.changed.connect(self._changed)
        playback.moved.connect(self._moved)
        self._changed()

    def _scrolled(self) -> None:
        timeline = self._timeline
        self._scroll.setPageStep(round(timeline.visible))
        self._scroll.setMaximum(max(0, round(timeline.length - timeline.visible)))
        self._scroll.setValue(round(timeline.start))

    def _changed(self) -> None:
        self._play.setIcon(theme.icon("pause-solid" if self._playback.playing else "play-solid"))
        self.speed.setCurrentIndex(SPEEDS.index(self._playback.speed))
        self._moved()

    def _moved(self) -> None:
        frame, last = self._playback.frame, self._playback.last
        self.time.setText(f"{frame / FPS:.2f} / {last / FPS:.2f} s    frame {frame}" * bool(last))
