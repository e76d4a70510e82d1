"""Where the travel of a take goes: nowhere, or onto a bone on the floor."""

from dataclasses import replace

import numpy as np

from engine.characters.laps import closed, lap_turn
from engine.formats.scene import Armature, Take
from engine.motion.rotations import about_y, heading


def _local(armature: Armature, bone: int, points: np.ndarray) -> np.ndarray:
    origin, axes = armature.above(bone)
    return (points - origin) @ axes


def _path(armature: Armature, take: Take, hips: int) -> np.ndarray:
    origin, axes = armature.above(hips)
    return take.moves[hips] @ axes.T + origin


def in_place(armature: Armature, take: Take, hips: int) -> Take:
    """The hips stay above the origin."""
    moves = {hips: _local(armature, hips, _path(armature, take, hips) * (0, 1, 0))}
    return replace(take, clip=take.clip.in_place(), moves=moves)


def on_root(armature: Armature, take: Take, hips: int, root: int) -> Take:
    """`root` slides over the floor under the hips and turns as they face. The body is unchanged."""
    clip, path = take.clip, _path(armature, take, hips)
    facing = heading(clip.local_rotations[:, 0], clip.fps)
    if (lap := lap_turn(clip)) is not None:
        lap += 2 * np.pi * round((facing[-1] - facing[0] - lap) / (2 * np.pi))
        facing = closed(facing, facing[0] + lap)
    yaw, spot = about_y(facing), path * (1, 0, 1)
    above_hips, above_root = armature.above(hips)[1], armature.above(root)[1]
    moves = {
        root: _local(armature, root, spot + yaw @ armature.rest_positions()[root]),
        hips: _local(armature, hips, path - spot),
    }
    turns = {root: above_root.T @ yaw @ armature.rest_world[root]} | take.turns
    turns[hips] = above_hips.T @ yaw.swapaxes(1, 2) @ above_hips @ take.turns[hips]
    return replace(take, moves=moves, turns=turns)
