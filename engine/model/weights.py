"""Weights files: safetensors, with the network's configuration in the header."""

import json
from importlib.resources import files
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from engine.errors import FineMotionError
from engine.files import write_bytes
from engine.model.network import Network, NetworkConfig

SHIPPED = Path(str(files("assets") / "studio.safetensors"))
VERSION = 1


def check_version(version: int, newest: int, path: Path) -> None:
    if version > newest:
        raise FineMotionError(
            f"{path} is in format {version} and this program reads up to {newest}; update it"
        )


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
        network.load_state_dict(tensors)
    except OSError as error:
        raise FineMotionError(f"cannot read the weights {path}: {error}") from error
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FineMotionError(f"{path} is damaged, or is not a FineMotion weights file") from error
    return network.eval()
