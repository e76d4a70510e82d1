"""Toy-sized data and models for the `paper` preset."""

from dataclasses import replace

import numpy as np

from engine.humanml3d import features
from engine.humanml3d.arrays import write_array
from engine.humanml3d.dataset import Dataset, Statistics
from engine.humanml3d.texts import write_lines
from engine.paper.config import VARIANTS, PaperConfig
from tests.motions import exercising
from trainer.recipes.step_lists import write_step_lists

TOY = {"width": 16, "layers": 1, "heads": 2, "hidden": 16, "sampler_steps": 3, "root_gain": 1}
TOY |= {"text_width": 8, "text_layers": 1, "text_hidden": 8}
TOY_FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in TOY.items()]
CAPTIONS = ["he squats", "he raises his left arm, then waves", "he stands", "he turns and walks"]


def toy(variant="FineMotionDiffuse", **changes):
    config = PaperConfig(**TOY | VARIANTS[variant] | changes)
    return replace(config, thawed=min(config.thawed, 1))


def write_toy_data(folder):
    """32 motions in HumanML3D's layout, with step lists in `fine`."""
    whole = features.from_clip(exercising())
    for n in range(32):
        first = 45 * (n % 4) + n // 4
        write_array(folder / f"new_joint_vecs/{n}.npy", whole[first : first + 40 + n % 7])
        write_lines(folder / f"texts/{n}.txt", [CAPTIONS[n % 4]])
    for split in ("train", "val", "test"):
        write_lines(folder / f"{split}.txt", range(32))
    statistics = Statistics.of([whole])
    write_array(folder / "Mean.npy", statistics.mean)
    write_array(folder / "Std.npy", np.maximum(statistics.std, 1e-3))
    write_step_lists(Dataset(folder).coarse, folder / "fine")
    return folder
