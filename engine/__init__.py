"""Text to motion. Importing this package does not import torch; asking for `Generator` does."""

from engine.controls import KeyPose, Route
from engine.errors import FineMotionError
from engine.script import Script, Step
lazy from engine.generator import Generator
lazy from engine.motion.clip import Clip

__all__ = ["Clip", "FineMotionError", "Generator", "KeyPose", "Route", "Script", "Step"]
