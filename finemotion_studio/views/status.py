"""What the window says: a notice above the viewport, and the status bar."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QStatusBar, QToolButton

from finemotion_studio.session import Session
from finemotion_studio.views import theme
from finemotion_studio.views.labels import plain_label, sentence

_MOST_DOUBTS = 3


class Notice(QFrame):
    """The last error, until the user does something else; or else the steps in doubt."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._error = session, ""
        self._dismissed: list[str] = []
        self.label = plain_label(style="color: white")
        close = QToolButton()
        close.setIcon(theme.icon("close"))
        close.setAccessibleName("Dismiss")
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 3, 3, 3)
        row.addWidget(self.label, 1)
        row.addWidget(close)
        close.clicked.connect(self._dismiss)
        session.failed.connect(self.show_error)
        session.generating.changed.connect(self._refresh)
        self._refresh()

    def _doubts(self) -> list[str]:
        plan, doubts = self._session.document.plan, self._session.generating.doubts
        return [doubts[s.id] for s in plan.active if s.id in doubts and s.id not in plan.locked]

    def show_error(self, message: str = "") -> None:
        self._error = message
        self._refresh()

    def _dismiss(self) -> None:
        self._dismissed = self._dismissed if self._error else self._doubts()
        self.show_error()

    def _refresh(self) -> None:
        lines = (
            [self._error]
            if self._error
            else [d for d in self._doubts() if d not in self._dismissed]
        )
        text = "\n".join(map(sentence, lines[:_MOST_DOUBTS]))
        if text != self.label.text():
            self.setStyleSheet(
                f"Notice {{ background: {theme.ERROR if self._error else '#6f5518'} }}"
            )
            self.label.setText(text)
        self.setVisible(bool(text))


class StatusBar(QStatusBar):
    def __init__(self, session: Session, choose_weights: QAction) -> None:
        super().__init__()
        self._session, self._said, self._planner = session, "", ""
        self.label, self.progress = plain_label(), QProgressBar()
        self.progress.setMaximumWidth(260)
        self.label.setWordWrap(False)
        self.label.setMinimumWidth(1)
        self.model = QToolButton()
        self.model.setToolTip("Choose weights")
        self.model.clicked.connect(choose_weights.trigger)
        self.addWidget(self.label, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.model)
        self.progress.hide()
        self._fading = QTimer(self, singleShot=True, interval=8000)
        self._fading.timeout.connect(lambda: self._say(""))
        session.said.connect(self._say)
        session.failed.connect(lambda: self._say(""))
        session.planning.asking.connect(self._asking)
        session.generating.downloaded.connect(self._downloading)
        for signal in (
            session.generating.changed,
            *(each.busy_changed for each in session.workers),
        ):
            signal.connect(self._refresh)

    def _say(self, text: str) -> None:
        self._said = text
        self._fading.start()
        self._refresh()

    def _asking(self, planner: str) -> None:
        self._planner = planner
        self._refresh()

    def _downloading(self, done: float, total: float) -> None:
        self.progress.setRange(0, round(total / 1e6))
        self.progress.setValue(round(done / 1e6))
        self.progress.setFormat("CLIP text model: %v of %m MB")
        self.progress.setVisible(done < total)

    def _refresh(self) -> None:
        generating, model = self._session.generating, self._session.generating.model
        if model:
            self.model.setText(f"Model {model.name} on {model.device}".replace("&", "&&"))
        else:
            self.model.setText("Loading the model…" if generating.worker.busy else "No model yet")
        if not generating.worker.busy:
            self.progress.hide()
        if self._session.planning.worker.busy:
            self.label.setText(f"Asking {self._planner or 'the planner'}…")
        elif generating.worker.busy and self._session.document.plan.active:
            self.label.setText("Generating…" if model else "Waiting for the model…")
        else:
            self.label.setText(self._said)
