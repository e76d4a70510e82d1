"""Colours and icons."""

import tomllib
import zlib
from functools import cache
from importlib import resources

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from engine.script import Step

WINDOW, BASE, RAISED, LINE = "#23252b", "#1a1c20", "#33373f", "#3b3f48"
TEXT, DIM, ACCENT, WARNING, ERROR = "#dde1e8", "#9299a6", "#3b7ddd", "#e8b84a", "#8c3535"
_STEP_COLOURS = (
    "#3f78b5",
    "#3f9577",
    "#a8763a",
    "#8b62b8",
    "#b05a68",
    "#3a8fa3",
    "#7d8c3c",
    "#a85c9a",
)
_STYLE = f"""
QMainWindow::separator {{ background: {BASE}; width: 4px; height: 4px }}
QDockWidget::title {{ background: {WINDOW}; padding: 5px 8px }}
QToolBar {{ border: none; spacing: 1px; padding: 2px }}
QToolBar::separator {{ background: {LINE}; width: 1px; margin: 5px 6px }}
QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 4px }}
QToolButton:hover {{ background: {RAISED} }}
QToolButton:checked {{ background: #2f4a73 }}
QToolButton:focus {{ border-color: {ACCENT} }}
QToolButton#generate {{ background: {RAISED}; font-weight: bold; padding: 5px 10px }}
QToolButton#generate:enabled {{ background: {ACCENT}; color: white }}
QHeaderView::section {{ background: {WINDOW}; color: {DIM}; border: none; padding: 4px }}
QTableView, QListView {{ border: none }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0 }}
QCheckBox::indicator:unchecked, QTableView::indicator:unchecked {{
    border: 1px solid #686e79; border-radius: 2px; background: {BASE}
}}
TextEditor {{ border: 1px solid {ACCENT} }}
QListView#suggestions {{ background: {RAISED}; border: 1px solid {LINE}; padding: 3px }}
QStatusBar::item {{ border: none }}
QToolTip {{ background: {RAISED}; color: {TEXT}; border: 1px solid {LINE}; padding: 3px }}
"""


def apply(application: QApplication) -> None:
    palette, roles = QPalette(QColor(RAISED), QColor(WINDOW)), QPalette.ColorRole
    colours = {roles.Base: BASE, roles.AlternateBase: "#1f2126", roles.Highlight: "#2f5fa6"}
    colours |= {roles.PlaceholderText: "#737a86", roles.HighlightedText: "white"}
    for role, colour in colours.items():
        palette.setColor(role, QColor(colour))
    for role in (roles.ButtonText, roles.Text, roles.WindowText):
        palette.setColor(role, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#686e79"))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(icon("app", "#6aa5f5"))


def step_colour(step: Step) -> QColor:
    """By its label, so that the same action has the same colour wherever it is moved."""
    label = (step.name or step.text).lower().encode(errors="replace")
    return QColor(_STEP_COLOURS[zlib.crc32(label) % len(_STEP_COLOURS)])


@cache
def _paths() -> dict[str, str]:
    return tomllib.loads(resources.files("assets").joinpath("icons.toml").read_text("utf-8"))


def has_icon(name: str) -> bool:
    return name in _paths()


@cache
def icon(name: str, colour: str = TEXT) -> QIcon:
    """Drawn large, so that it is sharp on any screen."""
    made = QIcon()
    for mode, stroke in (
        (QIcon.Mode.Normal, colour),
        (QIcon.Mode.Selected, colour),
        (QIcon.Mode.Disabled, "#5a5f69"),
    ):
        fill = stroke if name.endswith("-solid") else "none"
        style = f'fill="{fill}" stroke="{stroke}" stroke-width="1.8" stroke-linecap="round"'
        path = f'<path d="{_paths()[name]}" {style} stroke-linejoin="round"/>'
        svg = f'<svg viewBox="0 0 24 24">{path}</svg>'
        picture = QPixmap(72, 72)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            QSvgRenderer(svg.encode()).render(painter, QRectF(picture.rect()))
        made.addPixmap(picture, mode)
    return made
