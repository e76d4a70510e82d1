"""Scripted raters, who go only by what the panel shows. Their answers are test data.

Run as a program with a study and a rater's number, it stops half-way and waits to be killed.
"""

import sys
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.studies import PROMPTS

HALF_WAY = 10
ERROR_KEYS = ("i", "mb", "et", "r", "d")


def score(rater, prompt, method, question):
    half = 9 - 3 * method - prompt * (1 + question * method) + (rater * (prompt + question)) % 3
    return min(max(half, 2), 10) / 2


def first_method_share(rater, prompt):
    return (1, 1, 0.5, 0, 1)[(rater * prompt + prompt) % 5]


def alignment(rater, prompt, method):
    """The level, and the keys of its errors."""
    level = (2, 1, 1, 0)[(prompt + method * 2 + (rater == 2) * prompt) // 2 % 4]
    return level, ERROR_KEYS[(rater + prompt + method) % 5] * (level == 1)


def press(panel, *keys):
    """Text is typed, and anything else is a key's code."""
    for each in keys:
        for key in each if isinstance(each, str) else [each]:
            send = QTest.keyClicks if isinstance(key, str) else QTest.keyClick
            send(panel.focusWidget(), key)


def watch(panel):
    for _ in range(3000):
        if panel.page.sitting.may_answer:
            return
        QTest.qWait(10)
    raise AssertionError("the motion never played to its end")


def answer_one(panel, rater):
    page, enter = panel.page, Qt.Key.Key_Return
    if not page.isVisible():  # the instructions for a new kind of question
        press(panel, enter)
    watch(panel)
    prompt = list(PROMPTS).index(page.text.toPlainText().split("\n")[0])
    methods = [round(float(motion.root[0, 1])) - 1 for motion in page.stage.motions]
    if len(methods) == 2:
        share = first_method_share(rater, prompt)
        press(panel, "2" if share == 0.5 else "1" if methods[0] == 1 - share else "3", enter)
    elif page.form.rows["alignment"].isVisible():
        level, errors = alignment(rater, prompt, methods[0])
        press(panel, f"{level + 1}{errors}", enter)
    else:
        for question in range(2):
            press(panel, f"{score(rater, prompt, methods[0], question):g}", enter)


def _stop_half_way(rater):
    (panel,) = (each for each in QApplication.topLevelWidgets() if each.isVisible())
    press(panel, f"rater {rater}", Qt.Key.Key_Return)
    for _ in range(HALF_WAY):
        answer_one(panel, rater)
    print({"torch", "finemotion_studio.session"} & set(sys.modules) or "no editor", flush=True)


if __name__ == "__main__":
    from finemotion_studio.rating import launch

    def opened():
        QTimer.singleShot(0, lambda: _stop_half_way(int(sys.argv[2])))
        QTimer.singleShot(60_000, QApplication.quit)
        return launch.open_panel(Path(sys.argv[1]))

    launch.run_alone(opened)
