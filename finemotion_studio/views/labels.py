"""Labels for text that users or servers wrote."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


def plain_label(text: str = "", style: str = "") -> QLabel:
    """Qt would otherwise draw anything that looks like HTML as HTML."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setStyleSheet(style)
    return label
