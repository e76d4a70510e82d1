"""One item: the viewer or a reply, the text, the questions, and the keys that work them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QScrollBar,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from engine.errors import FineMotionError
from engine.study.design import LONGEST_COMMENT, Prompt
from engine.study.questions import ALIGNMENT, Question
from engine.study.sitting import Sitting
from finemotion_studio.rating import parts
from finemotion_studio.rating.form import FAULT_KEYS, Form, digits
from finemotion_studio.rating.stage import Stage
from finemotion_studio.views import theme

_Key, _Scroll = Qt.Key, QScrollBar.SliderAction
_HINTS = {
    "score": "Type a score such as 4 or 3.5, then Enter.",
    "alignment": "Press 1, 2 or 3, and the letters of any errors, then Enter.",
}


def _as_html(prompt: Prompt) -> str:
    steps = "".join(f"<li style='margin-top: 5px'>{escape(step)}</li>" for step in prompt.steps)
    return f"<p style='{parts.HEADING}'>{escape(prompt.description)}</p><ol>{steps}</ol>"


def _refuse_fraction() -> None:
    raise FineMotionError("scores go in halves, such as 4 or 4.5; type it again")


class ItemPage(QWidget):
    moved = Signal()  # to another item, or to the end
    wants_help = Signal()

    def __init__(self, sitting: Sitting) -> None:
        super().__init__()
        self.sitting, self._current = sitting, 0
        self._typed = ""  # the last two keys' text, with a point for a comma
        self._comment_unsaved = False
        self.stage, self.form, self.message = Stage(), Form(), parts.Message()
        self.text, self.reply = QTextEdit(readOnly=True), QPlainTextEdit(readOnly=True)
        self.comment = QLineEdit(placeholderText="Comment (C)", maxLength=LONGEST_COMMENT)
        self.count, self.progress = QLabel(), QProgressBar(textVisible=False)
        self._typing = QTimer(self, singleShot=True, interval=400)
        self._lay_out()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

        self.stage.played.connect(self._played)
        self.stage.playback.changed.connect(self._show_playback)
        self.form.chose.connect(lambda *choice: self._do(partial(self._choose, *choice)))
        self.form.toggled.connect(lambda fault: self._do(partial(sitting.toggle, fault)))
        self.comment.textEdited.connect(self._comment_edited)
        self._typing.timeout.connect(self.keep_comment)

    def _button(self, text: str, run: Callable[[], object], name: str = "") -> QWidget:
        return parts.button(text, partial(self._do, run), name, keyed=True)

    def _lay_out(self) -> None:
        self._pause = parts.button("", self._pause_or_play, keyed=True)
        self._slow = parts.button("Half speed (H)", self._slow_or_not, keyed=True)
        self._slow.setCheckable(True)
        self._back = self._button("Back", partial(self._move, self.sitting.back))
        self._back.setToolTip("Backspace")
        self._skip = self._button("Skip (S)", partial(self._move, self.sitting.forward))
        self._next = self._button("Next (Enter)", partial(self._move, self.sitting.forward), "main")
        for pane, name in ((self.text, "Text"), (self.reply, "Reply")):
            pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            pane.setFrameShape(QFrame.Shape.NoFrame)
            pane.setAccessibleName(name)
            pane.document().setDocumentMargin(12)
            font = pane.font()
            font.setPointSize(11)
            pane.setFont(font)
        self.text.document().setIndentWidth(26)
        self.progress.setMaximum(len(self.sitting.order))
        self.progress.setFixedHeight(8)
        self.message.setMinimumHeight(2 * self.fontMetrics().lineSpacing())

        self._viewer, side = QWidget(), QWidget()
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 56)
        left, right = QVBoxLayout(self._viewer), QVBoxLayout(side)
        left.addWidget(self.stage, 1)
        again = self._button("Again (A)", self.stage.replay)
        left.addLayout(parts.row(self._pause, again, self._slow, None))
        right.addWidget(self.text, 1)
        for widget in (self.form, self.comment, self.message):
            right.addWidget(widget)
        right.addLayout(parts.row(self._back, self._skip, None, self._next))
        middle, whole = QHBoxLayout(), QVBoxLayout(self)
        for layout in (left, right):
            layout.setContentsMargins(0, 0, 0, 0)
        for column in (self._viewer, self.reply, side):
            middle.addWidget(column, 1)
        top = parts.row(self.count, self.progress, self._button("Instructions (F1)", self._help))
        for box in (top, middle):
            box.setSpacing(12)
            whole.addLayout(box)

    @property
    def _questions(self) -> list[Question]:
        return self.sitting.design.questions(self.sitting.item)

    def show_item(self) -> None:
        sitting, design = self.sitting, self.sitting.design
        is_reply, self._current, self._typed = sitting.item.kind == "levels", 0, ""
        with suppress(FineMotionError):  # reported if the rater tries to answer
            sitting.reread()
        self.text.setHtml(_as_html(design.prompt_of(sitting.item)))
        self.reply.setPlainText(design.samples[sitting.shown[0]].reply)
        self.reply.setVisible(is_reply)
        self._viewer.setVisible(not is_reply)
        self.comment.setText(sitting.answer.comment)
        self._refresh()
        self.setFocus()
        clips = []
        with self.message.catching():  # a damaged motion can still be skipped
            clips = [sitting.study.motion(sample) for sample in sitting.shown if not is_reply]
        self.stage.show_clips(clips)

    def _refresh(self) -> None:
        sitting = self.sitting
        self.form.show_answer(sitting, self._questions[self._current])
        self.count.setText(f"Item {sitting.place + 1} of {len(sitting.order)}")
        self.progress.setValue(sitting.done)
        self._back.setEnabled(sitting.place > 0)
        self._skip.setEnabled(not sitting.complete)
        self._next.setEnabled(sitting.complete)
        if sitting.complete:
            self.message.say("Saved.")
        elif sitting.may_answer:
            self.message.say(_HINTS.get(sitting.item.kind, "Press 1, 2 or 3, then Enter."))
        else:
            self.message.say("Watch it to the end once; then you can answer.", theme.TEXT)

    def _show_playback(self) -> None:
        self._pause.setText("Pause (Space)" if self.stage.playback.playing else "Play (Space)")
        self._slow.setChecked(self.stage.playback.speed < 1)

    def _pause_or_play(self) -> None:
        self.stage.playback.play(not self.stage.playback.playing)

    def _slow_or_not(self) -> None:
        self.stage.playback.set_speed(1.0 if self.stage.playback.speed < 1 else 0.5)

    def _played(self) -> None:
        if not self.sitting.at_end and not self.sitting.may_answer:
            self.sitting.watched()
            self._refresh()

    def _help(self) -> None:
        self._move(lambda: None, self.wants_help.emit)

    def _comment_edited(self) -> None:
        self._comment_unsaved = True
        self._typing.start()

    def _save_comment(self) -> None:
        self._typing.stop()
        if self._comment_unsaved:
            self.sitting.comment(self.comment.text())
            self._comment_unsaved = False

    def keep_comment(self) -> None:
        with self.message.catching():
            self._save_comment()

    def _do(self, action: Callable[[], object]) -> None:
        """Only what was saved is shown as chosen."""
        place, problem = self.sitting.place, ""
        self.setFocus()
        try:
            action()
        except FineMotionError as error:
            problem = str(error)
        if self.sitting.place == place:
            self._refresh()
        if problem:
            self.message.warn(problem)

    def _move(self, how: Callable[[], object], then: Callable[[], object] | None = None) -> None:
        self._save_comment()
        how()
        (then or self.moved.emit)()

    def _choose(self, question: Question, value: float) -> None:
        self._current = self._questions.index(question)
        self.sitting.choose(question, value)

    def _nudge(self, by: int) -> None:
        question = self._questions[self._current]
        values, chosen = list(question.choices), self.sitting.chosen(question)
        place = len(values) // 2 if chosen is None else values.index(chosen) + by
        self._choose(question, values[min(max(place, 0), len(values) - 1)])

    def _add_half(self) -> None:
        question = self._questions[self._current]
        if question.level == "interval" and (chosen := self.sitting.chosen(question)):
            self._choose(question, min(int(chosen) + 0.5, max(question.choices)))

    def _turn(self, by: int) -> None:
        self._current = (self._current + by) % len(self._questions)

    def _enter(self) -> None:
        waiting = [n for n, each in enumerate(self._questions) if self.sitting.chosen(each) is None]
        if self.sitting.complete:
            self._move(self.sitting.forward)
        elif not waiting:
            raise FineMotionError("tick at least one error for a partial alignment")
        elif self._current in waiting:
            raise FineMotionError("answer the marked question first, or press S to skip")
        else:
            self._current = waiting[0]

    def _actions(self) -> dict[int | str, Callable[[], object]]:
        """By the key's code, or by its text where that depends on the keyboard's layout."""
        question, sitting = self._questions[self._current], self.sitting
        bar = (self.reply if self.reply.isVisible() else self.text).verticalScrollBar()
        actions: dict[int | str, Callable[[], object]] = {
            _Key.Key_Return: self._enter,
            _Key.Key_Enter: self._enter,
            _Key.Key_Backspace: partial(self._move, sitting.back),
            _Key.Key_Left: partial(self._nudge, -1),
            _Key.Key_Right: partial(self._nudge, 1),
            _Key.Key_Up: partial(self._turn, -1),
            _Key.Key_Down: partial(self._turn, 1),
            _Key.Key_PageUp: partial(bar.triggerAction, _Scroll.SliderPageStepSub),
            _Key.Key_PageDown: partial(bar.triggerAction, _Scroll.SliderPageStepAdd),
            _Key.Key_F1: self._help,
            " ": self._pause_or_play,
            "a": self.stage.replay,
            "h": self._slow_or_not,
            "c": self.comment.setFocus,
            "s": partial(self._move, sitting.forward),
            ".": self._add_half,
            ",": self._add_half,
        }
        for digit, value in digits(question).items():
            actions[digit] = partial(self._choose, question, value)
        if question.level == "interval" and self._typed.endswith("."):
            whole = float(int(sitting.chosen(question) or 1))
            actions |= dict.fromkeys("12346789", _refuse_fraction)
            actions |= {"5": lambda: None, "0": partial(self._choose, question, whole)}
        elif question.level == "interval" and self._typed in (".2", ".7"):  # quarters
            actions["5"] = _refuse_fraction
        if question is ALIGNMENT:
            actions |= {key: partial(sitting.toggle, fault) for key, fault in FAULT_KEYS.items()}
        return actions

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A key that is held down acts once, so that it cannot run through the study."""
        if self.comment.hasFocus():
            if event.key() in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Escape):
                self.keep_comment()
                self.setFocus()
            return
        actions, text = self._actions(), event.text().lower()
        action = actions.get(event.key()) or actions.get(text)
        if action and not event.isAutoRepeat():
            self._typed = self._typed[-1:] + (text.replace(",", ".") or " ")
            self._do(action)
