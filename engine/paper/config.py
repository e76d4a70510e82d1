"""What a `paper` model is. No torch here: the command line builds its flags from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.errors import FineMotionError
from engine.settings import Settings, choice, setting

FRAMES = 196
DIFFUSION_STEPS = 1000


@dataclass(frozen=True)
class PaperConfig(Settings):
    """The defaults are FineMotionDiffuse's."""

    fusion: str = choice("how steps meet the caption", "attention", "sum", "steps", "caption")
    step_feature: str = choice("what stands for a step's tokens", "mean", "end")
    shown: str = choice("the steps that it is given", "all", "inner", "ends")
    thawed: int = setting(0, "CLIP's last layers that are trained", 0, 12)
    predicts: str = choice("what the denoiser gives", "noise", "motion")
    root_gain: float = setting(25.0, "scale of the root's and the contacts' features", 0.01, 1000)
    patch: int = setting(1, "frames a token", 1, 14)
    width: int = setting(512, "of the denoiser", 8, 4096)
    layers: int = setting(8, "of the denoiser", 1, 64)
    heads: int = setting(8, "of the denoiser", 1, 64)
    hidden: int = setting(1024, "of the denoiser's feed-forward blocks", 8, 16384)
    text_width: int = setting(256, "of the text blocks", 8, 4096)
    text_layers: int = setting(4, "in each text block", 1, 64)
    text_hidden: int = setting(2048, "of their feed-forward parts", 8, 16384)
    sampler: str = choice("how it samples", "ddpm", "ddim")
    sampler_steps: int = setting(DIFFUSION_STEPS, "steps of the sampler", 1, DIFFUSION_STEPS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % (2 * self.heads) or self.text_width % 4:
            raise FineMotionError("width must divide by twice the heads, and text_width by 4")


SIZES = {
    "paper": PaperConfig(),
    # Noise has more numbers than so narrow a network can carry, so it predicts the motion.
    "paper-small": PaperConfig(
        predicts="motion",
        root_gain=1.0,
        patch=4,
        width=128,
        layers=3,
        heads=4,
        hidden=256,
        text_width=64,
        text_layers=2,
        text_hidden=128,
        sampler="ddim",
        sampler_steps=10,
    ),
}

VARIANTS: dict[str, dict[str, Any]] = {
    "FineMotionDiffuse": {},
    "MotionDiffuse_AddFC": {"fusion": "sum"},
    "MotionDiffuse": {"fusion": "caption"},
    "CLIP_unfrozen": {"thawed": 12},
    "end_token": {"step_feature": "end"},
    "no_cross_attention": {"fusion": "steps"},
    "delFirstLast": {"shown": "inner"},
    "delInner": {"shown": "ends"},
}


def variant(preset: str, name: str) -> PaperConfig:
    config = replace(SIZES[preset], **VARIANTS[name])
    # Training all of CLIP would take a CPU a hundred times as long as the small model itself.
    return config if preset == "paper" else replace(config, thawed=min(config.thawed, 1))


def shown_steps[Item](steps: Sequence[Item], shown: str) -> Sequence[Item]:
    """A list that is too short to have inner steps is shown whole."""
    if shown == "all" or len(steps) < 3:
        return steps
    return steps[1:-1] if shown == "inner" else [steps[0], steps[-1]]
