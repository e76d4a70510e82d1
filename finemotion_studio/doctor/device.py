"""Where torch would compute, and why a GPU that is there would not be used."""

import os
import platform
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import torch

from engine.devices import choose_device
from finemotion_studio.doctor.finding import Finding, first_line

_PCI = Path("/sys/bus/pci/devices")  # only Linux has it
_NVIDIA, _DISPLAY_CLASS = "0x10de", "0x03"
_OTHER_BUILD = "Install the torch and torchvision that pytorch.org gives for this GPU and driver."
_DRIVER = "Install or update NVIDIA's driver, and restart."


def _has_nvidia() -> bool:
    """Its driver brings nvidia-smi. Linux lists the card even with no driver."""
    return bool(shutil.which("nvidia-smi")) or any(
        (card / "vendor").read_text("ascii").startswith(_NVIDIA)
        and (card / "class").read_text("ascii").startswith(_DISPLAY_CLASS)
        for card in _PCI.glob("*")
    )


def _failure(device: str | torch.device) -> str:
    """Empty if the device computes. A GPU may be listed and yet be too old for this torch."""
    try:
        square = torch.ones(8, 8, device=device)
        (square @ square).cpu()
    except (RuntimeError, AssertionError) as error:
        return first_line(error)
    return ""


def _why_not_cuda() -> tuple[str, str]:
    if not torch.version.cuda:
        return f"PyTorch {torch.__version__} was built without CUDA", _OTHER_BUILD
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides it", "Unset that variable."
    cause = _failure("cuda")
    return cause, _OTHER_BUILD if "kernel image" in cause else _DRIVER


def _unused_gpu() -> Iterator[Finding]:
    if _has_nvidia():
        cause, remedy = _why_not_cuda()
        yield Finding("note", "GPU", f"an NVIDIA GPU is not used: {cause}", remedy)
    elif sys.platform == "darwin" and platform.machine() == "arm64":
        remedy = "Update macOS, and install PyTorch again."
        yield Finding("note", "GPU", f"Apple's GPU is not used: {_failure('mps')}", remedy)


def check() -> Iterator[Finding]:
    device = choose_device()
    if cause := _failure(device):
        remedy = _why_not_cuda()[1] if device.type == "cuda" else _OTHER_BUILD
        problem = f"{device} is chosen but cannot compute: {cause}"
        yield Finding("fault", "Device", problem, f"{remedy} Until then use --device cpu.")
        return
    details = [f"PyTorch {torch.__version__}"]
    if device.type == "cuda":
        details.insert(0, torch.cuda.get_device_name(device))
    yield Finding("ok", "Device", f"{device} ({', '.join(details)})")
    if device.type == "cpu":
        yield from _unused_gpu()
