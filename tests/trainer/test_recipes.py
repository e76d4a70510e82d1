import json
from dataclasses import replace

import pytest

from engine.evaluation.config import EvaluatorConfig, Protocol
from engine.humanml3d.dataset import Dataset
from engine.humanml3d.texts import Line, read_texts
from engine.paper import config as paper_config
from engine.study.store import Study
from finemotion_studio.cli import main, recipes
from tests.paper import toy
from trainer.recipes.config import SMALL, TABLES
from trainer.recipes.step_lists import steps_for, write_step_lists


def test_a_step_list_has_poses_around_the_captions_actions():
    steps = steps_for("a man walks, then kicks with his left leg")
    assert (steps[0].name, steps[-1].name) == ("beginning pose", "end pose")
    assert [step.text for step in steps[1:-1:2]] == [
        "A man walks.",
        "A man kicks with his left leg.",
    ]
    assert "left knee" in steps[4].text
    assert "seated" in steps_for("he walks to a chair and sits")[-1].text


def test_a_mirrored_motion_gets_the_mirrored_list(tmp_path):
    write_step_lists({"1": [Line("he kicks")], "M1": [Line("he kicks")]}, tmp_path)
    texts = read_texts(tmp_path)
    assert "right knee" in texts["1"][0].text and "left knee" in texts["M1"][0].text


@pytest.fixture
def recipe(toy_data, tmp_path, monkeypatch):
    import torch

    size = replace(
        SMALL,
        evaluator=EvaluatorConfig(width=4, steps=2),
        protocols=dict.fromkeys(TABLES, Protocol(repeats=2, draws=1, mm_texts=0)),
        ablation_motions={"train": 8},
    )
    monkeypatch.setattr(recipes, "SMALL", size)
    monkeypatch.setitem(paper_config.SIZES, "paper-small", toy(predicts="motion", patch=4))
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    common = [str(toy_data), "-o", str(tmp_path), "--small", "--steps=2", "--device=cpu"]
    return lambda name, *more: main(["recipe", name, *common, "--batch=4", *more])


def test_the_recipes_run_and_do_nothing_twice(recipe, toy_data, tmp_path, capsys):
    assert recipe("table4", "--fine", str(tmp_path / "mistyped")) == 1
    assert recipe("table4", "--only", "delInner") == 0
    assert [path.name for path in (tmp_path / "ablation_runs").iterdir()] == ["delInner"]
    assert [recipe(name) for name in TABLES] == [0, 0]
    said = capsys.readouterr().out
    assert said.count("Training delInner on 8 motions") == 1
    assert "Training FineMotionDiffuse on 32 motions" in said and "1.389 ± 0.020" in said
    for name, methods in TABLES.items():
        rows = json.loads((tmp_path / name / "scores.json").read_text())["rows"]
        assert list(rows)[3:] == list(methods)
    assert Dataset(toy_data, tmp_path / "steps").split("test").skipped == {}

    def written():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("*runs/*/*.*")}

    before = written()
    assert [recipe("table3"), recipe("motions")] == [0, 0]
    assert written() == before
    with Study(tmp_path / "table5/table5.fmstudy") as study:
        assert len(study.design.samples) == 90
    assert sorted(path.stem for path in (tmp_path / "figure5").iterdir()) == [*"abcde", "figure5"]
    assert recipe("motions") == 0
    assert "may hold answers" in capsys.readouterr().out

    assert recipe("table3", "--piece=2", "--only=MotionDiffuse") == 0
    (tmp_path / "steps/0.txt").write_text("<step 1>He sits.</step 1>")
    assert recipe("table3") == 1
    assert "begun with other data" in capsys.readouterr().err
    assert recipe("table3", "--seed=1") == 1
    assert "training (see recipe.json)" in capsys.readouterr().err
