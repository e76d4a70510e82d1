"""What the user asks for: one sentence, and the steps that spell it out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from uuid import uuid4

from engine.controls import KeyPose, Route, check_pose_count
from engine.errors import FineMotionError

SHORTEST_STEP_S = 0.2
LONGEST_STEP_S = 600.0
LONGEST_SCRIPT_S = 3600.0
MOST_STEPS = 2000
LONGEST_TEXT = 5000  # characters


def check_text(text: object, what: str) -> None:
    if not isinstance(text, str):
        raise FineMotionError(f"{what} must be text, not {type(text).__name__}")
    if len(text) > LONGEST_TEXT:
        raise FineMotionError(f"{what} has {len(text)} characters; the limit is {LONGEST_TEXT}")


@dataclass(frozen=True)
class Step:
    """One stretch of motion. The model reads `text`; `name` is a label and may be empty.

    `seconds=None` lets the model choose the length. `id` survives `dataclasses.replace`, which is
    how `Generator.regenerate` knows a step again after it has been edited or moved.
    """

    name: str
    text: str
    seconds: float | None = None
    id: str = field(default_factory=lambda: uuid4().hex, compare=False, repr=False)
    poses: tuple[KeyPose, ...] = field(default=(), repr=False)
    route: Route | None = None

    def __post_init__(self) -> None:
        check_text(self.name, "a step's name")
        check_text(self.text, "a step's text")
        if not self.text.strip():
            raise FineMotionError("a step has no text")
        object.__setattr__(self, "poses", tuple(self.poses))
        check_pose_count(len(self.poses))
        if self.seconds is None:
            return
        if isinstance(self.seconds, bool) or not isinstance(self.seconds, Real):
            raise FineMotionError(f"a step's seconds must be a number, not {self.seconds!r:.40}")
        if not SHORTEST_STEP_S <= self.seconds <= LONGEST_STEP_S:
            raise FineMotionError(
                f"a step lasts {SHORTEST_STEP_S:g} to {LONGEST_STEP_S:g} seconds, "
                f"not {self.seconds!s:.40}"
            )


@dataclass(frozen=True)
class Script:
    """A description, which may be empty, and its steps in order."""

    description: str
    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        check_text(self.description, "the description")
        object.__setattr__(self, "steps", tuple(self.steps))
        if not self.steps:
            raise FineMotionError("the script has no steps")
        check_count(len(self.steps))
        check_length(sum(step.seconds or 0 for step in self.steps))


def check_count(steps: int) -> None:
    if steps > MOST_STEPS:
        raise FineMotionError(f"{steps} steps; the limit is {MOST_STEPS}")


def check_length(seconds: float) -> None:
    if seconds > LONGEST_SCRIPT_S:
        raise FineMotionError(f"the steps last {seconds:.0f} s; the limit is {LONGEST_SCRIPT_S:g}")


def check_loop(steps: Iterable[Step]) -> None:
    if any(step.route for step in steps):
        raise FineMotionError("a loop cannot follow a path, as each lap starts somewhere new")
