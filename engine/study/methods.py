"""Where a method's motions come from: a checkpoint with an input mode, or a folder of files."""

import unicodedata
import zlib
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from engine import repeats
from engine.errors import FineMotionError
from engine.json_fields import check_keys
from engine.script import Script, Step

MODES = {
    "both": "steps and description",
    "steps": "steps alone",
    "description": "description alone",
    "no-ends": "without the first and last steps",
    "no-inner": "without the inner steps",
}
MOTION_SUFFIXES = (".bvh", ".npy")


def with_mode(script: Script, mode: str) -> Script:
    """What a model is given of `script`."""
    steps = script.steps
    if mode == "steps":
        return Script("", steps)
    if mode == "description":
        timed = all(step.seconds for step in steps)
        seconds = sum(step.seconds or 0 for step in steps) if timed else None
        steps = (Step("", script.description, seconds),)
    elif mode in ("no-ends", "no-inner"):
        if mode == "no-ends" and len(steps) < 3:
            raise FineMotionError("it needs three steps or more to do without the first and last")
        plain = repeats.expand(steps)  # "repeats step 2" would mean another step once some are cut
        kept = plain[1:-1] if mode == "no-ends" else [plain[0], *plain[1:][-1:]]
        steps = tuple(replace(step, id=uuid4().hex) for each in kept for step in each)
    return Script(script.description, steps)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    weights: Path | None = None  # None for the shipped ones
    mode: str = "both"

    def describe(self) -> str:
        """For the report. It also checks the choices, before anything is generated."""
        check_keys([self.mode], list(MODES), "input mode")
        if not self.weights:
            return f"the shipped model, {MODES[self.mode]}"
        try:
            checksum = zlib.crc32(self.weights.read_bytes())
        except OSError as error:
            raise FineMotionError(f"cannot read {self.weights}: {error.strerror}") from error
        return f"{self.weights.name} {checksum:08x}, {MODES[self.mode]}"


@dataclass(frozen=True)
class Folder:
    name: str
    path: Path

    def describe(self) -> str:
        return f"files in {self.path.resolve().name}"

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        try:
            for path in sorted(self.path.iterdir()):
                if path.suffix.lower() in MOTION_SUFFIXES:
                    stem = unicodedata.normalize("NFC", path.stem)  # as prompts' names are
                    found.setdefault(stem.casefold(), []).append(path)
        except OSError as error:
            raise FineMotionError(f"cannot read {self.path}: {error.strerror}") from error
        return found

    def _file(self, stem: str) -> Path | None:
        paths = self._by_stem.get(stem.casefold(), [])
        if len(paths) > 1:
            raise FineMotionError(f"{self.path} has both {paths[0].name} and {paths[1].name}")
        return paths[0] if paths else None

    def files(
        self, prompt: str, seeds: Sequence[int], names: Container[str]
    ) -> dict[int | None, Path]:
        """NAME_SEED for every seed, or else one file NAME that stands for them all.

        `names` are those of all prompts, case-folded: a file of such a name is that prompt's own.
        """
        stems = {seed: f"{prompt}_{seed}".casefold() for seed in seeds}
        seeded = {
            seed: path
            for seed, stem in stems.items()
            if stem not in names and (path := self._file(stem))
        }
        if len(seeded) == len(seeds):
            return dict(seeded.items())
        if single := self._file(prompt):
            return {None: single}
        missing = next(seed for seed in seeds if seed not in seeded)
        padded = next((stem for stem in self._by_stem if stem.lstrip("0") == prompt), "")
        raise FineMotionError(
            f"{self.path} has no .bvh or .npy file named {prompt} or {prompt}_{missing}"
            + f"; perhaps the name {padded} lost its zeros in a spreadsheet" * bool(padded)
        )
