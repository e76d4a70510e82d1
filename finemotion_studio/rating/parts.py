"""Small widgets that the rating windows share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QWidget

from engine.errors import FineMotionError
from finemotion_studio.views import theme
from finemotion_studio.views.labels import sentence

HEADING, FAINT = "font-size: 15pt; font-weight: 600", f"color: {theme.DIM}"
STYLE = f"""
QPushButton {{ background: {theme.RAISED}; border: 1px solid {theme.LINE}; border-radius: 4px;
              padding: 6px 12px }}
QPushButton:hover, QPushButton:focus {{ border-color: {theme.ACCENT} }}
QPushButton:checked, QPushButton#main:enabled {{ background: {theme.ACCENT}; color: white }}
QTabWidget::pane {{ border: 1px solid {theme.LINE}; background: {theme.WINDOW} }}
QTabBar::tab {{ background: {theme.BASE}; padding: 6px 14px }}
QTabBar::tab:selected {{ background: {theme.LINE} }}
QPushButton#choice {{ padding: 7px 0 }}
"""


def button(
    text: str, run: Callable[[], object], name: str = "", keyed: bool = False
) -> QPushButton:
    """A `keyed` one has a key of its own, and leaves the keyboard with the page."""
    made = QPushButton(text, autoDefault=False)
    made.setObjectName(name)
    if keyed:
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.clicked.connect(lambda: run())
    return made


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """None is a gap that stretches."""
    layout = QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget) if widget else layout.addStretch()
    return layout


class Message(QLabel):
    """A line of news, or the cause of a failure."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)

    def say(self, text: str = "", colour: str = theme.DIM) -> None:
        self.setStyleSheet(f"color: {colour}")
        self.setText(text)

    def warn(self, text: str) -> None:
        self.say(sentence(text), theme.WARNING)

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except FineMotionError as error:
            self.warn(str(error))
