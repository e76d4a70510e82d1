"""Projects, imports and exports, through the real window."""

import shutil
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from engine.formats import load
from engine.model.weights import SHIPPED
from finemotion_studio.project.files import load_project
from finemotion_studio.rating.panel import Panel
from finemotion_studio.views.bones_dialog import BonesDialog
from finemotion_studio.views.export_dialog import ExportDialog
from tests.motions import apart, gesturing


def drop(studio, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    studio.window.dropEvent(QDropEvent(QPointF(), *how))
    studio.settle()


def export_dialog(studio):
    studio.window.commands["export"].trigger()
    return studio.window.findChildren(ExportDialog)[-1]


def test_a_saved_project_opens_as_it_was(made, launch, tmp_path):
    made.retype(1, "He bows.")
    made.will_choose(tmp_path / "shot")
    made.keys("Ctrl+S")
    assert not made.window.isWindowModified()
    other = launch()
    other.settle()
    other.window.recent.aboutToShow.emit()
    other.window.recent.actions()[0].trigger()
    other.settle()
    assert other.document.plan == made.document.plan
    assert np.array_equal(other.motion.channels, made.motion.channels)
    assert other.window.windowTitle().startswith("shot")
    assert not other.document.is_modified


def test_closing_asks_and_a_failed_save_keeps_the_window(made, tmp_path):
    made.will_answer("Cancel")
    assert not made.window.close()
    made.will_answer("Save")
    (tmp_path / "file").touch()
    made.will_choose(tmp_path / "file" / "a.finemotion")
    made.window.close()
    made.settle()
    assert (made.window.isVisible(), "Cannot write" in made.notice) == (True, True)
    made.will_choose(tmp_path / "a.finemotion")
    made.window.close()
    made.settle()
    assert not made.window.isVisible()
    assert load_project(tmp_path / "a.finemotion").plan == made.document.plan


def test_a_damaged_file_is_refused_and_the_open_project_stays(made, tmp_path):
    (path := tmp_path / "bad.finemotion").write_bytes(b"PK not really")
    made.will_answer("Discard")
    drop(made, path)
    assert ("damaged" in made.notice, path.read_bytes()) == (True, b"PK not really")
    assert (made.names, made.document.path) == (["walk", "squat", "wave"], None)


def test_work_is_recovered_after_a_crash_but_not_from_a_running_window(made, launch):
    made.select(0)
    made.keys("F2")
    made.type("He is still typing this.")
    with made.qtbot.waitSignal(made.session.storage.worker.busy_changed):
        pass  # the next autosave
    made.settle()
    made.will_answer("Yes")
    launch().settle()
    assert not made.asked
    made.session.storage._held.unlock()  # as its end would
    after = launch()
    after.settle()
    assert after.document.plan.steps[0].text == "He is still typing this."
    assert np.array_equal(
        after.document.state.takes[0].motion.channels, made.document.state.takes[0].motion.channels
    )
    assert after.document.is_modified


def test_a_step_file_opens_from_the_command_line(launch, tmp_path):
    (path := tmp_path / "steps.txt").write_text("bow: He bows.\n")
    studio = launch(path)
    studio.settle()
    assert [step.name for step in studio.motion.plan.active] == ["bow"]


def test_imported_motion_is_shown_continued_and_gives_poses(studio, tmp_path):
    gesturing().save(path := tmp_path / "captured.bvh")
    drop(studio, path)
    assert apart(studio.motion.clip, load(path)) < 1e-4
    imported = studio.motion
    studio.window.viewport.setFocus()
    studio.playback.stop_at(20)
    studio.keys("Ctrl+Shift+C", "Ins")
    studio.type("He walks.")
    studio.keys("Return")
    assert (studio.notice, len(studio.motion) > len(imported) + 50) == ("", True)
    assert np.allclose(studio.motion.root[: len(imported)], imported.root, atol=1e-6)
    studio.playback.stop_at(last := len(studio.motion) - 1)
    studio.keys("Ctrl+Shift+V")
    assert np.allclose(
        abs(studio.motion.channels[last, 7:]), abs(imported.channels[20, 7:]), atol=1e-3
    )


def test_export_writes_what_is_shown_and_remembers_how(made, tmp_path):
    made.select(1)
    dialog = export_dialog(made)
    dialog.fps.setCurrentText("fast")
    dialog.accept()
    assert "must be a number" in dialog.problem.text()
    dialog.fps.setCurrentText("24")
    dialog.scope.setCurrentIndex(dialog.scope.findData("steps"))
    made.will_choose(tmp_path / "squat")
    dialog.accept()
    made.settle()
    clip = load(tmp_path / "squat.bvh")
    assert (round(clip.fps), clip.root[:, 1].min() < 0.7) == (24, True)
    assert abs(clip.seconds - np.diff(made.motion.edges)[1] / 30) < 0.05

    made.activate()
    made.keys("S", "Ctrl+T", "Ctrl+T", "S")
    dialog = export_dialog(made)
    assert dialog.fps.currentText() == "24"
    dialog.scope.setCurrentIndex(dialog.scope.findData("each"))
    dialog.format.setCurrentIndex(dialog.format.findData(".fbx"))
    dialog.accept()
    made.settle()
    assert sorted(path.name for path in tmp_path.glob("*.fbx")) == ["squat-1.fbx", "squat-3.fbx"]


def test_a_character_is_previewed_remapped_and_exported_onto(made, tmp_path):
    gesturing().save(path := tmp_path / "hero.glb", mesh=True, preset="unreal")
    drop(made, path)
    assert made.session.casting.character.mapping["LeftHand"] == "hand_l"
    made.window.commands["bones"].trigger()
    dialog = made.window.findChild(BonesDialog)
    dialog.boxes["LeftLeg"].setCurrentIndex(0)
    dialog.boxes["LeftLeg"].activated.emit(0)
    made.settle()
    assert "LeftLeg" in dialog.problem.text()
    made.session.casting.map_bones(None)
    made.settle()
    assert not dialog.problem.text()
    made.pixels()
    assert made.window.viewport.look.character is made.session.casting.character
    made.will_choose(tmp_path / "out.bvh")
    export_dialog(made).accept()
    made.settle()
    assert "JOINT hand_l" in (tmp_path / "out.bvh").read_text()


def test_bad_weights_are_refused_and_a_dead_model_comes_back(made, process, tmp_path):
    (path := tmp_path / "bad.safetensors").write_text("no")
    made.will_choose(path)
    made.window.commands["weights"].trigger()
    made.settle()
    assert ("not a FineMotion weights file" in made.notice, made.session.settings.weights) == (
        True,
        "",
    )
    process.close()
    (path := tmp_path / "mine.safetensors").write_bytes(SHIPPED.read_bytes())
    made.will_choose(path)
    made.window.commands["weights"].trigger()
    made.keys("Ctrl+T")
    assert made.motion.model.startswith("mine ")
    assert (
        made.window.statusBar().model.text()
        == f"Model {made.motion.model} on {made.session.generating.model.device}"
    )


def test_a_save_that_ends_late_does_not_claim_the_next_project(made, tmp_path):
    made.session.storage.save(tmp_path / "a.finemotion")
    made.will_answer("Discard")
    made.window.commands["new"].trigger()
    made.settle()
    assert (made.document.path, len(load_project(tmp_path / "a.finemotion").takes)) == (None, 1)


def test_an_import_keeps_the_draft_as_a_take(made, tmp_path):
    made.retype(1, "He bows.")
    draft = made.motion
    gesturing().save(path := tmp_path / "captured.bvh")
    drop(made, path)
    assert (made.document.state.take(2).motion, made.document.state.shown) == (draft, 3)


def test_a_dropped_study_opens_its_blind_panel(studio, tmp_path):
    (saved,) = Path(__file__).parents[1].rglob("*.fmstudy")
    drop(studio, Path(shutil.copy(saved, tmp_path)))
    panel = studio.window.findChild(Panel)
    assert (panel.isVisible(), studio.notice) == (True, "")
    panel.close()
