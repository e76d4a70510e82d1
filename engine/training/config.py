"""The settings of a training run. No torch here: the command line builds its flags from them."""

from dataclasses import dataclass, field, fields
from math import inf
from typing import Any

from engine.errors import FineMotionError


def _setting(default: float, meaning: str, least: float, most: float = inf) -> Any:
    return field(default=default, metadata={"help": meaning, "range": (least, most)})


@dataclass(frozen=True)
class TrainingConfig:
    minutes: float = _setting(
        60.0, "time budget; the learning rate falls to zero by its end", 0.001
    )
    steps: int = _setting(0, "train for this many steps instead of by the clock", 0)
    batch: int = _setting(64, "windows a step", 2, 65536)
    window_s: float = _setting(5.6, "length of a window", 1.6, 20)
    lr: float = _setting(0.003, "peak learning rate", 1e-7, 1)
    ema: float = _setting(0.995, "decay of the averaged weights, which are the ones saved", 0, 1)
    reader_steps: int = _setting(2000, "steps for the step reader, which is trained first", 0)
    save_minutes: float = _setting(5.0, "time between validations and checkpoints", 0)
    seed: int = _setting(0, "seed of every random choice", 0, 2**31)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, (least, most) = getattr(self, setting.name), setting.metadata["range"]
            if not least <= value <= most:
                raise FineMotionError(f"{setting.name} must be from {least} to {most}, not {value}")
