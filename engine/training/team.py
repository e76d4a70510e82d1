"""The processes that train together under torchrun. Without it, a team of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed

from engine.devices import choose_device
from engine.errors import FineMotionError


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def summed(values: list[float], device: torch.device) -> list[float]:
    """Over all processes. Each waits for the others."""
    if size() == 1:
        return values
    total = torch.tensor(values, dtype=torch.float64, device=device)
    distributed.all_reduce(total)
    return total.tolist()


def check_same_step(step: int, device: torch.device) -> None:
    if summed([abs(step * size() - summed([step], device)[0])], device)[0]:
        raise FineMotionError("the processes found different checkpoints; share the run's folder")


@contextmanager
def joined(device: torch.device) -> Iterator[torch.device]:
    """Gives this process's own device of that kind."""
    if "LOCAL_RANK" not in os.environ:
        yield device
        return
    if device.type == "mps":
        raise FineMotionError("several processes cannot share mps; add --device cpu")
    if device.type == "cuda":
        device = choose_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    nccl = device.type == "cuda" and distributed.is_nccl_available()
    distributed.init_process_group("nccl" if nccl else "gloo")
    try:
        yield device
    finally:
        distributed.destroy_process_group()
