import json
import subprocess
import sys

import numpy as np
import pytest

from engine.formats import bvh, gltf_document, load
from engine.training.pack import load_pack, save_pack
from finemotion_studio.cli import main
from tests.engine.characters.figures import write_figure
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


def test_convert_with_export_options(tmp_path):
    gesturing().save("in.bvh")
    flags = ["--preset", "Unreal", "--units", "m", "--loop", "--t-pose", "--root-bone", "--mirror"]
    assert main(["convert", "in.bvh", "-o", "out.npz", *flags]) == 0
    found = np.load(tmp_path / "out.npz")
    assert found["joints"][0, 1] == pytest.approx((0, 0, 0.995))
    assert found["joints"][-1, 0, 1] < -1
    np.testing.assert_allclose(*found["rotations"][[1, -1]], atol=1e-5)


def test_convert_puts_several_takes_on_a_character(tmp_path):
    for name in ("wave.bvh", "point.bvh"):
        gesturing().save(name)
    write_figure(tmp_path / "hero.glb")
    assert main(["convert", "wave.bvh", "point.bvh", "-o", "a.glb", "--character", "hero.glb"]) == 0
    animations = gltf_document.read(tmp_path / "a.glb").tree["animations"]
    assert [each["name"] for each in animations] == ["wave", "point", "Idle"]


def test_convert_knows_its_input_under_another_name(tmp_path, capsys):
    """A hard link stands in for a disk that ignores case."""
    gesturing().save("in.bvh")
    (tmp_path / "other.bvh").hardlink_to("in.bvh")
    assert main(["convert", "in.bvh", "-o", "other.bvh"]) == 1
    assert "would replace the input" in capsys.readouterr().err


@pytest.mark.parametrize(("suffix", "cause"), [("bvh", "cannot read"), ("smpl.npz", "SMPL body")])
def test_a_batch_judges_its_character_before_its_shots(suffix, cause, capsys):
    gesturing(2).save("shot.bvh")
    flags = ["--out-dir", "out", "--format", suffix, "--character", "shot.bvh"]
    assert main(["batch", "none.jsonl", *flags]) == 1
    assert cause in capsys.readouterr().err


def test_a_printed_mapping_can_be_corrected_and_used(tmp_path, capsys):
    gesturing().save("in.bvh")
    write_figure(tmp_path / "hero.glb")
    assert main(["bones", "hero.glb", "--bone", "LeftHand="]) == 1
    printed = capsys.readouterr()
    assert "Other bones: root, hand_l" in printed.err
    (tmp_path / "map.json").write_text(printed.out)
    convert = [
        "convert",
        "in.bvh",
        "-o",
        "a.bvh",
        "--character",
        "hero.glb",
        "--mapping",
        "map.json",
    ]
    assert main(convert) == 1
    assert "no bone is mapped to LeftHand" in capsys.readouterr().err
    assert main([*convert, "--bone", "LeftHand=hand_l"]) == 0
    assert "hand_l" in bvh.parse((tmp_path / "a.bvh").read_text()).names


def test_generate_keeps_its_loop_at_another_rate_and_cuts_steps(tmp_path, shared_model):
    generate = ["generate", "walks for 2.1 seconds, then jogs for 2 seconds", "-o", "a.npz"]
    assert main([*generate, "--loop", "--fps", "13"]) == 0
    np.testing.assert_allclose(*np.load("a.npz")["rotations"][[0, -1], 1:], atol=0.03)
    assert main([*generate, "--only-steps", "2"]) == 0
    assert len(np.load("a.npz")["joints"]) == 61


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["generate", "-o", "a.bvh"], "give a description"),
        (["generate", "walks", "-o", "a.doc"], "suffix must be"),
        (["generate", "walks", "-o", "a.bvh", "--fps", "0"], "fps must be"),
        (["generate", "walks", "-o", "a.bvh", "--device", "abacus"], "unknown device"),
        (["generate", "walks", "-o", "a.bvh", "--model", "none.safetensors"], "cannot read"),
        (["generate", "walks", "-o", "a.glb", "--up", "z"], "--up does not apply to a .glb"),
        (["generate", "walks", "-o", "a.glb", "--character", "a.fbx"], "a character is .glb"),
        (["generate", "walks", "-o", "a.glb", "--character", "b.glb"], "cannot read b.glb"),
        (["convert", "a.bvh", "-o", "a.smpl.npz", "--root-bone"], "--root-bone does not apply"),
        (["convert", "a.bvh", "b.bvh", "-o", "c.bvh"], "cannot hold several takes"),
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
