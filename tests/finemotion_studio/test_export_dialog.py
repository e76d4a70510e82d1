"""The export dialog by itself, with no model behind it."""

from types import SimpleNamespace as Stand

import numpy as np
import pytest

from engine.characters import load_character
from engine.export.looping import seamless
from finemotion_studio.project.state import Plan, State, Take
from finemotion_studio.views import dialogs
from finemotion_studio.views.export_dialog import ExportDialog
from tests.motions import gesturing


@pytest.fixture
def opened(qtbot, tmp_path, monkeypatch):
    """The dialog for a loop whose length is no whole number of frames at 24 fps."""
    monkeypatch.setattr(dialogs, "ask_save_path", lambda _, __, start, ___: start)

    def opened(character=None, **remembered):
        take = Take(Stand(plan=Plan(loop=True), clip=seamless(gesturing(59))), 1)
        session = Stand(
            document=Stand(state=State(takes=(take,), shown=1)),
            settings=Stand(export=remembered),
            casting=Stand(character=character),
            selection=set(),
            said=Stand(emit=lambda _: None),
            worker=Stand(submit=lambda job, done: done(job())),
        )
        qtbot.addWidget(dialog := ExportDialog(None, session, tmp_path / "out.bvh"))
        return dialog

    return opened


@pytest.mark.parametrize("loop", [False, True])
def test_a_loop_still_closes_at_another_rate(loop, opened, tmp_path):
    opened(suffix=".npz", fps=24.0, loop=loop).accept()
    np.testing.assert_allclose(*np.load(tmp_path / "out.npz")["rotations"][[0, -1]], atol=1e-5)


@pytest.mark.parametrize(
    ("remembered", "cause"),
    [({"root_motion": "root_bone"}, "no bone above"), ({"suffix": ".smpl.npz"}, "SMPL body")],
)
def test_what_the_character_cannot_do_is_said_in_the_dialog(remembered, cause, opened, tmp_path):
    gesturing(2).save(tmp_path / "rig.bvh")
    dialog = opened(load_character(tmp_path / "rig.bvh"), **remembered)
    dialog.accept()
    assert cause in dialog.problem.text()
    assert not list(tmp_path.glob("out*"))
