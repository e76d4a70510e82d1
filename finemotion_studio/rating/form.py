"""The questions of the item on show, as rows of buttons."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from engine.study.questions import ALIGNMENT, FAULTS, KINDS, Question
from engine.study.sitting import Sitting
from finemotion_studio.rating import parts
from finemotion_studio.views import theme
from finemotion_studio.views.labels import plain_label

FAULT_KEYS = {fault.title[0].lower(): key for key, fault in FAULTS.items()}


def digits(question: Question) -> dict[str, float]:
    """The value that each digit gives: a score's own, or else the choices counted from 1."""
    if question.level == "interval":
        return {label: value for value, label in question.choices.items() if label.isdigit()}
    return {str(number): value for number, value in enumerate(question.choices, 1)}


class _Row(QWidget):
    def __init__(self, question: Question, form: Form) -> None:
        super().__init__()
        self.current, self.buttons = False, {}
        keys = {value: digit for digit, value in digits(question).items()}
        for value, label in question.choices.items():
            text = label if question.level == "interval" else f"{keys[value]}  {label}"
            choose = partial(form.chose.emit, question, value)
            self.buttons[value] = button = parts.button(text, choose, "choice", keyed=True)
            button.setCheckable(True)
            button.setAccessibleName(f"{question.title}: {label}")
        layout, choices = QVBoxLayout(self), parts.row(*self.buttons.values())
        layout.setContentsMargins(12, 4, 0, 4)
        layout.setSpacing(4)
        choices.setSpacing(3)
        layout.addWidget(plain_label(question.title, "font-weight: 600"))
        layout.addWidget(plain_label(question.wording, parts.FAINT))
        layout.addLayout(choices)

    def paintEvent(self, _: QPaintEvent) -> None:
        if self.current:
            with QPainter(self) as painter:
                painter.fillRect(0, 4, 3, self.height() - 8, QColor(theme.ACCENT))


class Form(QWidget):
    chose = Signal(object, float)
    toggled = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.rows = {q.key: _Row(q, self) for kind in KINDS.values() for q in kind.questions}
        self.faults: dict[str, QCheckBox] = {}
        self._errors = QWidget()
        errors, layout = QVBoxLayout(self._errors), QVBoxLayout(self)
        errors.setContentsMargins(12, 0, 0, 0)
        errors.setSpacing(3)
        layout.setContentsMargins(0, 0, 0, 0)
        for letter, key in FAULT_KEYS.items():
            fault = FAULTS[key]
            self.faults[key] = box = QCheckBox(f"{fault.title} ({letter.upper()})")
            box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            box.setToolTip(fault.meaning)
            box.clicked.connect(lambda _=False, key=key: self.toggled.emit(key))
            errors.addLayout(line := parts.row(box))
            line.setContentsMargins(22 * bool(fault.parent), 0, 0, 0)
        for widget in (*self.rows.values(), self._errors):
            layout.addWidget(widget)
            widget.hide()  # or the window would grow to hold them all

    def show_answer(self, sitting: Sitting, current: Question) -> None:
        asked = {question.key: question for question in sitting.design.questions(sitting.item)}
        for key, each in self.rows.items():
            each.setVisible(key in asked)
            if key in asked:
                each.current, chosen = key == current.key, sitting.chosen(asked[key])
                for value, button in each.buttons.items():
                    button.setChecked(value == chosen)
                    button.setEnabled(sitting.may_answer)
                each.update()
        self._errors.setVisible(ALIGNMENT.key in asked)
        self._errors.setEnabled(sitting.may_answer)
        for key, box in self.faults.items():
            box.setChecked(key in sitting.answer.faults)
