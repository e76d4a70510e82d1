"""A folder in HumanML3D's layout, as motions paired with their texts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.errors import FineMotionError
from engine.files import read_text
from engine.humanml3d.arrays import read_array
from engine.humanml3d.body import FPS
from engine.humanml3d.features import PARTS, WIDTH
from engine.humanml3d.texts import Line, read_texts, steps_of, trimmed
from engine.script import Step

FEATURES, JOINTS, TEXTS, MEAN, STD = "new_joint_vecs", "new_joints", "texts", "Mean.npy", "Std.npy"
FRAMES = range(40, 200)  # the lengths that the published protocol uses
_MOST_LIST_BYTES = 20_000_000


@dataclass(frozen=True)
class Text:
    caption: str
    steps: tuple[Step, ...] = ()  # its fine-grained version, if one was read


@dataclass(frozen=True, eq=False)
class Sample:
    name: str  # "000021", or "000021@40-120" for the frames that a time tag names
    features: np.ndarray  # [frames, 263], not normalised
    texts: tuple[Text, ...]


@dataclass(frozen=True, eq=False)
class Statistics:
    mean: np.ndarray  # [263]
    std: np.ndarray

    @classmethod
    def of(cls, motions: Iterable[np.ndarray]) -> Statistics:
        """As HumanML3D has them: the features of one kind share their mean deviation."""
        frames, total, squares = 0, np.zeros(WIDTH), np.zeros(WIDTH)
        for motion in motions:
            frames += len(motion)
            total += motion.sum(axis=0, dtype=float)
            squares += np.square(motion, dtype=float).sum(axis=0)
        std = np.sqrt((squares / frames - (total / frames) ** 2).clip(1e-10))
        for columns in PARTS.values():
            std[columns] = std[columns].mean()
        return cls((total / frames).astype(np.float32), std.astype(np.float32))

    @classmethod
    def read(cls, folder: Path) -> Statistics:
        mean, std = read_array(folder / MEAN), read_array(folder / STD)
        if not (mean.shape == std.shape == (WIDTH,) and np.isfinite(mean + std).all()):
            raise FineMotionError(f"{MEAN} and {STD} in {folder} must each hold {WIDTH} numbers")
        if std.min() <= 0:
            raise FineMotionError(f"{folder / STD} holds a deviation that is not above zero")
        return cls(mean, std)

    def normalised(self, features: np.ndarray) -> np.ndarray:
        return (features - self.mean) / self.std

    def restored(self, normalised: np.ndarray) -> np.ndarray:
        return normalised * self.std + self.mean


@dataclass(frozen=True)
class Split:
    name: str
    samples: list[Sample]
    skipped: Counter[str]  # by reason

    def __str__(self) -> str:
        texts = sum(len(sample.texts) for sample in self.samples)
        skipped = ", ".join(f"{count} {reason}" for reason, count in self.skipped.items())
        return f"{self.name}: {len(self.samples)} motions, {texts} texts" + (
            skipped and f"; skipped {skipped}"
        )


class Dataset:
    """`fine` is FineHumanML3D's folder or zip. With it, only captions that have steps are used."""

    def __init__(self, folder: Path, fine: Path | None = None) -> None:
        if not (folder / FEATURES).is_dir():
            raise FineMotionError(f"{folder} is not in HumanML3D's layout: it has no {FEATURES}/")
        self.folder = folder
        zipped = folder / f"{TEXTS}.zip"
        packed = zipped.exists() and not (folder / TEXTS).exists()
        self.coarse = read_texts(zipped if packed else folder / TEXTS)
        self._fine = read_texts(fine) if fine else None

    def split(self, name: str) -> Split:
        """The motions that `<name>.txt` lists. A time-tagged stretch is a sample of its own."""
        split = Split(name, [], Counter())
        listed = read_text(self.folder / f"{name}.txt", _MOST_LIST_BYTES).split()
        for motion in dict.fromkeys(listed):
            path = self.folder / FEATURES / f"{motion}.npy"
            if motion not in self.coarse or not path.exists():
                split.skipped["motions with a file missing"] += 1
                continue
            features = read_array(path)
            if features.shape[-1:] != (WIDTH,) or features.ndim > 2:
                raise FineMotionError(f"{path} is not [frames, {WIDTH}]")
            if features.ndim < 2 or not np.isfinite(features).all():
                split.skipped["motions with broken features"] += 1
                continue
            for (first, end), texts in self._stretches(motion, split.skipped).items():
                label = f"{motion}@{first}-{end}" if first or end else motion
                part = features[first:end] if first or end else features
                if len(part) in FRAMES:
                    split.samples.append(Sample(label, part, tuple(texts)))
                else:
                    split.skipped[f"motions not of {FRAMES[0]} to {FRAMES[-1]} frames"] += 1
        if not split.samples:
            raise FineMotionError(f"nothing in {self.folder} is usable ({split})")
        return split

    def splits(self, *names: str) -> list[Split]:
        """These, and "val" if the folder lists any such motions."""
        listed = self.folder / "val.txt"
        has_val = listed.exists() and read_text(listed, _MOST_LIST_BYTES).split()
        return [self.split(name) for name in (*names, *["val"] * bool(has_val))]

    def _stretches(self, motion: str, skipped: Counter[str]) -> dict[tuple[int, int], list[Text]]:
        coarse = trimmed(self.coarse[motion])
        fine = [Line()] * len(coarse) if self._fine is None else self._fine.get(motion, [])
        if not len(trimmed(fine)) <= len(coarse) <= len(fine):
            skipped["motions whose fine texts are missing or out of line"] += 1
            return {}
        stretches = defaultdict(list)
        for line, detail in zip(coarse, fine, strict=False):
            try:
                steps = steps_of(detail.text) if detail.text else ()
            except FineMotionError:
                steps = ()
            if line.text and (steps or self._fine is None):
                frames = int(line.start_s * FPS), int(line.end_s * FPS)
                stretches[frames].append(Text(line.text, steps))
            elif line.text:
                skipped["captions with no valid steps"] += 1
        return stretches
