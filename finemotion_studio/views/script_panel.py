"""The description and its steps; or, while there are none, some examples."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from engine.script import LONGEST_TEXT
from finemotion_studio.session import Session
from finemotion_studio.views import theme
from finemotion_studio.views.labels import plain_label
from finemotion_studio.views.step_table import StepTable

EXAMPLES = (
    "A person walks, then kicks with the left leg",
    "A woman runs, stops, turns around and waves",
    "An old man limps to a chair, sits down and drinks",
    "A dancer spins, does a cartwheel and bows",
    "A boxer throws two right punches and ducks",
)


class ScriptPanel(QWidget):
    entered = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.description = QLineEdit(placeholderText="Describe a motion and press Enter")
        self.description.setMaxLength(LONGEST_TEXT + 1)  # one too many, so that the user is told
        self.description.setMinimumHeight(32)
        self.description.setAcceptDrops(False)
        self.description.setAccessibleName("Description")
        self.table = StepTable(session)
        self.examples = [QPushButton(text, autoDefault=True) for text in EXAMPLES]
        welcome = QWidget()
        column = QVBoxLayout(welcome)
        column.addWidget(plain_label("Or start from an example:", f"color: {theme.DIM}"))
        for button, text in zip(self.examples, EXAMPLES, strict=True):
            button.setStyleSheet("text-align: left; padding: 9px")
            button.clicked.connect(lambda _=False, text=text: self._try(text))
            column.addWidget(button)
        column.addStretch()
        self._pages = QStackedWidget()
        self._pages.setMinimumHeight(100)
        self._pages.addWidget(welcome)
        self._pages.addWidget(self.table)

        self.top, self.bottom = QHBoxLayout(), QHBoxLayout()
        self.top.addWidget(self.description, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 2, 6, 2)
        layout.addLayout(self.top)
        layout.addWidget(self._pages, 1)
        layout.addLayout(self.bottom)

        self.description.textEdited.connect(self._describe)
        self.description.returnPressed.connect(self.entered)
        session.document.subscribe(self._refresh)
        self._refresh()

    def _describe(self, text: str) -> None:
        self._session.attempt(lambda: self._session.document.describe(text))
        self._refresh()

    def _try(self, text: str) -> None:
        self._describe(text)
        self.entered.emit()

    def _refresh(self) -> None:
        plan = self._session.document.plan
        if self.description.text() != plan.description:
            self.description.setText(plan.description)
            self.description.setCursorPosition(0)
        self._pages.setCurrentIndex(bool(plan.steps))
