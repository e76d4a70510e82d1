import pytest
from PySide6.QtWidgets import QFileDialog

from engine import FineMotionError, Script, Step
from engine.motion.editing import moved_to
from engine.study.design import Answer
from engine.study.store import Study
from finemotion_studio.commands.study import open_study, study_menu
from finemotion_studio.rating.create_dialog import CreateDialog
from finemotion_studio.rating.panel import Panel
from finemotion_studio.rating.results_window import ResultsWindow
from tests.motions import apart
from tests.studies import motion_folder, motion_study, prompt_study

TABLE = "group,description,steps\nbasic,A person bows.,He bows. (1 s) | He stands. (0.5 s)\n"


def test_the_command_line_stores_what_the_model_makes(command, generator, shared_model, tmp_path):
    (prompts := tmp_path / "p.csv").write_text(TABLE)
    start = ("create", "-o", path := tmp_path / "a.fmstudy", "--prompts", prompts, "--method", "a")
    folder = motion_folder(tmp_path / "real", ["1"])
    for words, cause in (((), "a name, a source"), ((folder, "steps"), "no input mode")):
        with pytest.raises(FineMotionError, match=cause):
            command(*start, *words)
    said = command(*start, "shipped", "steps", "--method", "b", folder, "--seeds", 7)
    assert "methods: 2, items: 2" in said
    steps = (Step("", "He bows.", 1.0), Step("", "He stands.", 0.5))
    with Study(path) as study:
        stored = study.motion(0)
    assert apart(stored, moved_to(generator.generate(Script("", steps), 7), stored, 0, 0)) < 1e-3
    assert len(command("example").splitlines()) == 31


def test_from_the_studios_menu_to_the_report(studio, qtbot, monkeypatch, tmp_path):
    (prompts := tmp_path / "p.csv").write_text(TABLE)
    study_menu(studio.window)[0][0].run()
    dialog = studio.window.findChild(CreateDialog)
    studio.will_choose(path := tmp_path / "a.fmstudy")
    dialog.prompts.setText(str(prompts))
    dialog.seeds.setText("one")
    dialog.create_button.click()
    assert "whole numbers" in dialog.message.text()
    dialog.seeds.setText("1, 2")
    with qtbot.waitSignal(dialog.created, timeout=600_000):
        dialog.create_button.click()

    window = studio.window.findChild(ResultsWindow)
    share, _, merge, _, export = window.buttons.values()
    studio.will_choose(copy := tmp_path / "copy.fmstudy")
    share.click()
    with Study(copy) as study:
        assert [len(study.motion(sample)) for sample in range(4)] == [46] * 4
        study.save(study.rater("A"), 0, Answer({"text": 4.5, "quality": 2}))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(copy)], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    merge.click()
    export.click()
    qtbot.waitUntil(lambda: not window.worker.busy, timeout=60_000)
    assert [window.grid.item(0, n).text() for n in range(4)] == ["With steps", "4.50", "4.50", "-"]
    assert [list(dots.getData()[0]) for dots in window.plot.listDataItems()] == [[4.5], [4.5]]
    assert "4.50" in (path.parent / "report.html").read_text("utf-8")
    window.close()


def test_a_panel_beside_the_studio_keeps_its_keys(studio, qtbot, tmp_path):
    open_study(studio.window, prompt_study(tmp_path / "a.fmstudy"))
    qtbot.waitExposed(panel := studio.window.findChild(Panel))
    panel.activateWindow()
    qtbot.waitUntil(panel.isActiveWindow)
    studio.keys("A", "Return", "1", "S", "Backspace", settle=False)
    assert panel.page.sitting.answer.values == {"description": 1}
    panel.close()


def test_a_rater_can_be_left_out_of_the_results(command, tmp_path):
    with Study(path := motion_study(tmp_path / "a.fmstudy")) as study:
        for name, value in (("A", 4), ("Trial run", 1)):
            study.save(study.rater(name), 0, Answer({"text": value, "quality": value}))
    assert "2.50" in command("results", path)
    said = command("results", path, "--without", "trial RUN")
    assert "4.00" in said and "2.50" not in said and "Left out: Trial run" in said
    with pytest.raises(FineMotionError, match="unknown rater 'trail run'"):
        command("results", path, "--without", "trail run")
