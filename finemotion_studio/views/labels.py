"""Showing text that users or servers wrote. Qt would draw anything that looks like HTML as HTML."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


def plain_label(text: str = "", style: str = "") -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setStyleSheet(style)
    return label


def plain_tip(text: str) -> str:
    """Tool tips have no plain mode."""
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>" if text else ""


def sentence(message: str) -> str:
    return message[:1].upper() + message[1:]
