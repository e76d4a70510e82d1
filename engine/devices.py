"""Choosing where torch computes."""

import torch

from engine.errors import FineMotionError


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or for None: CUDA, else MPS, else the CPU."""
    counts = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    try:
        device = torch.device(name or next(kind for kind, count in counts.items() if count))
    except RuntimeError as error:
        raise FineMotionError(f"unknown device {name!r}; use cpu, cuda, cuda:N or mps") from error
    if (device.index or 0) >= counts.get(device.type, 0):
        raise FineMotionError(f"device {device} is not available here; use cpu")
    return device


def gains_from_bf16(device: torch.device) -> bool:
    """Whether the device has bfloat16 matrix units. Without them it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
