"""The settings of a training run. No torch here: the command line builds its flags from them."""

from dataclasses import dataclass, replace

from engine.settings import Settings, choice, setting


@dataclass(frozen=True)
class TrainingConfig(Settings):
    """The defaults are the `studio` preset's."""

    minutes: float = setting(60.0, "time budget, unless steps are given", 0.001)
    clock: str = choice("what the minutes count", "wall", "cpu")
    steps: int = setting(0, "train for this many steps instead of by the clock", 0)
    batch: int = setting(64, "samples a step, over all processes", 2, 65536)
    piece: int = setting(0, "most samples in a process's memory at once; 0 is its whole share", 0)
    workers: int = setting(4, "processes that make studio windows while a GPU trains", 0, 256)
    noisings: int = setting(1, "times that a step uses each studio window, with other noise", 1, 64)
    window_s: float = setting(5.6, "length of a studio window", 1.6, 20)
    optimiser: str = choice("muon trains the denoiser's matrices, with AdamW", "muon", "adam")
    lr: float = setting(0.003, "peak learning rate", 1e-7, 1)
    warm_up: int = setting(60, "steps in which it rises", 0)
    decay: float = setting(0.7, "last share of the run, in which it falls to zero", 0, 1)
    clip: float = setting(1.0, "largest norm of a gradient", 1e-6)
    ema: float = setting(0.995, "decay of the averaged weights, which are the ones saved", 0, 1)
    reader_steps: int = setting(2000, "steps for the studio's step reader, which comes first", 0)
    save_minutes: float = setting(5.0, "time between validations and checkpoints", 0)
    seed: int = setting(0, "seed of every random choice", 0, 2**31)

    def progress(self, step: int, seconds: float) -> float:
        return step / self.steps if self.steps else seconds / (60 * self.minutes)


PRESETS = {
    "studio": TrainingConfig(),
    "paper": TrainingConfig(
        steps=5200,
        batch=2048,
        piece=128,
        optimiser="adam",
        lr=2e-4,
        warm_up=0,
        decay=0,
        clip=0.5,
        ema=0,
    ),
    "paper-small": TrainingConfig(minutes=20, clock="cpu", batch=32),
}


def preset_with(preset: str, given: dict[str, float | str]) -> TrainingConfig:
    """Minutes that are given take the place of a preset's steps."""
    by_clock = {"steps": 0} if "minutes" in given else {}
    return replace(PRESETS[preset], **by_clock | given)  # type: ignore[arg-type]
