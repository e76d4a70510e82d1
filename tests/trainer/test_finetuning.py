"""Fine-tuning a tiny network, with random numbers for CLIP's features."""

import contextlib
import io
import zlib
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from engine import FineMotionError, Generator, Script, Step
from engine.formats import bvh
from engine.model import reader, text, weights
from engine.model.network import NetworkConfig
from engine.model.vocabulary import Label
from engine.motion import editing
from engine.training import loop
from engine.training.labels import Phrase
from engine.training.library import Library
from engine.training.studio import StudioTask
from finemotion_studio.cli import main
from tests.motions import exercising, gesturing
from trainer.finetuning import wording
from trainer.finetuning.config import FinetuningConfig
from trainer.finetuning.lessons import read_folder
from trainer.finetuning.task import FinetuningTask

CPU = torch.device("cpu")
TINY = NetworkConfig(width=32, layers=1, heads=2, hidden=32, text_layers=1)
BRIEF = FinetuningConfig(steps=20, batch=6, lr=0.02, reader_steps=40)
TAKE = bvh.encode(gesturing(91))  # 3 s


def encode(texts):
    rngs = [np.random.default_rng(zlib.crc32(each.encode())) for each in texts]
    return [text.Encoded(rng.standard_normal((3, 512), np.float32)) for rng in rngs]


ENCODER = SimpleNamespace(encode_all=encode)


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def outline(found):
    return {
        each.name: (each.ongoing, [round(clip.seconds, 1) for clip in each.clips])
        for each in found.lessons
    }


def test_captions_come_from_a_table_and_from_text_files(tmp_path):
    table = (
        "\ufeffFile;Caption;Start (s);end_s;Kind\r\n"
        "Moves\\A.BVH;A person casts a fireball.;0,5;2;\r\n"
        "b;He casts a fireball;;;\r\n"
        "a.bvh;zorp;1;;Ongoing\r\n"
        "b;kicks twice;0;2;\r\n"
    )
    files = {"moves/a.bvh": TAKE, "b.bvh": TAKE, "c_loop.BVH": TAKE, "._b.bvh": b"\0"}
    files |= {"captions.csv": table, "c_loop.txt": "walk\n\nmy own stroll\n"}
    found = read_folder(folder_of(tmp_path, files), known={"walk"})
    assert found.problems == []
    assert outline(found) == {
        "casts_a_fireball": (False, [1.5, 3.0]),
        "zorp": (True, [2.0]),
        "kicks": (False, [1.0, 1.0]),
        "walk_2": (True, [3.0]),
    }
    assert [each.text for each in found.lessons[-1].captions] == ["walk", "my own stroll"]


def test_all_that_is_left_out_is_named_by_file_and_line(tmp_path):
    rows = {
        "lost.bvh,bows,,,": "no BVH file 'lost.bvh'",
        "good.bvh,,,,": "no words",
        "good.bvh,bows,soon,,": "start must be a number",
        "good.bvh,bows,0,60,": "60 s is past the end of good.bvh",
        "good.bvh,bows,2,2.2,": "0.5 s or more after the start",
        "good.bvh,bows,,,twice": "kind must be",
        "good.bvh,bows 9 times,,2,": "each of 9 times",
        f"good.bvh,{'la ' * 200},,,": "over 300 characters",
    }
    table = ["file,caption,start,end,kind", *rows, "good.bvh,zorp,,,", "good,zorp,1,,ongoing"]
    files = {"good.bvh": TAKE, "bare.bvh": TAKE, "mute.bvh": TAKE, "mute.txt": "\n"}
    files |= {"cut.bvh": TAKE[:9000], "brief.bvh": bvh.encode(gesturing(5))}
    files |= {"cut.txt": "bows", "brief.txt": "bows", "captions.csv": "\n".join(table)}
    found = read_folder(folder_of(tmp_path, files), known=())
    wanted = [(f"captions.csv, line {n}:", cause) for n, cause in enumerate(rows.values(), 2)]
    wanted += [("line 11:", "same kind"), ("bare.bvh", "no caption"), ("mute.txt", "is empty")]
    wanted += [("cut.bvh", "cut off"), ("brief.bvh", "lasts 0.13 s")]
    for place, cause in wanted:
        assert any(place in each and cause in each for each in found.problems), cause
    assert len(found.problems) == len(wanted)
    assert outline(found) == {"zorp": (False, [3.0])}


def test_a_column_of_frames_is_not_passed_over(tmp_path):
    folder_of(tmp_path, {"a.bvh": TAKE, "captions.csv": "file,caption,Start frame\na,bows,30"})
    with pytest.raises(FineMotionError, match="in seconds as start and end, not as start_frame"):
        read_folder(tmp_path, known=())


def test_the_parts_of_a_caption_are_only_half_its_own():
    label = Label("mine", "", "")
    phrases = list(wording.phrases_of("A person walks and then salutes.", label))
    assert {(p.label, p.phase) for p in phrases if p.text == "A person walks."} == {
        (label, "opening"),
        (Label("", "", ""), "whole"),
    }


def test_a_caption_takes_its_own_wording_and_no_other():
    known = [Phrase(each, Label("walk", "", ""), "train") for each in ("He walks.", "He hooks.")]
    captions = ["a zombie walks", "a person hooks", "hooks left"]
    own = [p for each in captions for p in wording.phrases_of(each, Label(each, "", ""))]
    apart = {wording.gist(p.text) for p in wording.to_tell_apart(own, captions, known)}
    assert {"walks", "hooks right"} <= apart
    assert not {"hooks", "hooks left"} & apart


@pytest.fixture(scope="module")
def tuned(built, tmp_path_factory):
    """A folder with a tiny `shipped` model, `takes`, and the `run` that the command makes."""
    root = tmp_path_factory.mktemp("finetuning")
    config = replace(BRIEF, reader_steps=20).training
    run = loop.Run(StudioTask.start(built.pack, TINY, config), root, config, CPU)
    run.train()
    run.weights.rename(root / "shipped")
    files = {"a.bvh": bvh.encode(editing.cut(exercising(), 45, 150)), "a.txt": "zorp salute"}
    folder_of(root / "takes", files | {"bare.bvh": TAKE})

    def finetune(output, *flags):
        with (
            pytest.MonkeyPatch.context() as patch,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            patch.setattr(weights, "SHIPPED", root / "shipped")
            patch.setattr(text, "TextEncoder", lambda _: ENCODER)
            arguments = [str(root / "takes"), "-o", str(root / output), "--device", "cpu", *flags]
            return main(["finetune", *arguments]), err.getvalue()

    flags = ["--skip-bad", "--steps=20", "--batch=6", "--lr=0.02", "--reader-steps=40"]
    code, said = finetune("run", *flags)
    assert code == 0
    return SimpleNamespace(root=root, run=root / "run", finetune=finetune, flags=flags, said=said)


def test_a_caption_gives_its_action_at_its_length_with_no_warning(tuned):
    generator = Generator(weights.load_weights(tuned.run / "studio.safetensors"), ENCODER, CPU)
    script = Script("", (Step("", "zorp salute"),))
    assert generator.vocabulary.body[-1] == "zorp_salute"
    assert generator.doubts(script) == {}
    assert generator.generate(script).seconds == 3.5
    assert tuned.said.startswith("skipped: ")
    assert len(tuned.said.splitlines()) == 1


def test_known_actions_keep_their_features_habits_and_logits(tuned):
    old, new = map(weights.load_weights, (tuned.root / "shipped", tuned.run / "studio.safetensors"))
    body = len(old.config.vocabulary.body)
    assert old.config.vocabulary.habits.items() < new.config.vocabulary.habits.items()
    assert torch.equal(old.text.meanings[: 3 * body], new.text.meanings[: 3 * body])
    assert torch.equal(old.text.meanings[3 * body :], new.text.meanings[3 * body + 3 :])
    given = torch.from_numpy(encode(["He squats."])[0].mean)[None], reader.terms(["He squats."])
    for before, after in zip(old.reader(*given)[:3], new.reader(*given)[:3], strict=True):
        torch.testing.assert_close(before, after[:, : before.shape[1]])


def test_only_new_actions_have_an_error_at_first_and_training_lowers_it(tuned):
    task = FinetuningTask(tuned.run)
    task.prepare(BRIEF.training)
    batch = task.batch("train", 24, np.random.default_rng(0))
    new = task.new_frames(batch.given)
    assert 0.2 < new.float().mean() < 0.9

    def loss(network, frames):
        only = replace(batch, weights=batch.weights * frames)
        return task.loss(network, only, torch.Generator().manual_seed(0)).item()

    trained = weights.load_weights(tuned.run / "studio.safetensors")
    assert loss(task.network, ~new) == pytest.approx(0, abs=1e-9)
    assert loss(trained, new) < 0.9 * loss(task.network, new)


def test_only_known_actions_are_mirrored(tuned):
    sources = Library(FinetuningTask(tuned.run).pack, "train").by_action
    assert [each.mirrored for each in sources["zorp_salute"]] == [False]
    assert [each.mirrored for each in sources["squat"]] == [False, True]


def test_a_resumed_fine_tune_ends_exactly_like_an_unbroken_one(tuned, monkeypatch):
    train = loop.Run.train
    with monkeypatch.context() as patch:
        patch.setattr(loop.Run, "train", lambda run, _: train(run, lambda: run.step == 7))
        assert tuned.finetune("broken", *tuned.flags)[0] == 0
    assert tuned.finetune("broken", "--resume") == (0, "")
    ends = [load_file(tuned.root / each / "studio.safetensors") for each in ("run", "broken")]
    torch.testing.assert_close(*ends, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["new"], "nothing was trained"),
        (["run"], "already holds a run"),
        (["run", "--resume", "--minutes=1"], "keeps its settings"),
        (["new", "--resume"], "missing or damaged"),
        ([".", "--resume"], "not made by `finemotion finetune`"),
    ],
)
def test_the_command_refuses_with_the_cause(tuned, arguments, cause):
    code, said = tuned.finetune(*arguments)
    assert code == 1
    assert cause in said.splitlines()[-1]
    assert not (tuned.root / "new").exists()
