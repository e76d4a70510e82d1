"""Between local rotations, world rotations and world positions, over any leading axes.

Rotations are [..., joints, 3, 3] matrices that act on column vectors. Parents precede children.
"""

from collections.abc import Sequence

import numpy as np

from engine.motion.skeleton import BONES, NAMES, OFFSETS, PARENTS

_BRANCHES = [joint for joint, parent in enumerate(PARENTS) if parent != joint - 1]
BONE_OWNERS = (*NAMES, *(NAMES[joint] for joint in _BRANCHES))


def to_world(local_rotations: np.ndarray, parents: Sequence[int] = PARENTS) -> np.ndarray:
    world = local_rotations.copy()
    for joint, parent in enumerate(parents):
        if parent >= 0:
            world[..., joint, :, :] = world[..., parent, :, :] @ local_rotations[..., joint, :, :]
    return world


def to_local(world_rotations: np.ndarray, parents: Sequence[int] = PARENTS) -> np.ndarray:
    """The inverse of `to_world`, for a skeleton whose only root is joint 0."""
    local = world_rotations.copy()
    above = world_rotations[..., list(parents[1:]), :, :]
    local[..., 1:, :, :] = above.swapaxes(-1, -2) @ world_rotations[..., 1:, :, :]
    return local


def positions(
    root: np.ndarray,
    world_rotations: np.ndarray,
    parents: Sequence[int] = PARENTS,
    offsets: np.ndarray = OFFSETS,
) -> np.ndarray:
    """World positions [..., joints, 3] from the root's [..., 3] and `offsets` [..., joints, 3]."""
    points = np.einsum("...ij,...j->...i", world_rotations[..., list(parents), :, :], offsets)
    for joint, parent in enumerate(parents):
        points[..., joint, :] = (
            root if parent < 0 else points[..., joint, :] + points[..., parent, :]
        )
    return points


def bone_ends(root: np.ndarray, world_rotations: np.ndarray) -> np.ndarray:
    """[..., 26, 2, 3]: the two ends of every line that draws our skeleton, as in `BONE_OWNERS`."""
    joints = positions(root, world_rotations)
    tips = joints + np.einsum("...ij,...j->...i", world_rotations, BONES)
    starts = joints[..., [*range(len(PARENTS)), *(PARENTS[j] for j in _BRANCHES)], :]
    return np.stack([starts, np.concatenate([tips, joints[..., _BRANCHES, :]], axis=-2)], axis=-2)
