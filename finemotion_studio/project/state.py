"""A project at one moment. Nothing here changes in place, which is what makes undo simple."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from uuid import uuid4

import numpy as np
lazy from scipy.spatial.transform import Rotation

from engine.motion.skeleton import NAMES
from engine.script import Script, Step
lazy from engine.motion.clip import Clip, Span
lazy from engine.motion.rotations import quaternions

FPS = 30.0
CHANNELS = 3 + 4 * len(NAMES)


@dataclass(frozen=True)
class Plan:
    """What the user has written."""

    description: str = ""
    steps: tuple[Step, ...] = ()
    off: frozenset[str] = frozenset()  # ids of steps that are left out
    locked: frozenset[str] = frozenset()
    loop: bool = False
    author: str = ""  # the planner or file that the steps came from
    planned_from: str = ""  # the description that the steps stand for

    @cached_property
    def active(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.id not in self.off)

    @cached_property
    def places(self) -> dict[str, int]:
        """Each step's row, by its id."""
        return {step.id: place for place, step in enumerate(self.steps)}

    @cached_property
    def performance(self) -> tuple[bool, list[object]]:
        """All that must be the same for motion to be kept."""
        return self.loop, [_performed(step) for step in self.active]

    @property
    def has_locks(self) -> bool:
        """`locked` may also hold the ids of steps in other takes."""
        return any(step.id in self.locked for step in self.steps)

    def script(self) -> Script:
        return Script(self.description, self.active)

    @property
    def needs_planning(self) -> bool:
        newer = self.description.strip() not in ("", self.planned_from)
        return not self.steps or (newer and not self.has_locks)


@dataclass(frozen=True, eq=False)
class Motion:
    """Motion with the plan that it was made from, in a fifth of the memory of a clip."""

    plan: Plan
    channels: np.ndarray  # [frames, CHANNELS] float32: the root, then xyzw for each joint
    edges: tuple[int, ...]  # the frame on which each active step starts, and the last frame
    seed: int
    model: str
    id: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, clip: Clip, plan: Plan, seed: int, model: str) -> Motion:
        turns = quaternions(clip.local_rotations).reshape(len(clip), -1)
        edges = (*(clip.frames_of(span)[0] for span in clip.spans), len(clip) - 1)
        return cls(plan, np.hstack([clip.root, turns]).astype("<f4"), edges, seed, model)

    def __len__(self) -> int:
        return len(self.channels)

    @property
    def seconds(self) -> float:
        return (len(self) - 1) / FPS

    @property
    def root(self) -> np.ndarray:
        return self.channels[:, :3]

    @cached_property
    def frames_of(self) -> dict[str, tuple[int, int]]:
        """The first and last frames of each step, by id."""
        return dict(zip((step.id for step in self.plan.active), pairwise(self.edges), strict=True))

    def step_at(self, frame: int) -> Step:
        return self.plan.active[int(np.searchsorted(self.edges[1:-1], frame, side="right"))]

    def frames(self, first: int, stop: int) -> Clip:
        rows = self.channels[first:stop].astype(float)
        return Clip(
            rows[:, :3], Rotation.from_quat(rows[:, 3:].reshape(len(rows), -1, 4)).as_matrix(), FPS
        )

    @property
    def clip(self) -> Clip:
        return _clip(self)


@lru_cache(4)
def _clip(motion: Motion) -> Clip:
    whole, edges = motion.frames(0, len(motion)), pairwise(motion.edges)
    spans = (Span(s, a / FPS, b / FPS) for s, (a, b) in zip(motion.plan.active, edges, strict=True))
    return Clip(whole.root, whole.local_rotations, FPS, tuple(spans))


@dataclass(frozen=True)
class Take:
    motion: Motion
    number: int  # 0 for the draft, which the next live preview replaces
    starred: bool = False
    note: str = ""
    based_on: int = 0  # for the draft, the take that was being edited

    @property
    def title(self) -> str:
        return f"Take {self.number}" if self.number else "Draft"


@dataclass(frozen=True, eq=False)
class State:
    plan: Plan = Plan()
    takes: tuple[Take, ...] = ()
    shown: int = 0  # a take's number
    seed: int = 0

    def take(self, number: int | None) -> Take | None:
        return next((take for take in self.takes if take.number == number), None)

    @cached_property
    def motion(self) -> Motion | None:
        """That of the take on show."""
        take = self.take(self.shown)
        return take.motion if take else None

    @cached_property
    def is_stale(self) -> bool:
        """Whether the take on show is of other steps than these."""
        made = self.motion and self.motion.plan.performance
        return bool(self.plan.active) and made != self.plan.performance

    def shows(self, step: Step) -> bool:
        """Whether the take on show has motion for the step as it now is."""
        return bool(self.motion and _performed(step) in self.motion.plan.performance[1])

    @cached_property
    def edited(self) -> frozenset[str]:
        """The ids of steps that are new or changed since the last take that was kept."""
        take = self.take(self.shown)
        if take and not take.number:
            take = self.take(take.based_on or None)
        before = {_performed(step) for step in take.motion.plan.active} if take else None
        return frozenset(s.id for s in self.plan.active if before and _performed(s) not in before)


def _performed(step: Step) -> object:
    """All of a step that its motion depends on."""
    return step.id, step.text, step.seconds, step.poses, step.route
