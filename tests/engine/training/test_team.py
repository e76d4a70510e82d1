"""Training through the command line: under torchrun, and resumed."""

import os
import subprocess
import sys

import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from engine.training.loop import Run
from finemotion_studio.cli import main
from tests.paper import TOY_FLAGS

SETTINGS = ["--preset=paper", "--steps=3", "--batch=7", "--piece=2", "--lr=0.01", *TOY_FLAGS]


def command(data, folder):
    return ["train", str(data), "--fine", str(data / "fine"), "-o", str(folder), "--device=cpu"]


def losses(folder):
    curves = EventAccumulator(str(folder / "tensorboard")).Reload()
    return [event.value for event in curves.Scalars("loss")]


def test_two_processes_and_a_resumed_run_match_one(toy_data, tmp_path, monkeypatch, capsys):
    one, two, broken = (tmp_path / name for name in ("one", "two", "broken"))
    assert main([*command(toy_data, one), *SETTINGS]) == 0

    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    done = subprocess.run(
        [*torchrun, *local, "-m", "finemotion_studio", *command(toy_data, two), *SETTINGS],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else None,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("in 2 processes") == 1
    assert len((two / "log.jsonl").read_text().splitlines()) == 1

    with monkeypatch.context() as patch:
        train = Run.train
        patch.setattr(Run, "train", lambda run, _: train(run, lambda: run.step == 1))
        assert main([*command(toy_data, broken), *SETTINGS]) == 0
    assert main([*command(toy_data, broken), *SETTINGS]) == 1
    assert "already holds a run" in capsys.readouterr().err
    assert main([*command(toy_data, broken), "--resume"]) == 0

    expected = load_file(one / "paper.safetensors")
    assert expected["denoiser.to_motion.weight"].abs().max() > 0.01
    for folder in (two, broken):
        torch.testing.assert_close(losses(folder), losses(one), atol=1e-4, rtol=0)
        found = load_file(folder / "paper.safetensors")
        apart = torch.cat([(found[name] - each).ravel() for name, each in expected.items()])
        assert apart.abs().mean() < 1e-5
