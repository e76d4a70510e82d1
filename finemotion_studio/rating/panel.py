"""The rater's window: instructions, the items, and thanks. It never reads a method's name."""

from html import escape
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QStackedWidget,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from engine.errors import FineMotionError
from engine.study.design import LONGEST_NAME
from engine.study.questions import KINDS
from engine.study.sitting import Sitting
from engine.study.store import Study
from finemotion_studio.rating import parts
from finemotion_studio.rating.item_page import ItemPage
from finemotion_studio.viewer.renderer import renderer
from finemotion_studio.views.labels import plain_label

_SAVING = (
    "Each answer is saved at once. You can stop at any time: open the same file and give the same "
    "name to carry on."
)
_WATCHING = (
    "The figure's own left arm and leg are blue, and its right ones orange. Drag to turn the view. "
    "A motion has to play to its end once before you can answer."
)


class Panel(QStackedWidget):
    def __init__(self, path: Path, rater: str = "", parent: QWidget | None = None) -> None:
        study = Study(path)
        if study.design.kinds != ["levels"] and not renderer():
            study.close()
            raise FineMotionError("motions cannot be shown for rating, as OpenGL 2.1 is missing")
        super().__init__(parent)
        self.study, self.message = study, parts.Message()
        self.page: ItemPage | None = None
        self.setWindowFlag(Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{study.design.title} - FineMotion rating")
        self.setStyleSheet(parts.STYLE)
        self.resize(QSize(1240, 700).boundedTo(self.screen().availableSize()))
        self._welcome, self._thanks = self._make_welcome(), self._make_thanks()
        self._introduced = ""  # the kind of question whose instructions were last shown
        with self.message.catching():
            known = list(study.raters().values())
            self.name.setText(rater)
            if known and not rater:
                self.message.say(f"To carry on, give the same name. Begun: {', '.join(known[:9])}")
        self._instruct(study.design.kinds)

    def _column(self) -> tuple[QWidget, QVBoxLayout]:
        """A page whose lines are short enough to read."""
        page, column = QWidget(), QWidget()
        column.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 96)
        page.setLayout(parts.row(None, column, None))
        layout = QVBoxLayout(column)
        layout.setContentsMargins(0, 24, 0, 24)
        layout.setSpacing(12)
        self.addWidget(page)
        return page, layout

    def _make_welcome(self) -> QWidget:
        page, layout = self._column()
        self.instructions = QTextEdit(readOnly=True)
        self.instructions.setFrameShape(QFrame.Shape.NoFrame)
        self.instructions.document().setDocumentMargin(16)
        self.instructions.setStyleSheet("font-size: 11pt")
        self.name = QLineEdit(placeholderText="Your name or initials", maxLength=LONGEST_NAME)
        self.name.setAccessibleName("Your name")
        self.name.setStyleSheet("padding: 5px")
        self.name.returnPressed.connect(self._begin)
        self._start = parts.button("Start (Enter)", self._begin, "main", keyed=True)
        layout.addWidget(plain_label(self.study.design.title, parts.HEADING))
        layout.addWidget(self.instructions, 1)
        layout.addWidget(self.message)
        layout.addLayout(parts.row(self.name, self._start))
        return page

    def _make_thanks(self) -> QWidget:
        page, layout = self._column()
        self.summary = plain_label("", "font-size: 11pt")
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.revisit = parts.button("Go to the skipped items", lambda: self._return(True), "main")
        back = parts.button("Back", lambda: self._return(False))
        back.setShortcut("Backspace")
        layout.addStretch(1)
        layout.addWidget(plain_label("Thank you", parts.HEADING))
        layout.addWidget(self.summary)
        layout.addLayout(parts.row(back, self.revisit, None, parts.button("Close", self.close)))
        layout.addStretch(2)
        return page

    def _instruct(self, kinds: list[str]) -> None:
        sections = {
            "From the organiser": self.study.design.instructions,
            **{KINDS[kind].title: KINDS[kind].instructions for kind in kinds},
            "Watching": _WATCHING * ("levels" not in kinds),
            "Stopping": _SAVING,
        }
        self.instructions.setHtml(
            "".join(
                f"<p style='white-space: pre-wrap'><b>{title}</b><br>{escape(text)}</p>"
                for title, text in sections.items()
                if text
            )
        )
        if self.page:
            self.page.stage.show_clips([])
        self.setCurrentWidget(self._welcome)
        self.name.setFocus()

    def _begin(self) -> None:
        with self.message.catching():
            if not self.page:
                if not self.name.text().strip():
                    raise FineMotionError("type your name or initials first")
                self.page = page = ItemPage(Sitting(self.study, self.name.text()))
                page.moved.connect(self._show)
                page.wants_help.connect(lambda: self._instruct([page.sitting.item.kind]))
                self.addWidget(page)
                self.name.setReadOnly(True)
                self._start.setText("Continue (Enter)")
            self.message.say()
            self._introduced = "" if self.page.sitting.at_end else self.page.sitting.item.kind
            self._show()

    def _return(self, to_skipped: bool) -> None:
        if self.page:
            self.page.sitting.revisit() if to_skipped else self.page.sitting.back()
            self._begin()

    def _show(self) -> None:
        assert self.page
        sitting = self.page.sitting
        if sitting.at_end:
            self.page.stage.show_clips([])
            skipped = len(sitting.order) - sitting.done
            self.summary.setText(
                f"You have answered {sitting.done} of {len(sitting.order)} items"
                + f" and skipped {skipped}" * bool(skipped)
                + ". Close this window, and send this file to the organiser:"
                + f"\n\n{self.study.path.resolve()}"
            )
            self.revisit.setVisible(bool(skipped))
            self.setCurrentWidget(self._thanks)
        elif sitting.item.kind != self._introduced:
            self._instruct([sitting.item.kind])
            self.message.say("The next items ask a different question.")
        else:
            self.setCurrentWidget(self.page)
            self.page.show_item()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.page:
            self.page.keep_comment()
            self.page.stage.show_clips([])
        self.study.close()
        event.accept()
