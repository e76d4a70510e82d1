"""How near a fine-tuned model comes to its takes, and how far the known actions have moved.

python benchmarks/finetuning.py FOLDER RUN_FOLDER/studio.safetensors
"""

import sys
from pathlib import Path

import numpy as np

from engine import Generator, Script, Step
from engine.motion.clip import Clip
from engine.motion.rotations import about_y, heading
from engine.planning.builtin import BuiltinPlanner
from trainer.finetuning.lessons import Lesson, read_folder
from trainer.labels.vocabulary import ACTIONS

_SEEDS = range(3)
_ONE_IN = 5  # of the known actions
_SECOND = 30  # frames


def poses(clip: Clip) -> np.ndarray:
    """[frames, 22, 3] in centimetres, without the path and the heading."""
    facing = about_y(heading(clip.local_rotations[:, 0], clip.fps))
    return 100 * np.einsum("fji,fik->fjk", clip.in_place().joint_positions(), facing)


def apart(made: np.ndarray, take: np.ndarray) -> float:
    """Mean joint distance, with `made` stretched to the take's length."""
    frames = np.linspace(0, len(made) - 1, len(take)).round().astype(int)
    return float(np.linalg.norm(made[frames] - take, axis=-1).mean())


def from_takes(made: np.ndarray, lesson: Lesson) -> float:
    """To the nearest take. For an ongoing action, each second is matched wherever it fits best."""
    takes = [poses(clip) for clip in lesson.clips]
    if not lesson.ongoing:
        return min(apart(made, take) for take in takes)
    parts = [t[n : n + _SECOND] for t in takes for n in range(max(1, len(t) - _SECOND))]
    seconds = [made[n : n + _SECOND] for n in range(0, len(made) - _SECOND + 1, _SECOND)]
    return float(np.mean([min(apart(each, part) for part in parts) for each in seconds]))


def main(folder: Path, weights: Path) -> None:
    before, after = Generator.load("cpu"), Generator.load("cpu", weights)
    print("| caption | before, cm | after, cm |\n|---|---|---|")
    for lesson in read_folder(folder, before.vocabulary.habits).lessons:
        script = BuiltinPlanner().plan(lesson.captions[0].text)
        means = [
            np.mean([from_takes(poses(model.generate(script, seed)), lesson) for seed in _SEEDS])
            for model in (before, after)
        ]
        print(f"| {script.description} | {means[0]:.1f} | {means[1]:.1f} |")

    moved, by_seed = {}, []
    for name in list(before.vocabulary.habits)[::_ONE_IN]:
        script = Script("", (Step("", f"He {ACTIONS[name].phrase}."),))
        usual = poses(before.generate(script, 0))
        moved[name] = apart(poses(after.generate(script, 0)), usual)
        by_seed.append(apart(poses(before.generate(script, 1)), usual))
    worst = max(moved, key=moved.__getitem__)
    print(
        f"\n{len(moved)} known actions moved {np.mean(list(moved.values())):.1f} cm on average "
        f"({worst} most, {moved[worst]:.1f} cm). Another seed moves them {np.mean(by_seed):.1f} cm."
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
