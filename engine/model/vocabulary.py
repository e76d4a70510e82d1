"""The actions that a model knows, and what it has seen of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

SIDES = ("left", "right", "")
# A step is a whole action, or one of the small steps that an action has been spread over.
PHASES = ("whole", "opening", "middle", "closing")


class Label(NamedTuple):
    """What a step does. With neither action, it is something that the model does not know."""

    body: str  # an action, or "" if only the arms act
    arms: str  # an action of the arms alone, or ""
    side: str  # "left", "right", or "" for none in particular; of the arms, if they act
    body_side: str = ""  # of the body's action, if the arms act too

    @property
    def action(self) -> str:
        return self.body or self.arms


class Habit(NamedTuple):
    """An action as the training data has it, which fills in what a step leaves unsaid."""

    seconds: float = 1.2
    beat_s: float = 0.0  # of one time in a row of them, if it is counted
    sided: bool = False
    ongoing: bool = False
    stays: bool = False  # it ends in a pose that can be held
    source_fps: float = 12.0  # the finest rate at which much of it was captured
    rests_in: str = ""  # the action that goes on under a following step for the arms alone
    heights: Sequence[float] = ()  # of the hips at its start and end; empty if it has any
    degrees: float = 0.0  # toward its side, if it turns
    direction: Sequence[float] = (0.0, 0.0)  # toward its side and forward, if it travels
    speed: float = 0.0  # m/s that way
    metres: float = 0.0  # that way, if it is done once
    recovers: bool = False  # it returns to standing
    carries: bool = True  # the arms can do something else meanwhile
    head: bool = False  # it is laid over the body like an action of the arms, but moves the head
    flies: bool = False  # it leaves the floor, so gravity sets its pace
    graded: bool = False  # its name already says how fast or how far
    manner_of: str = ""  # the plain action that it is a form of
    part_of: str = ""  # actions that it may be a small step of, with spaces between them
    depth: float = 0.0  # the furthest that its pose gets from the first, in features


@dataclass(frozen=True)
class Vocabulary:
    body: tuple[str, ...] = ("",)  # "" is none
    arms: tuple[str, ...] = ("",)
    habits: Mapping[str, Habit] = field(default_factory=dict)

    @cached_property
    def sided(self) -> tuple[bool, ...]:
        """For each of `actions`."""
        return tuple(self.habit(name).sided for name in self.actions)

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """Those of the body and then those of the arms, after "" for an unknown one."""
        return self.body + self.arms[1:]

    def numbers(self, label: Label) -> tuple[int, int, int, int]:
        body, arms = self.body.index(label.body), self.arms.index(label.arms)
        return body, arms, SIDES.index(label.side), SIDES.index(label.body_side)

    def habit(self, action: str) -> Habit:
        return self.habits.get(action) or Habit()

    def source_fps(self, label: Label) -> float:
        """The detail to ask for. Asked for more than it has seen, the model loses the action."""
        return min(self.habit(name).source_fps for name in (label.action, label.arms or label.body))
