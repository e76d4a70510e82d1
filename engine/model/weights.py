"""Weights files: safetensors, with the network's configuration in the header."""

import json
from dataclasses import asdict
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
from engine.paper.config import PaperConfig
from engine.paper.network import PaperNetwork

SHIPPED = Path(str(files("assets") / "studio.safetensors"))
VERSION = 3
DAMAGE = (KeyError, TypeError, ValueError, RuntimeError)  # what reading a wrong file raises
AnyNetwork = Network | PaperNetwork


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


def header_of(network: AnyNetwork) -> dict[str, str]:
    if isinstance(network, PaperNetwork):
        return {"preset": "paper", "config": json.dumps(asdict(network.config))}
    return {"preset": "studio", "config": json.dumps(network.config.as_dict())}


def built(header: dict[str, str], tensors: dict[str, Tensor]) -> AnyNetwork:
    config = json.loads(header["config"])
    with torch.random.fork_rng(devices=[]):  # building it draws random numbers
        network = (
            PaperNetwork(PaperConfig(**config))
            if header["preset"] == "paper"
            else Network(NetworkConfig.from_dict(config))
        )
    network.load_state_dict(tensors)
    return network


def save_weights(network: AnyNetwork, path: Path) -> None:
    """The `studio` preset is stored in half precision."""
    halved = isinstance(network, Network)
    tensors = {
        name: (each.half() if halved and each.is_floating_point() else each).cpu().contiguous()
        for name, each in network.state_dict().items()
    }
    write_bytes(path, save(tensors, {"version": str(VERSION), **header_of(network)}))


def load_any(path: Path) -> AnyNetwork:
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            if "run" in header:
                raise FineMotionError(f"{path} is a run's checkpoint; use the weights beside it")
            check_version(int(header["version"]), VERSION, path)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return built(header, upgraded(tensors, int(header["version"]))).eval()
    except OSError as error:
        raise FineMotionError(f"cannot read the weights {path}: {error}") from error
    except (SafetensorError, *DAMAGE) as error:
        raise FineMotionError(f"{path} is damaged, or is not a FineMotion weights file") from error


def load_weights(path: Path) -> Network:
    """Of the `studio` preset."""
    if not isinstance(network := load_any(path), Network):
        raise FineMotionError(f"{path} holds a paper model, and this needs a studio one")
    return network
