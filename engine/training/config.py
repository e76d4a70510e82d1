"""The settings of a training run. No torch here: the command line builds its flags from them."""

from dataclasses import dataclass

from engine.settings import Settings, setting


@dataclass(frozen=True)
class TrainingConfig(Settings):
    minutes: float = setting(60.0, "time budget; the learning rate falls to zero by its end", 0.001)
    steps: int = setting(0, "train for this many steps instead of by the clock", 0)
    batch: int = setting(64, "windows a step", 2, 65536)
    window_s: float = setting(5.6, "length of a window", 1.6, 20)
    lr: float = setting(0.003, "peak learning rate", 1e-7, 1)
    ema: float = setting(0.995, "decay of the averaged weights, which are the ones saved", 0, 1)
    reader_steps: int = setting(2000, "steps for the step reader, which is trained first", 0)
    save_minutes: float = setting(5.0, "time between validations and checkpoints", 0)
    seed: int = setting(0, "seed of every random choice", 0, 2**31)
