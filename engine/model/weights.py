"""Weights files: safetensors, with the network's configuration in the header."""

import json
from importlib.resources import files
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from engine.errors import FineMotionError
from engine.files import check_version, write_bytes
from engine.model import text
from engine.model.network import Network, NetworkConfig
from engine.model.vocabulary import PHASES, SIDES

SHIPPED = Path(str(files("assets") / "studio.safetensors"))
VERSION = 2


def upgraded(tensors: dict[str, Tensor], version: int) -> dict[str, Tensor]:
    """A network's tensors as the newest format has them."""
    if version < 2:  # its reader takes every step for a whole action
        outputs, hidden = tensors["reader.judge.4.weight"].shape
        actions = outputs - len(SIDES) - 1
        tensors = tensors | {
            "reader.centres": torch.zeros(actions, text.WIDTH),
            "reader.phases.weight": torch.zeros(len(PHASES), hidden),
            "reader.phases.bias": torch.tensor([5.0 * (each == "whole") for each in PHASES]),
            "reader.own_phases.weight": torch.zeros(actions * len(PHASES), hidden),
        }
    return tensors


def save_weights(network: Network, path: Path) -> None:
    """Stored in half precision."""
    tensors = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    header = {
        "version": str(VERSION),
        "preset": "studio",
        "config": json.dumps(network.config.as_dict()),
    }
    write_bytes(path, save(tensors, header))


def load_weights(path: Path) -> Network:
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            check_version(int(header["version"]), VERSION, path)
            config = NetworkConfig.from_dict(json.loads(header["config"]))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        with torch.random.fork_rng(devices=[]):  # building it draws random numbers
            network = Network(config)
        network.load_state_dict(upgraded(tensors, int(header["version"])))
    except OSError as error:
        raise FineMotionError(f"cannot read the weights {path}: {error}") from error
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FineMotionError(f"{path} is damaged, or is not a FineMotion weights file") from error
    return network.eval()
