"""Cutting clips, and joining them without a jump."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from engine.motion.clip import Clip
from engine.motion.rotations import about_y, blend

BLEND_S = 0.25


def cut(clip: Clip, first: int, last: int) -> Clip:
    """Frames `first` to `last`, both included."""
    return Clip(clip.root[first : last + 1], clip.local_rotations[first : last + 1], clip.fps)


def moved_to(clip: Clip, other: Clip, frame: int = 0, other_frame: int = -1) -> Clip:
    """`clip`, turned and slid over the floor until its `frame` stands where the other's does."""
    apart = other.local_rotations[other_frame, 0] @ clip.local_rotations[frame, 0].T
    turn = about_y(np.arctan2(apart[0, 2] - apart[2, 0], apart[0, 0] + apart[2, 2]))
    root, local = clip.root @ turn.T, clip.local_rotations.copy()
    local[:, 0] = turn @ local[:, 0]
    root += (other.root[other_frame] - root[frame]) * (1, 0, 1)
    return replace(clip, root=root, local_rotations=local)


def eased_to(clip: Clip, frame: int, other: Clip, other_frame: int, room: float = inf) -> Clip:
    """`clip` with the other's pose on `frame`, fading over `BLEND_S` or `room` frames if less."""
    other_frame %= len(other)
    pose = moved_to(cut(other, other_frame, other_frame), clip, 0, frame)
    distance = np.abs(np.arange(len(clip)) - frame % len(clip))
    reach = min(BLEND_S * clip.fps, len(clip) - 1, room)
    fade = np.cos(np.pi / 2 * (distance / reach).clip(max=1)) ** 2
    near, local = fade > 1e-9, clip.local_rotations.copy()
    change = pose.local_rotations[0] @ local[frame].swapaxes(-1, -2)
    local[near] = blend(local[near], change @ local[near], fade[near, None])
    root = clip.root + np.outer(fade * near, pose.root[0] - clip.root[frame])
    return replace(clip, root=root, local_rotations=local)


def chained(clips: Sequence[Clip]) -> Clip:
    """One after another. Each must begin in the pose that ends the last; it is kept once."""
    placed = [clips[0]]
    for clip in clips[1:]:
        placed.append(cut(moved_to(clip, placed[-1]), 1, len(clip) - 1))
    return joined(placed)


def joined(clips: Sequence[Clip]) -> Clip:
    """All of their frames, as they are."""
    root = np.concatenate([clip.root for clip in clips])
    return Clip(root, np.concatenate([clip.local_rotations for clip in clips]), clips[0].fps)
