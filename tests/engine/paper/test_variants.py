from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from engine import FineMotionError, Generator, Route, Script, Step
from engine.formats import load
from engine.humanml3d.dataset import Dataset, Statistics, Text
from engine.model.weights import load_any, save_weights
from engine.paper.config import VARIANTS, PaperConfig, variant
from engine.paper.network import PaperNetwork
from engine.paper.prompts import Prompter
from engine.paper.sampling import sample
from engine.training.config import PRESETS
from engine.training.loop import Run
from engine.training.paper import PaperTask, new_network
from finemotion_studio.cli import main
from tests.paper import toy

CPU = torch.device("cpu")
BRIEF = replace(PRESETS["paper"], steps=2, batch=4, piece=2, lr=0.01)
STEPS = tuple(Step("", text) for text in ("He stands.", "He jumps.", "He bows.", "He rests."))
TEXT = Text("he jumps and bows", STEPS)


@pytest.fixture
def begin(toy_data, generator, tmp_path):
    def begin(config, training=BRIEF):
        prompter = Prompter(lambda: generator._encoder, config.thawed)
        network = new_network(config, Statistics.read(toy_data), prompter, 0)
        samples = Dataset(toy_data, toy_data / "fine").split("train").samples
        task = PaperTask({"train": samples, "val": samples}, network, prompter)
        return Run(task, tmp_path, training, CPU), prompter

    return begin


def stirred(network):
    """A new network's branches are zero, so that nothing would show through them."""
    with torch.no_grad():
        for name, each in network.named_parameters():
            each += 0.1 * torch.randn_like(each) * ("clip" not in name)
    return network.eval()


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_trains_for_two_steps_and_samples(begin, name):
    run, prompter = begin(toy(name))
    stirred(run.network).train()
    before = {name: each.clone() for name, each in run.network.named_parameters()}
    run.train()
    network = load_any(run.weights)
    assert run.step == 2
    assert [n for n, each in network.named_parameters() if torch.equal(each, before[n])] == []
    assert any("clip" in each for each in before) == (name == "CLIP_unfrozen")
    (motion,) = sample(network, prompter, network.config, [(TEXT, 41, 0)])
    assert motion.shape == (41, 263) and np.isfinite(motion).all()


def reworded(place):
    return Text(TEXT.caption, (*STEPS[:place], Step("", "He swims."), *STEPS[place + 1 :]))


CHANGES = {
    "caption": Text("he swims", STEPS),
    "first": reworded(0),
    "inner": reworded(1),
    "order": Text(TEXT.caption, (STEPS[0], STEPS[2], STEPS[1], STEPS[3])),
}


@pytest.mark.parametrize(
    ("name", "felt"),
    [
        ("FineMotionDiffuse", "caption first inner order"),
        ("end_token", "caption first inner order"),
        ("MotionDiffuse_AddFC", "caption first inner"),
        ("MotionDiffuse", "caption"),
        ("no_cross_attention", "first inner order"),
        ("delFirstLast", "caption inner order"),
        ("delInner", "caption first"),
    ],
)
def test_each_variant_heeds_just_its_own_inputs(begin, name, felt):
    run, prompter = begin(toy(name, predicts="motion"))
    network = stirred(run.network)
    plain, *changed = sample(
        network, prompter, network.config, [(text, 8, 0) for text in (TEXT, *CHANGES.values())]
    )
    moved = [np.abs((each - plain) / network.std.numpy()).max() > 1e-3 for each in changed]
    assert [change for change, flag in zip(CHANGES, moved, strict=True) if flag] == felt.split()


@pytest.mark.parametrize("name", ["FineMotionDiffuse", "MotionDiffuse_AddFC", "CLIP_unfrozen"])
def test_a_motion_does_not_depend_on_its_batch(begin, name):
    run, prompter = begin(toy(name, predicts="motion", patch=4))
    network, other = stirred(run.network), Text("he runs " * 9, STEPS * 2)
    (alone,) = sample(network, prompter, network.config, [(TEXT, 41, 3)])
    _, among = sample(network, prompter, network.config, [(other, 90, 1), (TEXT, 41, 3)])
    assert_allclose(among, alone, atol=1e-3)


def test_unfrozen_clip_starts_as_the_frozen_one(generator):
    encoder = generator._encoder
    (states,), (features,) = (encoder.states(["he bows"], short) for short in (12, 0))
    found = encoder.last_layers(12)(states, torch.tensor([len(states)]))
    assert_allclose(found.detach(), features, atol=1e-4)


def test_the_published_sizes():
    with torch.device("meta"):
        network = PaperNetwork(variant("paper", "MotionDiffuse"))
    assert sum(each.numel() for each in network.parameters()) == pytest.approx(87e6, rel=0.005)
    assert PaperConfig().sampler_steps == 1000


def test_training_lowers_the_validation_loss(begin):
    training = replace(PRESETS["paper-small"], steps=80, batch=8, lr=0.03, warm_up=5)
    run, _ = begin(toy(predicts="motion", patch=4), training)
    before = run.validation_loss()
    run.train()
    assert run.validation_loss() < 0.7 * before


@pytest.fixture
def paper(begin, generator):
    run, _ = begin(toy(predicts="motion"))
    return Generator(stirred(run.network), generator._encoder, CPU)


def test_a_paper_model_generates_and_regenerates_one_step(paper):
    script = Script("", (replace(STEPS[0], seconds=1.0), *STEPS[1:]))
    clip = paper.generate(script, seed=1)
    assert [span.end_s for span in clip.spans] == [1, 2.5, 4, 5.5] and len(clip) == 166
    again = paper.regenerate(clip, script, {3}, seed=2)
    assert_allclose(again.joint_positions()[:121], clip.joint_positions()[:121], atol=1e-9)
    assert not np.allclose(again.local_rotations[140], clip.local_rotations[140])
    loop = paper.generate(script, loop=True)
    assert_allclose(loop.local_rotations[0], loop.local_rotations[-1], atol=1e-6)


def test_what_a_paper_model_cannot_do_is_refused(paper):
    assert paper.generate(Script("", STEPS * 5)).seconds == pytest.approx(9.7)
    with pytest.raises(FineMotionError, match=r"at most 9\.7 s"):
        paper.generate(Script("", (Step("", "He walks.", 12),)))
    timed = (Step("", "He walks for 2 seconds."), Step("", "Repeat step 1 three times."))
    assert paper.generate(Script("", timed)).seconds == 8
    with pytest.raises(FineMotionError, match="key poses or paths"):
        paper.generate(Script("", (Step("", "He walks.", route=Route(((0, 2),))),)))
    assert list(paper.doubts(Script("", (STEPS[0], Step("", "他向前走"))))) == [1]


def test_steps_that_a_variant_does_not_read_are_flagged(begin, generator):
    run, _ = begin(toy("delFirstLast"))
    assert list(Generator(run.network, generator._encoder, CPU).doubts(Script("", STEPS))) == [0, 3]


def test_paper_weights_export_and_are_scored_from_the_command_line(paper, toy_data, tmp_path):
    save_weights(paper._network, model := tmp_path / "model.safetensors")
    assert main(["generate", "he bows", "--model", str(model), "-o", str(tmp_path / "a.bvh")]) == 0
    assert load(tmp_path / "a.bvh").seconds == pytest.approx(4, abs=0.01)

    data, judge = [str(toy_data), "--fine", str(toy_data / "fine")], str(tmp_path / "judge")
    assert main(["evaluate", "train", *data, "-o", judge, "--width=4", "--steps=2"]) == 0
    flags = ["--out-dir", str(tmp_path), "--repeats=1", "--mm-texts=0", "--model", str(model)]
    assert main(["evaluate", "score", *data, "--evaluator", judge, *flags]) == 0
    assert "model.safetensors" in (tmp_path / "scores.md").read_text(encoding="utf-8")
