"""What an animator can pin down in a step: poses, and a way over the floor."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

from engine.errors import FineMotionError

POSE_NUMBERS = 66  # three a joint
MOST_POINTS = 500
MOST_POSES = 100  # in one step
FURTHEST_M = 10_000.0


def _numbers(values: object, count: int, most: float, what: str) -> tuple[float, ...]:
    found = tuple(values) if isinstance(values, Iterable) else ()
    if len(found) != count or not all(
        isinstance(value, Real) and not isinstance(value, bool) and -most <= value <= most  # type: ignore[operator]
        for value in found
    ):
        raise FineMotionError(what)
    return tuple(map(float, found))


@dataclass(frozen=True)
class KeyPose:
    """A pose for the body to pass through, wherever it then stands and faces.

    `Clip.key_pose` makes one.
    """

    at: float  # from 0 at the step's start to 1 at its end, so that it survives retiming
    height: float  # of the Hips, in metres
    rotations: tuple[float, ...]  # each joint's local rotation vector, in radians

    def __post_init__(self) -> None:
        if _numbers([self.at], 1, 1, "a pose's place in its step must be from 0 to 1")[0] < 0:
            raise FineMotionError("a pose's place in its step must be from 0 to 1")
        _numbers([self.height], 1, 100, "a pose's height must be a number of metres")
        wrong = f"a pose needs {POSE_NUMBERS} angles in radians"
        rotations = _numbers(self.rotations, POSE_NUMBERS, 2 * math.pi, wrong)
        object.__setattr__(self, "rotations", rotations)


@dataclass(frozen=True)
class Route:
    """A smooth curve from wherever the step begins through `points`; the last is its target.

    Points are (x, z) in metres. A clip starts at (0, 0) facing +Z, with +X to its left.
    """

    points: tuple[tuple[float, ...], ...]
    facing: float | None = None  # degrees to the left of +Z, on arrival

    def __post_init__(self) -> None:
        if not isinstance(self.points, Iterable):
            raise FineMotionError("a path is a list of [x, z] points")
        wrong = f"a path's point is [x, z], in metres up to {FURTHEST_M:g}"
        points = tuple(_numbers(point, 2, FURTHEST_M, wrong) for point in self.points)
        if not 1 <= len(points) <= MOST_POINTS:
            raise FineMotionError(f"a path has 1 to {MOST_POINTS} points, not {len(points)}")
        if self.facing is not None:
            _numbers([self.facing], 1, 3600, "the facing must be a number of degrees")
        object.__setattr__(self, "points", points)


def check_pose_count(count: int) -> None:
    if count > MOST_POSES:
        raise FineMotionError(f"a step has {count} poses; the limit is {MOST_POSES}")
