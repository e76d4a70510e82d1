"""The experiments and their sizes. No torch here: the command line builds its flags from them."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.evaluation.config import EvaluatorConfig, Protocol
from engine.paper.config import VARIANTS, PaperConfig, variant
from engine.training.config import PRESETS, TrainingConfig


@dataclass(frozen=True)
class Method:
    """A trained variant, and what it is given when it is tested."""

    variant: str
    shown: str = ""  # steps, if not those that it was trained on
    detailed: bool = False  # the steps, run together, take the caption's place


FINE = Method("FineMotionDiffuse")
COMPARED = {
    "FineMotionDiffuse": FINE,
    "MotionDiffuse_coarse": Method("MotionDiffuse"),
    "MotionDiffuse_detailed": Method("MotionDiffuse", detailed=True),
}
TABLES = {
    "table3": {"MotionDiffuse_AddFC": Method("MotionDiffuse_AddFC"), **COMPARED},
    "table4": {
        "FineMotionDiffuse": FINE,
        "+ CLIP_unfrozen": Method("CLIP_unfrozen"),
        "ave → [E]": Method("end_token"),
        "- cross-attention": Method("no_cross_attention"),
        "delFirstLast": Method("delFirstLast"),
        "delInner": Method("delInner"),
        "delFirstLast, input only": Method(FINE.variant, "inner"),
        "delInner, input only": Method(FINE.variant, "ends"),
    },
}


def variants_of(methods: Iterable[Method]) -> list[str]:
    needed = {method.variant for method in methods}
    return [name for name in VARIANTS if name in needed]


@dataclass(frozen=True)
class Size:
    preset: str
    training: TrainingConfig
    evaluator: EvaluatorConfig
    protocols: dict[str, Protocol]  # by table
    ablation_motions: dict[str, int]  # by split; empty for all of them
    stores_states: bool  # CLIP reads every text once, beforehand

    def model(self, name: str) -> PaperConfig:
        return variant(self.preset, name)


FULL = Size(
    "paper",
    PRESETS["paper"],
    EvaluatorConfig(),
    {"table3": Protocol(mm_texts=0), "table4": Protocol(repeats=10, mm_texts=0)},
    {"train": 2046, "test": 878},
    stores_states=False,
)
SMALL = Size(
    "paper-small",
    PRESETS["paper-small"],
    EvaluatorConfig(width=64, steps=1200, lr=0.002),
    dict.fromkeys(TABLES, Protocol(draws=5, mm_texts=0)),
    {},
    stores_states=True,
)
