import json
import subprocess
import sys

import pytest

from engine.formats import load
from engine.training.pack import load_pack, save_pack
from finemotion_studio.cli import main
from tests.motions import apart, gesturing

SENTENCE = "a person walks, then kicks with the left leg"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_main_job_as_a_whole_process(tmp_path):
    command = [sys.executable, "-m", "finemotion_studio", "generate", SENTENCE, "-o", "a.bvh"]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert lines[0] == "# Steps by: built-in planner"
    assert lines[2].startswith("2. kick left: A person kicks with the left leg.")
    assert load(tmp_path / "a.bvh").root[-1, 2] > 1.5


@pytest.mark.parametrize(("flags", "name"), [([], "steps.txt"), (["--json"], "steps.json")])
def test_a_printed_plan_is_a_step_file(flags, name, tmp_path, capsys, shared_model):
    assert main(["plan", "walks for 2 seconds, then bows for 1.5 seconds", *flags]) == 0
    (tmp_path / name).write_text(capsys.readouterr().out)
    assert main(["generate", "--steps", name, "-o", "a.bvh", "--fps", "24", "--in-place"]) == 0
    clip = load(tmp_path / "a.bvh")
    assert (clip.fps, len(clip)) == (24, 85)
    assert abs(clip.root[:, 2]).max() < 1e-4


def test_a_bad_shot_does_not_stop_the_others(tmp_path, capsys, shared_model):
    shots = [
        {"name": "../out", "description": "walks"},
        {"name": "late", "steps": [{"text": "He repeats step 4."}]},
        {
            "name": "good",
            "description": "",
            "steps": [{"text": "He bows.", "seconds": 2}],
            "seed": 1,
        },
    ]
    (tmp_path / "shots.jsonl").write_text("\n".join(map(json.dumps, shots)))
    assert main(["batch", "shots.jsonl", "--out-dir", "out", "--format", "bvh"]) == 1
    assert [path.name for path in tmp_path.rglob("*.bvh")] == ["good.bvh"]
    errors = capsys.readouterr().err
    assert "line 1: " in errors
    assert "line 2: step 1 repeats step 4" in errors


def test_convert(tmp_path):
    gesturing().save("in.bvh")
    assert main(["convert", "in.bvh", "-o", "out.bvh", "--fps", "60"]) == 0
    assert apart(load(tmp_path / "out.bvh"), gesturing().resampled(60)) < 1e-3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate", "-o", "a.bvh"], "give a description"),
        (["generate", "walks", "-o", "a.doc"], "suffix must be"),
        (["generate", "walks", "-o", "a.bvh", "--fps", "0"], "fps must be"),
        (["generate", "walks", "-o", "a.bvh", "--device", "abacus"], "unknown device"),
        (["generate", "walks", "-o", "a.bvh", "--model", "none.safetensors"], "cannot read"),
        (["plan", "walks", "--planner", "gpt"], "needs OPENAI_API_KEY"),
        (["convert", "a.bvh", "-o", "a.bvh"], "would replace the input"),
        (["train", "none.npz", "-o", "run"], "cannot read the pack"),
        (["train", "none.npz", "-o", "run", "--minutes", "nan"], "minutes must be"),
        (["missing.txt"], "cannot read missing.txt"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, capsys):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_data_builds_a_pack(data_folder, tmp_path, capsys):
    assert main(["data", str(data_folder), "-o", "pack.npz", "--remeasure", "labels.csv"]) == 0
    assert "Kept 2 takes" in capsys.readouterr().out
    assert {"squat", "raise_arm"} <= set(load_pack(tmp_path / "pack.npz").actions)
    assert "lab/full" in (tmp_path / "labels.csv").read_text()


def test_train_warm_starts_and_never_overwrites_a_run(built, tmp_path, capsys):
    save_pack(built.pack, tmp_path / "pack.npz")
    train = ["train", "pack.npz", "-o", "run"]
    assert main([*train, "--steps", "2", "--batch", "2", "--reader-steps", "0"]) == 0
    assert main(train) == 1
    assert "already holds a run" in capsys.readouterr().err
    assert main(["generate", "runs", "-o", "a.bvh", "--model", "run/studio.safetensors"]) == 0
    assert load(tmp_path / "a.bvh").root[-1, 2] > 3
