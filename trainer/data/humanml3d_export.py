"""Write the captioned stretches of prepared takes in HumanML3D's layout."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from engine.errors import FineMotionError
from engine.humanml3d import body, dataset, features, texts
from engine.humanml3d.arrays import read_array, write_array
from engine.humanml3d.dataset import FRAMES, Statistics
from engine.motion import editing
from trainer.data.catalogue import SPLITS, read_takes
from trainer.data.tagging import tokens
from trainer.data.takes import Prepared, faults, prepare


def check_unused(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise FineMotionError(f"{folder} already holds something; choose a new folder")


def _stretches(
    each: Prepared, skipped: Counter[str]
) -> Iterator[tuple[str, np.ndarray, list[str]]]:
    """The times, joints and captions of each stretch that has any."""
    captions = defaultdict(list)
    for caption in each.take.captions:
        if caption.text:
            captions[caption.start_s, caption.end_s].append(caption.text)
    # Many CMU files open on one frame of T-pose.
    lead = int(faults(editing.cut(each.clip, 0, 5))["tracking glitch"][0])
    clip = editing.cut(each.clip, lead, len(each.clip) - 1).resampled(body.FPS)
    for (start_s, end_s), said in sorted(captions.items()):
        first = round(start_s * body.FPS)
        last = min(round(end_s * body.FPS), first + FRAMES[-1], len(clip) - 1)
        if last - first < FRAMES[0]:
            skipped[f"stretches under {FRAMES[0] / body.FPS:g} s"] += 1
        else:
            joints = body.from_clip(editing.cut(clip, first, last))
            yield f"{first / body.FPS:g}\t{last / body.FPS:g}", joints, said


def _write_motion(folder: Path, name: str, joints: np.ndarray, captions: list[str]) -> None:
    write_array(folder / dataset.FEATURES / f"{name}.npy", features.from_joints(joints))
    write_array(folder / dataset.JOINTS / f"{name}.npy", joints[:-1])
    lines = [texts.Line(caption, tokens(caption)) for caption in captions]
    texts.write_lines(folder / dataset.TEXTS / f"{name}.txt", lines)


def write_layout(takes: Iterable[Prepared], folder: Path) -> list[str]:
    """Training motions get a mirror image too. Returns a report."""
    check_unused(folder)
    names: dict[str, list[str]] = {split: [] for split in SPLITS}
    skipped: Counter[str] = Counter()
    sources: list[str] = []
    for each in takes:
        for times, joints, captions in _stretches(each, skipped):
            name = f"{len(sources):06d}"
            sources.append(f"{name}\t{each.take.key}\t{times}")
            _write_motion(folder, name, joints, captions)
            names[each.take.split].append(name)
            if each.take.split == "train":
                swapped = [texts.mirrored(caption) for caption in captions]
                _write_motion(folder, texts.MIRROR + name, body.mirrored(joints), swapped)
                names["train"].append(texts.MIRROR + name)
    if not names["train"]:
        raise FineMotionError("no take of the train split has a caption that covers 2 s or more")
    statistics = Statistics.of(
        read_array(folder / dataset.FEATURES / f"{name}.npy") for name in names["train"]
    )
    write_array(folder / dataset.MEAN, statistics.mean)
    write_array(folder / dataset.STD, statistics.std)
    texts.write_lines(folder / "sources.txt", sources)
    for split, listed in names.items():
        texts.write_lines(folder / f"{split}.txt", listed)
    return [
        "Motions: " + ", ".join(f"{len(listed)} {split}" for split, listed in names.items()),
        *(f"Skipped {count} {reason}" for reason, count in skipped.items()),
    ]


def export(data: Path, folder: Path) -> list[str]:
    """From a data folder, with one take in memory at a time. Returns a report."""
    captioned, dropped = [take for take in read_takes(data) if take.captions], {}

    def prepared() -> Iterator[Prepared]:
        for take in tqdm(captioned, "Motion", unit="take", disable=None):
            kept, reasons = prepare(data, [take])
            dropped.update(reasons)
            yield from kept

    report = write_layout(prepared(), folder)
    return report + [f"Dropped {key}: {reason}" for key, reason in dropped.items()]
