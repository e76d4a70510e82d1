import json

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from engine import FineMotionError, Step
from engine.evaluation.config import Protocol
from engine.evaluation.evaluator import Evaluator
from engine.evaluation.fitting import contrastive_loss
from engine.evaluation.report import markdown
from engine.evaluation.scoring import HALVES, REAL, SHUFFLED, Bench, Request
from engine.evaluation.studio import StudioMaker
from engine.humanml3d.arrays import write_array
from engine.humanml3d.dataset import Dataset, Statistics, Text
from engine.humanml3d.texts import write_lines
from finemotion_studio.cli import main

CAPTIONS = [f"he {verb} {way}" for verb in ("walks", "runs") for way in ("left", "right")]
POSES = np.random.default_rng(0).standard_normal((4, 263))


def motion(caption, frames, seed):
    noise = np.random.default_rng(seed).standard_normal((frames, 263))
    return POSES[CAPTIONS.index(caption)] + 0.3 * noise


def faithful(requests):
    return [motion(each.text.caption, each.frames, each.seed) for each in requests]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layout")
    for n in range(32):
        write_array(folder / f"new_joint_vecs/{n}.npy", motion(CAPTIONS[n % 4], 40 + n % 7, n))
        write_lines(folder / f"texts/{n}.txt", [CAPTIONS[n % 4]])
    for split in ("train", "test"):
        write_lines(folder / f"{split}.txt", range(32))
    write_array(folder / "Mean.npy", np.zeros(263))
    write_array(folder / "Std.npy", np.ones(263))
    flags = ["--width", "16", "--steps", "100", "--batch", "8", "--lr", "0.01", "--device", "cpu"]
    assert main(["evaluate", "train", str(folder), "-o", str(folder / "judge"), *flags]) == 0
    return folder


@pytest.fixture(scope="module")
def bench(folder):
    samples, protocol = Dataset(folder).split("test").samples, Protocol(3, 0, 3, 3)
    return Bench(Evaluator.load(folder / "judge"), samples, protocol)


def test_loss_of_known_distances():
    motions, texts = torch.tensor([[0.0], [20]]), torch.tensor([[1.0], [4]])
    assert contrastive_loss(motions, texts).item() == pytest.approx((1 + 16**2) / 2 + 6**2 / 2)


def test_a_faithful_model_beats_a_deaf_one_and_shuffled_text(bench):
    def deaf(requests):
        return [motion(CAPTIONS[0], each.frames, 0) for each in requests]

    rows = bench.table({"a|b": faithful, "deaf": deaf})
    good, bad = rows["a|b"], rows["deaf"]
    assert good["fid"].mean < bad["fid"].mean / 20
    assert rows[REAL]["mm_distance"].mean < rows[SHUFFLED]["mm_distance"].mean / 2
    assert good["mm_distance"].mean < bad["mm_distance"].mean / 2
    assert bad["multimodality"].mean < good["multimodality"].mean / 5
    assert good["fid"].interval > 0 < rows[HALVES]["fid"].mean
    assert bench.score(faithful) == good
    assert "| a\\|b | " in markdown(rows)


def test_a_broken_model_is_named(bench):
    with pytest.raises(FineMotionError, match=r"mine: the motion for .* must be finite"):
        bench.table({"mine": lambda requests: [each * np.nan for each in faithful(requests)]})


def test_embeddings_ignore_padding_and_contacts(folder):
    evaluator, short = Evaluator.load(folder / "judge"), motion(CAPTIONS[0], 41, 0)
    alone = evaluator.embed_motions([short])
    short[:, -4:] += 5
    padded = evaluator.embed_motions([short, motion(CAPTIONS[1], 99, 0)])
    assert_allclose(padded[:1], alone, atol=1e-4)


def test_long_step_lists_are_read_to_the_end():
    evaluator = Evaluator(8, ["left", "right"], True, Statistics.of([POSES])).eval()
    texts = [Text("", (Step("", "on " * 200), Step("", side))) for side in ("left", "right")]
    assert np.abs(np.diff(evaluator.embed_texts(texts), axis=0)).max() > 1e-3
    with pytest.raises(FineMotionError, match="--fine"):
        evaluator.embed_texts([Text("he walks")])


def test_the_studio_model_is_told_lengths_only_on_request(generator):
    request = Request(Text("a person walks, then bows"), 50, 0)
    (free,), (told,) = (StudioMaker(generator, timed)([request]) for timed in (False, True))
    assert abs(len(told) - 50) <= 2 < abs(len(free) - 50)


def test_the_command_writes_its_report(folder, tmp_path, shared_model, capsys):
    command = ["evaluate", "score", str(folder), "--out-dir", str(tmp_path), "--device", "cpu"]
    flags = ["--model", "studio", "--draws", "1", "--mm-texts", "0", "--true-lengths"]
    assert main([*command, "--evaluator", str(folder / "judge"), *flags]) == 0
    rows = json.loads((tmp_path / "scores.json").read_text())["rows"]
    assert rows["studio"]["fid"]["mean"] > rows[HALVES]["fid"]["mean"]
    assert rows["studio"]["fid"]["interval"] is None
    assert (tmp_path / "scores.md").read_text(encoding="utf-8") in capsys.readouterr().out
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")

    assert main([*command, "--evaluator", str(folder / "Mean.npy")]) == 1
    assert "was not made by `finemotion evaluate train`" in capsys.readouterr().err
