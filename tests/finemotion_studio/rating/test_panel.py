import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from engine.study.design import Answer
from engine.study.results import Results
from engine.study.sitting import Sitting
from engine.study.store import Study
from tests.finemotion_studio.rating.raters import press, watch
from tests.motions import posed
from tests.studies import METHODS, REPLIES, motion_study, prompt_study

Key = Qt.Key
ENTER = Key.Key_Return


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.fmstudy"


def saved(path):
    with Study(path) as study:
        return [each.answer for each in study.answers().values()]


def all_words(panel):
    names = ("text", "plainText", "toolTip", "windowTitle", "accessibleName", "placeholderText")
    return str([each.property(n) for each in (panel, *panel.findChildren(QWidget)) for n in names])


def test_nothing_is_scored_before_it_has_played(sit, path):
    panel = sit(motion_study(path, generate=lambda *_: posed(3000)))
    QTest.qWait(100)
    assert panel.height() <= 700
    press(panel, "a4", Key.Key_Right, ENTER)
    QTest.mouseClick(panel.page.form.rows["text"].buttons[4], Qt.MouseButton.LeftButton)
    assert not saved(path) and not panel.page.sitting.may_answer
    assert panel.page.count.text() == "Item 1 of 8"


@pytest.mark.parametrize(
    ("keys", "score"),
    [
        (["3,5"], 3.5),
        (["3.0"], 3),
        (["5."], 5),
        (["2.55"], 5),
        (["9"], None),
        (["1", Key.Key_Right], 1.5),
    ],
)
def test_scores_as_people_type_them(sit, path, keys, score):
    watch(panel := sit(motion_study(path)))
    press(panel, *keys)
    assert [answer.values for answer in saved(path)] == [{"text": score}] * bool(score)


@pytest.mark.parametrize("typed", ["4.2", "4,75"])
def test_a_score_between_the_halves_is_not_taken_for_its_last_digit(sit, path, typed):
    watch(panel := sit(motion_study(path)))
    press(panel, typed)
    assert saved(path) == [Answer({"text": 4.5})]
    assert "in halves" in panel.page.message.text()
    press(panel, "4")
    assert saved(path) == [Answer({"text": 4})]


def test_a_comment_stays_with_its_item_when_the_window_closes_between_blocks(sit, path):
    panel = sit(motion_study(path, ["preference", "score"], "description\nHe bows."))
    press(panel, "cstiff", ENTER, "s")
    assert panel.instructions.isVisible()
    panel.close()
    assert saved(path) == [Answer(comment="stiff", skipped=True)]


def test_a_forgotten_second_window_wipes_nothing(sit, path):
    forgotten = sit(prompt_study(path))
    with Study(path) as study:
        other = Sitting(study, "A")
        for question in other.design.questions(other.item):
            other.choose(question, 2)
        other.comment("clear")
    before = saved(path)
    press(forgotten, "s")
    assert saved(path) == before
    press(forgotten, Key.Key_Backspace)
    assert forgotten.page.comment.text() == "clear" and forgotten.page.progress.value() == 1


def test_comment_skip_back_and_change(sit, path):
    watch(panel := sit(motion_study(path)))
    press(panel, "c", "slides 2 cm", ENTER, "s")
    assert saved(path) == [Answer(comment="slides 2 cm", skipped=True)]
    assert (panel.page.count.text(), panel.page.comment.text()) == ("Item 2 of 8", "")
    press(panel, Key.Key_Backspace, "2", ENTER)
    QTest.mouseClick(panel.page.form.rows["quality"].buttons[4.5], Qt.MouseButton.LeftButton)
    press(panel, Key.Key_Up, "3", "c", "!")
    assert panel.page.progress.value() == 1
    panel.close()
    assert saved(path) == [Answer({"text": 3, "quality": 4.5}, comment="slides 2 cm!")]


def test_it_is_blind_and_shows_markup_as_text(sit, path):
    table = "description,steps\n<b>walk</b>,He <i>goes</i>. | He stops."
    panel = sit(motion_study(path, ["score"], table, generate=lambda *_: posed(900)))
    pictures = []
    for _ in METHODS:
        panel.page.stage.playback.stop_at(0)
        assert panel.page.text.toPlainText() == "<b>walk</b>\nHe <i>goes</i>.\nHe stops."
        pictures.append(panel.page.stage.grab().toImage())
        press(panel, "s")
        assert not any(name in all_words(panel) for name in (*METHODS, "alone"))
    assert pictures[0] == pictures[1]
    assert len({pictures[0].pixel(pictures[0].width() // 2, y) for y in range(400)}) > 10
    assert "skipped 2" in panel.summary.text()
    panel.revisit.click()
    assert panel.page.isVisible() and panel.page.count.text() == "Item 1 of 2"


def test_an_answer_that_cannot_be_saved_is_not_shown_as_given(sit, path):
    watch(panel := sit(motion_study(path)))
    with closing(sqlite3.connect(path)) as base, base:
        base.execute("DROP TABLE answers")
    (button := panel.page.form.rows["text"].buttons[4]).click()
    assert not button.isChecked() and "cannot be used" in panel.page.message.text()


def test_a_damaged_motion_can_be_skipped(sit, path):
    with closing(sqlite3.connect(motion_study(path))) as base, base:
        base.execute("UPDATE motions SET frames = x'00'")
    panel = sit(path)
    assert "is damaged" in panel.page.message.text()
    press(panel, "s")
    assert panel.page.count.text() == "Item 2 of 8"


def test_a_comment_on_a_pair_is_reported_with_its_sides(sit, path):
    panel, seen = sit(motion_study(path, ["preference"], seeds=range(3))), {}
    for n in range(12):
        heights = [round(float(motion.root[0, 1])) for motion in panel.page.stage.motions]
        seen[str(n)] = " | ".join(METHODS[height - 1] for height in heights)
        press(panel, f"c{n}", ENTER, "s")
    comments = next(table for table in Results(panel.study).tables() if table.name == "comments")
    assert {comment: shown for _, shown, _, comment in comments.rows} == seen


def test_prompt_levels_make_table_8(sit, path):
    panel = sit(prompt_study(path))
    for _ in range(6):
        assert not any(design in all_words(panel) for design in REPLIES)
        easy = panel.page.text.toPlainText().strip() == "one"
        if panel.page.reply.toPlainText() == REPLIES["P8"]:
            press(panel, "1", ENTER, "1" if easy else "2", ENTER)
        else:
            press(panel, "2" if easy else "3", ENTER)
    p5, p8 = Results(panel.study).tables()[0].rows
    assert (p5[0], p5[1].value, p5[2]) == ("P5", pytest.approx(8 / 3), None)
    assert (p8[0], p8[1].value, p8[2].value) == ("P8", 1, pytest.approx(5 / 3))
