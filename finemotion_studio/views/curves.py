"""Plots of one joint's rotation and speed, and of foot slide."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.motion.mannequin import SIDE_COLOURS
from engine.motion.skeleton import NAMES, SIDES
from finemotion_studio.project.state import FPS
from finemotion_studio.session import Session
from finemotion_studio.views import theme
from finemotion_studio.views.timeline import Timeline

_LINES = {
    "Rotation, degrees": {"X": "#e5656a", "Y": "#7cc66a", "Z": "#5a9bf0"},
    "Speed, m/s": {"speed": theme.TEXT},
    "Foot slide, cm/s": {side: SIDE_COLOURS[side] for side in SIDES},
}


class Curves(QWidget):
    def __init__(self, session: Session, timeline: Timeline) -> None:
        super().__init__()
        self._session, self._timeline = session, timeline
        self.joint = QComboBox()
        self.joint.setAccessibleName("Joint")
        self.joint.addItems(NAMES)
        self.lines: dict[str, pg.PlotDataItem] = {}
        self._plots, self._playheads = [], []
        layout, side = QHBoxLayout(self), QVBoxLayout()
        layout.setContentsMargins(6, 0, 0, 0)
        layout.addLayout(side)
        side.addWidget(self.joint)
        side.addStretch()
        for title, lines in _LINES.items():
            plot = pg.PlotWidget(background=theme.BASE, enableMenu=False)
            key = "".join(
                f' <span style="color: {c}">{n}</span>' for n, c in lines.items() if len(lines) > 1
            )
            plot.setTitle(title + key, color=theme.DIM, size="9pt")
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.setMinimumHeight(90)
            plot.setDownsampling(auto=True, mode="peak")
            self.lines |= {name: plot.plot(pen=colour) for name, colour in lines.items()}
            self._playheads.append(plot.addLine(x=0, pen="w"))
            self._plots.append(plot)
            layout.addWidget(plot, 2 if "X" in lines else 1)
        # Plots are slow to paint, so their playhead is not moved on every frame.
        self._timer = QTimer(self, singleShot=True, interval=120)
        self._timer.timeout.connect(self._follow)
        self.joint.currentIndexChanged.connect(self._refresh)
        session.analysed.connect(self._refresh)
        for signal in (session.playback.moved, timeline.scrolled):
            signal.connect(lambda: self._timer.isActive() or self._timer.start())

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        analysis, joint = self._session.analysis, self.joint.currentIndex()
        if not self.isVisible():
            return
        values = np.zeros((0, len(self.lines)))
        if analysis:
            values = np.c_[analysis.angles(joint), analysis.speed(joint), 100 * analysis.slide]
        for line, column in zip(self.lines.values(), values.T, strict=True):
            line.setData(np.arange(len(column)) / FPS, column)
        self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            timeline = self._timeline
            end = min(timeline.frame_at(timeline.width()), timeline.length)
            for plot, playhead in zip(self._plots, self._playheads, strict=True):
                playhead.setValue(self._session.playback.frame / FPS)
                plot.setXRange(timeline.start / FPS, end / FPS, padding=0)
