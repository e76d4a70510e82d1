"""The settings of an evaluation. No torch here: the command line builds its flags from them."""

from dataclasses import dataclass

from engine.settings import Settings, setting

GROUP = 32  # a motion is ranked against its own text and 31 others
DIVERSITY_PAIRS = 300
MULTIMODALITY_PAIRS = 10


@dataclass(frozen=True)
class EvaluatorConfig(Settings):
    width: int = setting(512, "size of an embedding; 64 suits a few hundred test motions", 4, 2048)
    steps: int = setting(20_000, "training steps", 1)
    batch: int = setting(64, "pairs a step", 2, 4096)
    lr: float = setting(0.001, "peak learning rate", 1e-7, 1)
    seed: int = setting(0, "seed of every random choice", 0, 2**31)


@dataclass(frozen=True)
class Protocol(Settings):
    repeats: int = setting(20, "times that each figure is measured", 1, 1000)
    draws: int = setting(0, "times that the motions are made anew; 0 is once a repeat", 0, 1000)
    mm_texts: int = setting(100, "texts for multimodality; 0 leaves it out", 0)
    mm_takes: int = setting(30, "motions made for each of those texts", 2, 1000)
    seed: int = setting(0, "seed of every random choice", 0, 2**31)
