import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from engine import FineMotionError, Generator
from engine.devices import choose_device
from engine.formats import load
from engine.step_files import read_script
from finemotion_studio.controller import Controller
from finemotion_studio.document import Document
from finemotion_studio.views import dialogs
from finemotion_studio.views.step_table import SECONDS, TEXT
from finemotion_studio.views.window import Window


@pytest.fixture
def window(qtbot, shared_model, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_discard", lambda *_: True)
    controller = Controller(Document())
    window = Window(controller)
    qtbot.addWidget(window)
    window.show()
    qtbot.waitExposed(window)

    def do(command):
        assert window.commands[command].isEnabled()
        window.commands[command].trigger()
        qtbot.waitUntil(lambda: not controller.worker.busy, timeout=60_000)

    window.do = do
    window.description.setText("a person walks, then kicks with the left leg")
    yield window
    window.player.set_playing(False)
    assert controller.close(60)


def names(window):
    return [step.name for step in window.document.state.steps]


def edit(window, row, column, text):
    return window.table.steps.setData(window.table.steps.index(row, column), text)


def test_from_a_sentence_to_a_bvh_file(window, qtbot, tmp_path, monkeypatch):
    qtbot.keyClick(window.description, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.commands["export"].isEnabled(), timeout=60_000)
    assert names(window) == ["walk", "kick left"]
    assert window.author.text() == "Steps by: built-in planner"
    qtbot.waitUntil(lambda: window.player.slider.value() > 3)
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / "a.bvh")
    window.do("export")
    assert len(load(tmp_path / "a.bvh")) == len(window.document.state.clip)


def test_the_viewer_draws_both_sides_and_moves(window):
    if window.player.viewport is None:
        pytest.skip("needs OpenGL")
    window.do("generate")
    window.player.set_playing(False)

    def picture(frame):
        window.player.slider.setValue(frame)
        image = window.player.viewport.grabFramebuffer().convertToFormat(
            QImage.Format.Format_RGBX8888
        )
        return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4).astype(int)

    first = picture(10)
    assert (first[:, 2] - first[:, 0] > 50).sum() > 200 < (first[:, 0] - first[:, 2] > 50).sum()
    assert (first != picture(25)).any(axis=1).sum() > 1000


def test_edits_reach_the_motion_and_can_be_undone(window):
    window.do("plan")
    assert edit(window, 0, SECONDS, "1,5 s")
    window.table.selectRow(0)
    window.do("down")
    assert names(window) == ["kick left", "walk"]
    window.table.verticalHeader().moveSection(1, 0)
    assert names(window) == ["walk", "kick left"]
    window.table.selectRow(1)
    window.do("delete")
    window.do("generate")
    assert window.document.state.clip.seconds == 1.5
    window.do("undo")
    window.do("undo")
    assert names(window) == ["walk", "kick left"]


def test_redoing_one_step_keeps_the_other(window):
    window.do("generate")
    before = window.document.state.clip
    edit(window, 1, TEXT, "A person jumps.")
    assert "steps have changed" in window.player.caption.text()
    window.do("regenerate")
    assert np.array_equal(window.document.state.clip.root[:60], before.root[:60])
    assert not window.document.is_stale


def test_closing_asks_until_edited_steps_are_saved(window, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_discard", lambda *_: False)
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / "steps.json")
    window.do("plan")
    edit(window, 0, TEXT, "She tiptoes, café in hand.")
    assert not window.close()
    window.do("save")
    assert read_script(tmp_path / "steps.json") == window.document.script()
    assert window.close()


def test_a_bad_cell_is_refused_with_the_cause(window):
    window.do("plan")
    assert not edit(window, 0, SECONDS, "<b>soon</b>")
    assert "'<b>soon</b>'" in window.notice.text()
    assert window.notice.textFormat() == Qt.TextFormat.PlainText
    assert window.document.state.steps[0].seconds is None


def test_a_download_shows_progress_and_can_be_retried(window, generator, qtbot, monkeypatch):
    seen = threading.Event()

    def failing(progress):
        assert threading.current_thread() is not threading.main_thread()
        progress(200e6, 605e6)
        seen.wait(60)
        raise FineMotionError("could not download")

    monkeypatch.setattr(Generator, "load", failing)
    window.controller.warm_up()
    qtbot.waitUntil(lambda: window.progress.text() == "200 of 605 MB")
    seen.set()
    qtbot.waitUntil(lambda: window.notice.text() == "Could not download")
    monkeypatch.setattr(Generator, "load", lambda progress: generator)
    window.do("generate")
    assert window.document.state.clip is not None
    assert not window.notice.isVisible()


WHOLE_APPLICATION = """
import sys
from PySide6.QtWidgets import QApplication
from finemotion_studio import app, cli

class Watched(app.Controller):
    def warm_up(self):
        print("torch" in sys.modules)
        self.model_ready.connect(self.finish)
        self.failed.connect(self.finish)
        super().warm_up()

    def finish(self, message):
        print(message, self.document.state.steps[0].text)
        QApplication.quit()

app.Controller = Watched
sys.exit(cli.main(sys.argv[1:]))
"""


def test_the_real_application_opens_before_torch_and_then_loads_the_model(tmp_path, generator):
    (tmp_path / "steps.txt").write_text("He bows.")
    command = [sys.executable, "-u", "-c", WHOLE_APPLICATION, tmp_path / "steps.txt"]
    lines = subprocess.check_output(command, text=True, timeout=300).splitlines()
    assert lines == ["False", f"{choose_device()} He bows."]
