"""The real loop, on a tiny network."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from engine import FineMotionError
from engine.model import features
from engine.model.network import NetworkConfig
from engine.model.weights import load_weights
from engine.training import checkpoints, logs, loop
from engine.training.config import TrainingConfig
from engine.training.feeding import Order, fed
from engine.training.labels import Action
from engine.training.library import Library
from engine.training.loss import unguided
from engine.training.muon import orthogonalised
from engine.training.pack import load_pack, save_pack
from engine.training.pieces import join
from engine.training.start import starting_network
from engine.training.stitching import Stitcher
from engine.training.studio import StudioTask
from tests.motions import apart

CPU = torch.device("cpu")
TINY = NetworkConfig(width=32, layers=1, heads=2, hidden=32, text_layers=1)
BRIEF = TrainingConfig(steps=6, batch=4, reader_steps=5)


def started(pack, folder, config):
    return loop.Run(StudioTask.start(pack, TINY, config), folder, config, CPU)


def resumed_run(pack, folder):
    saved = checkpoints.read(folder)
    return loop.Run.resume(StudioTask(pack, saved.network), folder, saved, CPU)


def test_a_pack_is_read_as_it_was_saved(built, tmp_path):
    save_pack(built.pack, tmp_path / "pack.npz")
    pack = load_pack(tmp_path / "pack.npz")
    assert (pack.segments, pack.phrases) == (built.pack.segments, built.pack.phrases)
    assert apart(pack.clips["lab/sparse"], built.pack.clips["lab/sparse"]) < 0.005
    assert_allclose(pack.phrase_means, built.pack.phrase_means, atol=0.04)
    (tmp_path / "pack.npz").write_bytes((tmp_path / "pack.npz").read_bytes()[:5000])
    with pytest.raises(FineMotionError, match="damaged"):
        load_pack(tmp_path / "pack.npz")


def test_stitched_steps_show_the_side_that_they_name(built):
    stitcher = Stitcher(Library(built.pack, "train"), built.pack.actions)
    steps, _ = stitcher.sequence(3000, np.random.default_rng(0))
    raised = [step for step in steps if step.label.arms == "raise_arm"]
    assert {step.label.side for step in raised} == {"left", "right"}
    for step in raised:
        last = join(step.pieces)[0][-1]
        ups = {side: last[features.COLUMNS[f"{side.title()}Arm"]][1] for side in ("left", "right")}
        assert max(ups, key=ups.get) == step.label.side


def test_training_lowers_the_validation_loss(built, tmp_path):
    config = replace(BRIEF, steps=120, lr=0.02, reader_steps=60)
    run = started(built.pack, tmp_path, config)
    before = run.validation_loss()
    run.train()
    assert json.loads((tmp_path / logs.LOG).read_text())["val_loss"] < 0.6 * before
    assert "squat" in load_weights(run.weights).config.vocabulary.body


def test_a_resumed_run_ends_exactly_like_an_unbroken_one(built, tmp_path):
    unbroken = started(built.pack, tmp_path / "a", BRIEF)
    unbroken.train()
    stopped = started(built.pack, tmp_path / "b", BRIEF)
    stopped.train(stop=lambda: stopped.step == 3)
    resumed = resumed_run(built.pack, tmp_path / "b")
    assert resumed.step == 3
    resumed.train()
    for name, tensor in unbroken.averaged.state_dict().items():
        assert torch.equal(tensor, resumed.averaged.state_dict()[name]), name


def test_bfloat16_gives_nearly_the_same_loss(built, tmp_path, monkeypatch):
    losses = []
    for faster in (False, True):
        monkeypatch.setattr(loop, "gains_from_bf16", lambda _, faster=faster: faster)
        run = started(built.pack, tmp_path, BRIEF)
        losses.append([run.train_step() for _ in range(3)])
    assert losses[0] != losses[1]
    assert_allclose(*losses, rtol=0.02)


def test_the_estimate_that_is_trained_is_the_one_before_guidance(built, tmp_path):
    run = started(built.pack, tmp_path, replace(BRIEF, lr=0.5))
    run.train()
    network, batch = run.network.eval(), run.task.batch("train", 2, np.random.default_rng(0))
    t, given, wanted = torch.tensor([0.9, 0.3]), batch.given, batch.motion
    plain = network(wanted, t, network.without_text(given), given.known).detach()
    silent = replace(
        given,
        step_given=torch.zeros_like(given.step_given),
        description_given=torch.zeros_like(given.description_given),
    )
    assert_allclose(network.estimate(wanted, t, silent).detach(), plain, atol=1e-5)
    guided = torch.stack([plain[0] + 2 * (wanted[0] - plain[0]), wanted[1]])
    assert load_weights(run.weights).config.guidance == 2
    assert_allclose(unguided(network, guided, wanted, t, given), wanted, atol=1e-4)


def test_workers_make_the_batches_that_the_run_would(built, tmp_path):
    make = started(built.pack, tmp_path, BRIEF).task.for_workers()
    orders = [Order(2 + step, (0, step)) for step in range(4)]
    alone, shared = (list(fed(make, orders, workers)) for workers in (0, 2))
    assert [len(batch.motion) for _, batch in shared] == [2, 3, 4, 5]
    for (seed, batch), (same_seed, same) in zip(alone, shared, strict=True):
        assert seed == same_seed and torch.equal(batch.motion, same.motion)


def test_a_time_budget_ends_the_run(built, tmp_path):
    run = started(built.pack, tmp_path, replace(BRIEF, steps=0, minutes=0.005))
    run.train()
    assert run.seconds >= 0.3
    assert checkpoints.exists(tmp_path)


def test_a_warm_start_keeps_what_was_learnt_when_actions_are_added(built):
    earlier = starting_network(built.pack, TINY)
    wider = replace(built.pack, actions=built.pack.actions | {"juggle": Action("juggles")})
    network = starting_network(wider, earlier)
    assert network.config.vocabulary.body == (*earlier.config.vocabulary.body, "juggle")
    body = 3 * len(earlier.config.vocabulary.body)
    assert torch.equal(network.text.meanings[:body], earlier.text.meanings[:body])
    assert torch.equal(network.text.meanings[body + 3 :], earlier.text.meanings[body:])
    assert torch.equal(network.from_motion.weight, earlier.from_motion.weight)


def test_muon_evens_out_singular_values():
    matrices = torch.randn(2, 64, 16, generator=torch.Generator().manual_seed(0)) * 50
    assert_allclose(torch.linalg.svdvals(orthogonalised(matrices)), 1, atol=0.35)


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_of_an_earlier_format_resumes(built, tmp_path, version):
    run = started(built.pack, tmp_path, BRIEF)
    run.network.config = replace(run.network.config, guidance=1)
    for _ in range(3):
        run.train_step()
    lacking = "phases|centres" if version == 1 else "^$"
    saved = {
        key: {n: each for n, each in network.state_dict().items() if not re.search(lacking, n)}
        for key, network in (("network", run.network), ("averaged", run.averaged))
    }
    saved |= {
        "version": version,
        "config": {"minutes": 60.0, "steps": 6, "batch": 4, "window_s": 5.6, "lr": 0.003}
        | {"ema": 0.995, "reader_steps": 5, "save_minutes": 5.0, "seed": 0},
        "network_config": {
            n: v for n, v in run.network.config.as_dict().items() if n != "guidance"
        },
        "optimisers": [optimiser.state_dict() for optimiser in run._optimisers],
        "step": 3,
        "seconds": 1.0,
    }
    torch.save(saved, tmp_path / "checkpoint.pt")
    resumed = resumed_run(built.pack, tmp_path)
    assert [resumed.train_step() for _ in "ab"] == [run.train_step() for _ in "ab"]
    resumed.save()
    assert resumed_run(built.pack, tmp_path).step == 5


def test_an_action_that_becomes_one_of_the_arms_keeps_what_was_learnt(built):
    earlier = starting_network(built.pack, TINY)
    moved = replace(built.pack.actions["squat"], arms=True)
    network = starting_network(
        replace(built.pack, actions=built.pack.actions | {"squat": moved}), earlier
    )
    old, new = earlier.config.vocabulary, network.config.vocabulary
    assert "squat" not in new.body
    rows = 3 * old.body.index("squat"), 3 * (len(new.body) + new.arms.index("squat"))
    assert torch.equal(earlier.text.meanings[rows[0]], network.text.meanings[rows[1]])


@pytest.mark.parametrize("version", [1, 2])
def test_a_pack_of_an_earlier_format_opens(built, tmp_path, version):
    """No action is `as_captured`. In format 1, phrases have no phase and labels one side."""
    save_pack(built.pack, path := tmp_path / "pack.npz")
    with np.load(path) as file:
        arrays = dict(file)
    index = json.loads(arrays["index"].tobytes()) | {"version": version}
    for action in index["actions"].values():
        del action["as_captured"]
    if version == 1:
        index["phrases"] = [(text, label[:3], split) for text, label, split, _ in index["phrases"]]
    np.savez(path, **arrays | {"index": np.frombuffer(json.dumps(index).encode(), np.uint8)})
    phrases = [replace(p, phase="whole") if version == 1 else p for p in built.pack.phrases]
    assert (load_pack(path).phrases, load_pack(path).actions) == (phrases, built.pack.actions)
