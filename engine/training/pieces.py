"""Pieces of motion features, how well two of them meet, and joining them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.model import features

MARGIN = 4  # frames played beyond each end of a piece, for the cross-fade
BLENDED_WEIGHT = 0.15  # of the loss on cross-faded frames, which no person ever moved through
_LIMBS = [side + bone for side in ("Left", "Right") for bone in ("Arm", "ForeArm", "UpLeg", "Leg")]
_POSE = np.hstack([np.r_[features.COLUMNS[name]] for name in (*_LIMBS, "Spine2", "height")])


def frames_in(seconds: float) -> int:
    """The length of a piece, which is never too short to fade in and out."""
    return max(MARGIN + 2, round(seconds * features.FPS))


def state(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Pose and velocity between two [width] frames."""
    middle = (before + after) / 2
    return np.concatenate([middle[_POSE], 1.5 * (after - before)[_POSE], middle[features.RATES]])


def gap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The squared distance between states; two relaxed stances are about 2 apart."""
    return np.square(first - second).sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Piece:
    motion: np.ndarray  # [MARGIN + frames + MARGIN, feature width]
    fps: float  # at which it was captured

    def __len__(self) -> int:
        return len(self.motion) - 2 * MARGIN

    @property
    def start(self) -> np.ndarray:
        return state(self.motion[MARGIN - 1], self.motion[MARGIN])

    @property
    def end(self) -> np.ndarray:
        return state(self.motion[-MARGIN - 1], self.motion[-MARGIN])

    @property
    def ends_at_rest(self) -> bool:
        return bool(np.square(self.motion[-MARGIN, features.RATES]).sum() < 1)

    def held(self, frames: int) -> Piece:
        """Its last pose, standing still."""
        pose = self.motion[-MARGIN] * ~features.RATES
        return Piece(np.tile(pose, (frames + 2 * MARGIN, 1)), self.fps)


def join(pieces: list[Piece]) -> tuple[np.ndarray, np.ndarray]:
    """The pieces cross-faded into [frames, width] features, and each frame's weight in the loss."""
    motion = np.concatenate([piece.motion[MARGIN:-MARGIN] for piece in pieces])
    weights, seam = np.ones(len(motion), dtype=np.float32), 0
    for before, after in pairwise(pieces):
        seam += len(before)
        apart = gap(before.end, after.start)
        wanted = 2 if apart < 1.5 else 3 if apart < 5 else MARGIN
        half = min(wanted, len(before) // 2, len(after) // 2)
        share = (np.sin((np.arange(2 * half) + 0.5) * np.pi / (4 * half)) ** 2)[:, None]
        leaving = before.motion[len(before) + MARGIN - half :][: 2 * half]
        arriving = after.motion[MARGIN - half :][: 2 * half]
        motion[seam - half : seam + half] = leaving + share * (arriving - leaving)
        weights[seam - half : seam + half] = BLENDED_WEIGHT
    return motion, weights


def _whole(pieces: list[Piece]) -> np.ndarray:
    return np.vstack([pieces[0].motion[:MARGIN], join(pieces)[0], pieces[-1].motion[-MARGIN:]])


def overlaid(body: list[Piece], arms: list[Piece], columns: np.ndarray) -> Piece:
    """`body` as one piece, with some `columns` of `arms`, which is no shorter."""
    motion = _whole(body)
    motion[:, columns] = _whole(arms)[: len(motion), columns]
    return Piece(motion, min(body[0].fps, arms[0].fps))
