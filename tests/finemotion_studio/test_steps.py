"""The step table, through the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel

from finemotion_studio.views.step_model import LOCK, ON, TEXT


def poses(motion, place):
    first, last = motion.edges[place : place + 2]
    return np.abs(motion.channels[first : last + 1, 7:])


def same(a, b):
    return a.shape == b.shape and np.allclose(a, b, atol=1e-6)


def test_from_a_sentence_to_an_edited_take_by_keyboard(made):
    assert (made.names, made.document.state.shown) == (["walk", "squat", "wave"], 1)
    assert made.playback.playing
    first = made.motion
    made.keys("F6", "Down", "Return")
    made.type("A person jumps.")
    made.keys("Return")
    assert made.names == ["walk", "jump", "wave"]
    assert made.motion.root[:, 1].max() > 1.1 > first.root[:, 1].max()
    assert same(poses(made.motion, 0), poses(first, 0))
    assert same(poses(made.motion, 2), poses(first, 2))
    assert [made.table.steps.is_edited(row) for row in range(3)] == [False, True, False]
    assert [take.title for take in made.document.state.takes] == ["Take 1", "Draft"]

    edited = made.motion
    made.keys("Ctrl+Z")
    assert (made.names[1], made.motion) == ("squat", first)
    made.keys("Ctrl+Shift+Z", "K")
    assert (made.motion, made.document.state.shown) == (edited, 2)
    assert not made.document.state.edited


def test_an_example_starts_the_empty_window_off(studio):
    studio.click(button := studio.window.script.examples[0], button.rect().center())
    assert (studio.names, studio.table.isVisible()) == (["walk", "kick left"], True)
    assert studio.motion.seconds > 2


def test_reordering_and_the_other_row_commands(made):
    made.select(0, 1)
    made.drag(
        made.table.viewport(),
        made.cell(0, TEXT),
        made.cell(1, TEXT),
        made.cell(2, TEXT) + QPoint(0, 9),
    )
    assert made.names == ["wave", "walk", "squat"]
    made.keys("Alt+Up", "Ctrl+D")
    assert (made.names, made.session.places) == (["walk", "squat", "walk", "squat", "wave"], [2, 3])
    made.keys("Del", "Ctrl+B")
    assert made.names == ["walk", "squat", "wave", "wave"]
    made.keys("Ctrl+J")
    assert [step.name for step in made.motion.plan.active] == ["walk", "squat", "wave"]
    made.click(made.table.viewport(), made.cell(1, ON) - QPoint(3, 0))
    assert [step.name for step in made.motion.plan.active] == ["walk", "wave"]
    assert made.motion.root[:, 1].min() > 0.85


def test_seconds_are_typed_and_bad_ones_lose_nothing(made):
    made.retype(0, "1,5 s", "Ctrl+F2")
    assert made.motion.edges[1] == 45
    made.retype(0, "-2", "Ctrl+F2")
    assert "0.2 to 600 seconds" in made.notice
    assert made.document.plan.steps[0].seconds == 1.5


def test_a_locked_step_never_changes(made):
    made.click(made.table.viewport(), made.cell(1, LOCK))
    before = made.motion
    made.keys("Ctrl+T")
    assert same(poses(made.motion, 1), poses(before, 1))
    assert not same(poses(made.motion, 0), poses(before, 0))
    made.select(1)
    made.keys("Alt+Down")
    assert same(poses(made.motion, 2), poses(before, 1))
    for key in ("Del", "F2", "Ctrl+R", "M", "Ctrl+P"):
        made.keys(key)
        assert "lock" in made.notice
    assert made.names == ["walk", "wave", "squat"]


def test_copy_and_paste(made):
    made.select(0, 2)
    made.keys("Ctrl+C")
    assert QApplication.clipboard().text() == "walk\tA person walks.\t\nwave\tA person waves.\t\n"
    made.keys("Ctrl+V")
    QApplication.clipboard().setText("<step 1: bow>He bows. (2 s)</step 1: bow>")
    made.keys("Ctrl+V")
    assert [step.name for step in made.motion.plan.active][3:] == ["walk", "wave", "bow"]


def test_vocabulary_is_suggested_while_typing(made):
    made.keys("Ins")
    made.type("She cartw")
    assert made.table.indexWidget(made.table.currentIndex()).popup.isVisible()
    made.keys("Down", "Return", "Return")
    assert made.document.plan.steps[-1].text == "She does a cartwheel"


def test_a_preview_does_not_disturb_an_open_editor(made):
    made.keys("Ins", settle=False)
    made.type("He bows.")
    made.settle()
    assert len(made.motion.edges) == 5
    made.keys("Return")
    assert made.document.plan.steps[-1].text == "He bows."


def test_an_unknown_step_is_marked_and_markup_stays_text(made):
    made.retype(1, "<b>He</b> solves a <i>crossword</i>.")
    cell = made.table.steps.index(1, TEXT)
    assert cell.data(Qt.ItemDataRole.DecorationRole) is not None
    assert "does not know step 2 (nearest:" in made.notice
    made.session.document.mark_take(made.document.state.takes[0], True, "<img src=x>")
    assert "&lt;img" in made.window.takes.model().index(1).data(Qt.ItemDataRole.ToolTipRole)
    made.session.failed.emit("<h1>no</h1>")
    shown = [label for label in made.window.findChildren(QLabel) if "<h1>" in label.text()]
    assert {label.textFormat() for label in shown} == {Qt.TextFormat.PlainText}


def test_a_newer_edit_cancels_the_older_preview(made):
    seen = []
    made.document.subscribe(lambda: seen.append(made.motion))
    before, key = made.motion, made.document.plan.steps[0].id
    for seconds in (300, 200, 1):
        made.session.change_step(key, seconds=seconds)
        made.qtbot.wait(20)
    made.settle()
    assert {motion.edges[1] for motion in seen} == {before.edges[1], 30}


def test_without_live_preview_edits_wait_for_regenerate(made):
    made.keys("Ctrl+Shift+L")
    before = made.motion
    made.retype(1, "He bows.")
    assert made.motion is before
    made.keys("Ctrl+R")
    assert made.document.state.shown == 2
    assert same(poses(made.motion, 0), poses(before, 0))


def test_every_command_is_in_a_menu_and_no_keys_clash(studio):
    listed = {a for menu in studio.window.menuBar().actions() for a in menu.menu().actions()}
    assert listed >= set(studio.window.commands.values())
    keys = [keys.toString() for action in listed for keys in action.shortcuts()]
    assert "" not in keys
    assert len(keys) == len(set(keys)) > 60


@pytest.mark.parametrize("curves", [False, True])
def test_the_window_fits_a_small_screen(made, curves):
    made.window.docks["curves"].setVisible(curves)
    least = made.window.minimumSizeHint()
    assert (least.width() <= 1366, least.height() <= 700) == (True, True)


def test_a_step_that_is_left_out_and_put_back_has_its_motion_again(made):
    before = made.motion
    made.select(1)
    made.keys("M", "M")
    assert (made.motion, len(made.document.state.takes)) == (before, 1)


def test_browsing_and_deleting_takes_lose_no_lock_and_no_edit(made):
    made.describe("A person runs and bows")
    made.select(1)
    made.keys("Ctrl+L", "Ctrl+PgDown", "Ctrl+PgUp")
    assert made.document.plan.has_locks
    made.keys("Shift+Del")
    assert (made.names, made.document.plan.has_locks) == (["walk", "squat", "wave"], False)
    made.keys("Ctrl+Z", "Ctrl+Shift+L")
    made.retype(0, "He jumps.")
    made.keys("Ctrl+L")
    assert "no motion to lock" in made.notice
    made.keys("Ctrl+PgDown", "Ctrl+PgUp")
    assert made.names == ["jump", "bow"]
