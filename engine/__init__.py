"""Text to motion. Importing this package does not import torch; asking for `Generator` does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.controls import KeyPose, Route
from engine.errors import FineMotionError
from engine.script import Script, Step

if TYPE_CHECKING:
    from engine.generator import Generator
    from engine.motion.clip import Clip

__all__ = ["Clip", "FineMotionError", "Generator", "KeyPose", "Route", "Script", "Step"]

_LAZY = {"Clip": "engine.motion.clip", "Generator": "engine.generator"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
