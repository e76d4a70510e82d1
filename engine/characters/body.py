"""A character's file as it was read, before any of its bones are known."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.errors import FineMotionError, located
from engine.formats.scene import Scene
from engine.motion.rig import Match, RigMotion


@dataclass(frozen=True, eq=False)
class Body:
    scene: Scene  # in the file's own units and axes, with no takes
    native: tuple[str, ...] = ()  # the suffixes of its own kind of file
    stated: Match = field(default_factory=dict)  # which bones are which, if the file says
    sample: RigMotion | None = None  # its motion, which shows how an odd rest pose stands up
    skewed: frozenset[int] = frozenset()  # bones that are mirrored or unevenly scaled


@contextmanager
def reading(path: Path, kind: str, *faults: type[Exception]) -> Iterator[None]:
    """Any part of a file can be missing or of the wrong type. All of that is one message."""
    faults += (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)
    with located(str(path)):
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                yield
        except faults as error:
            detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            cause = " ".join(detail.split())[:100]
            raise FineMotionError(f"it is damaged, or is not {kind}: {cause}") from error
