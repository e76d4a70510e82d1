"""A piece of motion on our skeleton."""

from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from engine.controls import KeyPose
from engine.errors import FineMotionError
from engine.motion import kinematics, rotations
from engine.motion.skeleton import MIRRORED
from engine.script import Step
lazy from engine.characters import Character
lazy from engine.export import ExportOptions, export

DEFAULT_FPS = 30.0
FPS_RANGE = (1.0, 240.0)


def check_fps(fps: float) -> None:
    if not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise FineMotionError(f"fps must be from {FPS_RANGE[0]:g} to {FPS_RANGE[1]:g}, not {fps:g}")


@dataclass(frozen=True)
class Span:
    """The time that one step takes up in a clip."""

    step: Step
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Clip:
    """Frame `n` shows time `n / fps`, so a 2 s clip at 30 fps has 61 frames."""

    root: np.ndarray  # [frames, 3], the Hips in world space, metres
    local_rotations: np.ndarray  # [frames, 22, 3, 3], each relative to its parent
    fps: float
    spans: tuple[Span, ...] = ()  # empty unless the clip was generated

    @classmethod
    def of(cls, pose: KeyPose) -> Clip:
        """One frame, above the origin."""
        turns = Rotation.from_rotvec(np.reshape(pose.rotations, (1, -1, 3))).as_matrix()
        return cls(np.array([[0, pose.height, 0]]), turns, DEFAULT_FPS)

    def __len__(self) -> int:
        return len(self.root)

    @property
    def seconds(self) -> float:
        return (len(self) - 1) / self.fps

    def frames_of(self, span: Span) -> tuple[int, int]:
        """Its first and last frames. Neighbours share one."""
        return round(span.start_s * self.fps), min(round(span.end_s * self.fps), len(self) - 1)

    def key_pose(self, frame: int, at: float = 1.0) -> KeyPose:
        """The pose on `frame`, for a step to reach `at` that share of its length."""
        if isinstance(frame, bool) or not isinstance(frame, Integral) or not 0 <= frame < len(self):
            raise FineMotionError(
                f"there is no frame {frame!r}: they run from 0 to {len(self) - 1}"
            )
        turns = Rotation.from_matrix(self.local_rotations[frame]).as_rotvec()
        return KeyPose(at, round(self.root[frame, 1].item(), 5), tuple(turns.round(5).ravel()))

    def world_rotations(self) -> np.ndarray:
        """[frames, 22, 3, 3]"""
        return kinematics.to_world(self.local_rotations)

    def joint_positions(self) -> np.ndarray:
        """[frames, 22, 3], world space, metres."""
        return kinematics.positions(self.root, self.world_rotations())

    def resampled(self, fps: float) -> Clip:
        """The same motion at another frame rate, its length rounded to a whole frame."""
        check_fps(fps)
        if fps == self.fps or len(self) == 1:
            return replace(self, fps=fps)
        frames = (np.arange(round(self.seconds * fps) + 1) * self.fps / fps).clip(0, len(self) - 1)
        return replace(
            self,
            root=CubicSpline(np.arange(len(self)), self.root)(frames),
            local_rotations=rotations.interpolate(self.local_rotations, frames),
            fps=fps,
        )

    def mirrored(self) -> Clip:
        """Left and right exchanged. The steps are dropped, as their words no longer hold."""
        flip = np.array([-1.0, 1.0, 1.0])
        local = self.local_rotations[:, list(MIRRORED)] * np.outer(flip, flip)
        return Clip(self.root * flip, local, self.fps)

    def in_place(self) -> Clip:
        """The same poses and turns, with the Hips kept above the origin."""
        return replace(self, root=self.root * (0.0, 1.0, 0.0))

    def save(
        self,
        path: str | PathLike[str],
        character: Character | str | PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        """Write the format that the suffix names. `options` are those of `ExportOptions`."""
        export(self, path, ExportOptions.of(options), character)
