"""Dataclasses of settings that carry their own help and limits, and so give command-line flags."""

from dataclasses import dataclass, field, fields
from math import inf
from typing import Any

from engine.errors import FineMotionError


def setting(default: float, meaning: str, least: float, most: float = inf) -> Any:
    return field(default=default, metadata={"help": meaning, "range": (least, most)})


def choice(meaning: str, *choices: str) -> Any:
    """The first is the default."""
    return field(default=choices[0], metadata={"help": meaning, "choices": choices})


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if choices := each.metadata.get("choices"):
                allowed, wanted = value in choices, f"one of {', '.join(choices)}"
            else:
                least, most = each.metadata["range"]
                allowed, wanted = least <= value <= most, f"from {least} to {most}"
            if not allowed:
                raise FineMotionError(f"{each.name} must be {wanted}, not {value}")
