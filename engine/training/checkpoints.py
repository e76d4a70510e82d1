"""A run's checkpoint: safetensors, with all that is not a tensor as JSON in the header."""

import json
import pickle
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from engine.errors import FineMotionError
from engine.files import check_version, write_bytes
from engine.model import weights
from engine.training.config import TrainingConfig

VERSION = 3
NAME = "checkpoint.safetensors"
_BEFORE_3 = "checkpoint.pt"


@dataclass(frozen=True)
class Checkpoint:
    config: TrainingConfig
    network: weights.AnyNetwork
    averaged: dict[str, Tensor]
    optimisers: list[dict[int, dict[str, Tensor]]]  # each one's state, by parameter
    step: int
    seconds: float


def exists(folder: Path) -> bool:
    return (folder / NAME).exists() or (folder / _BEFORE_3).exists()


def holds_a_run(folder: Path) -> bool:
    """Whether a new run there would replace anything."""
    return exists(folder) or any(
        (folder / f"{preset}.safetensors").exists() for preset in ("studio", "paper")
    )


def write(folder: Path, saved: Checkpoint) -> None:
    parts = {"network": saved.network.state_dict(), "averaged": saved.averaged}
    for n, states in enumerate(saved.optimisers):
        parts |= {f"optimisers/{n}/{parameter}": state for parameter, state in states.items()}
    tensors = {
        f"{part}/{name}": tensor.cpu().contiguous()
        for part, some in parts.items()
        for name, tensor in some.items()
    }
    run = {"config": asdict(saved.config), "step": saved.step, "seconds": saved.seconds}
    header = weights.header_of(saved.network) | {"version": str(VERSION), "run": json.dumps(run)}
    write_bytes(folder / NAME, save(tensors, header))


def _read(path: Path) -> Checkpoint:
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    with safe_open(path, "pt") as file:
        header = file.metadata() or {}
        check_version(int(header["version"]), VERSION, path)
        for key in file.keys():  # noqa: SIM118
            part, _, name = key.rpartition("/")
            parts[part][name] = file.get_tensor(key).clone()
    network, run = weights.built(header, parts.pop("network")), json.loads(header["run"])
    averaged = parts.pop("averaged")
    optimisers: dict[int, dict[int, dict[str, Tensor]]] = defaultdict(dict)
    for part, state in parts.items():
        n, parameter = map(int, part.split("/")[1:])
        optimisers[n][parameter] = state
    states = [optimisers[n] for n in sorted(optimisers)]
    config = TrainingConfig(**run["config"])
    return Checkpoint(config, network, averaged, states, run["step"], run["seconds"])


def _read_before_3(path: Path) -> Checkpoint:
    """These were torch's own files. Its restricted loader takes only tensors and plain values."""
    saved: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    network, averaged = (
        weights.upgraded(saved[n], saved["version"]) for n in ("network", "averaged")
    )
    return Checkpoint(
        TrainingConfig(**saved["config"]),
        weights.built({"preset": "studio", "config": json.dumps(saved["network_config"])}, network),
        averaged,
        [each["state"] for each in saved["optimisers"]],
        saved["step"],
        saved["seconds"],
    )


def read(folder: Path) -> Checkpoint:
    old = (folder / _BEFORE_3).exists() and not (folder / NAME).exists()
    path = folder / (_BEFORE_3 if old else NAME)
    try:
        return _read_before_3(path) if old else _read(path)
    except (OSError, EOFError, pickle.UnpicklingError, SafetensorError, *weights.DAMAGE) as error:
        raise FineMotionError(f"{path} is missing or damaged") from error
