"""Dataclasses of numbers that carry their own help and limits, and so give command-line flags."""

from dataclasses import dataclass, field, fields
from math import inf
from typing import Any

from engine.errors import FineMotionError


def setting(default: float, meaning: str, least: float, most: float = inf) -> Any:
    return field(default=default, metadata={"help": meaning, "range": (least, most)})


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for each in fields(self):
            value, (least, most) = getattr(self, each.name), each.metadata["range"]
            if not least <= value <= most:
                raise FineMotionError(f"{each.name} must be from {least} to {most}, not {value}")
