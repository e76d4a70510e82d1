"""The settings of a fine-tune. No torch here: the command line builds its flags from them."""

from dataclasses import asdict, dataclass

from engine.settings import Settings, setting
from engine.training.config import TrainingConfig


@dataclass(frozen=True)
class FinetuningConfig(Settings):
    minutes: float = setting(10.0, "time spent in training steps", 0.001)
    steps: int = setting(0, "train for this many steps instead of by the clock", 0)
    batch: int = setting(24, "windows a step", 2, 65536)
    lr: float = setting(0.001, "peak learning rate", 1e-7, 1)
    reader_steps: int = setting(300, "steps for learning the captions, which comes first", 1)
    seed: int = setting(0, "seed of every random choice", 0, 2**31)

    @property
    def training(self) -> TrainingConfig:
        return TrainingConfig(**asdict(self), warm_up=20, ema=0.98, save_minutes=2.0)
