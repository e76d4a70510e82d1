"""A jointed mannequin on our skeleton, and the bare bones, as meshes of rigid parts."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.motion import kinematics
from engine.motion.mesh import Mesh, rgb, vertex_normals
from engine.motion.skeleton import HIPS_HEIGHT, JOINT, NAMES, SIDES, side_of

SIDE_COLOURS = {"Left": "#4d94f0", "Right": "#f0823a", "": "#d5d8de"}
_JOINT_COLOUR = "#4b505a"
REST_ROOT = np.array([0.0, HIPS_HEIGHT, 0.0])
REST_ROTATIONS = np.tile(np.eye(3), (len(NAMES), 1, 1))
REST_JOINTS = kinematics.positions(REST_ROOT, REST_ROTATIONS)

# A part is lofted through ellipses along one axis of its joint. An ellipse is: centimetres along
# that axis, its two radii, and where its centre is off the axis. Left parts only.
Ring = tuple[float, ...]
_UP, _OUT, _AHEAD = np.eye(3)[[1, 2, 0]], np.eye(3), np.eye(3)[[2, 0, 1]]


def _ball(radius: float, along: float = 0, *centre: float) -> list[Ring]:
    angles = np.radians([-65, -25, 25, 65])
    return [(along + radius * np.sin(a), *[radius * np.cos(a)] * 2, *centre) for a in angles]


_BODY: list[tuple[str, np.ndarray, list[Ring]]] = [
    ("Hips", _UP, [(-15, 4, 4), (-11, 9.5, 12), (-4, 11, 15.5), (3, 10, 14.5), (8, 8.5, 12)]),
    ("Spine", _UP, [(-2, 8, 11.5), (3, 8.8, 12.4), (12, 8.8, 12.2)]),
    ("Spine1", _UP, [(-1, 8.6, 12), (5, 9.8, 13.4), (14, 10.5, 14.4)]),
    (
        "Spine2",
        _UP,
        [(-4, 9.8, 13.8), (2, 11.4, 15.6, 0.6), (9, 10.2, 16.6), (14, 7.4, 13), (17, 4.5, 6)],
    ),
    ("Neck", _UP, [(-1, 4.8, 4.8), (10, 4.2, 4.2)]),
    (
        "Head",
        _UP,
        [
            (-3.5, 3, 3, 5),
            (0, 7.2, 5.8, 2.6),
            (6, 9.6, 7.6, 1.2),
            (12, 9.8, 7.8, 0.6),
            (16.5, 7.2, 5.9),
            (18.8, 3, 2.5),
        ],
    ),
    ("LeftArm", _OUT, [*_ball(5.6)[:3], (10, 4.8, 4.9), (20, 4.1, 4.3), (27, 3.3, 3.4)]),
    ("LeftForeArm", _OUT, [(2, 3.3, 3.4), (8, 3.9, 4.1), (23.5, 2.1, 2.7)]),
    # The fingers curl a little, as a hand's do at rest.
    (
        "LeftHand",
        _OUT,
        [
            (1, 1.8, 2.5),
            (5, 1.9, 4),
            (10, 1.6, 4.3, -0.3),
            (14, 1.3, 3.9, -1.8),
            (16.5, 0.9, 2.8, -4),
        ],
    ),
    (
        "LeftHand",
        _OUT,
        [(2.5, 1.2, 1.2, -0.5, 2.2), (6, 1.3, 1.3, -1.6, 4.6), (10, 0.9, 0.9, -2.8, 5)],
    ),
    (
        "LeftUpLeg",
        _UP,
        [(-40.5, 5, 4.9), (-28, 6.8, 6.5), (-11, 8.4, 8), (-1, 7.8, 7.4), (4, 5, 4.5)],
    ),
    ("LeftLeg", _UP, [(-40, 3.3, 3), (-28, 4, 3.8), (-13, 5.8, 5.3, -0.7), (-3, 4.8, 4.7)]),
    (
        "LeftFoot",
        _AHEAD,
        [
            (-6, 2.2, 2.2, 0, -4.8),
            (-3, 3.6, 3.8, 0, -3.7),
            (3, 3.9, 4.2, 0, -3.3),
            (13, 4.6, 2.1, 0, -5.4),
        ],
    ),
    ("LeftToeBase", _AHEAD, [(-0.5, 4.5, 2), (3.5, 4.1, 1.7, 0, -0.3), (6, 2.6, 1.1, 0, -0.7)]),
]
_DARK: list[tuple[str, np.ndarray, list[Ring]]] = [
    (
        "Head",
        _UP,
        [(6.5, 4.5, 5, 6), (8.5, 6, 6.8, 5.4), (10.5, 4.5, 5, 6)],
    ),  # shows where it looks
    ("LeftForeArm", _OUT, _ball(3.6)),
    ("LeftHand", _OUT, _ball(2.4)),
    ("LeftLeg", _UP, _ball(5)),
    ("LeftFoot", _UP, _ball(3.4)),
]


class _Part(NamedTuple):
    joint: int
    colour: str
    positions: np.ndarray  # from the joint
    triangles: np.ndarray


def _loft(axes: np.ndarray, rings: Sequence[Ring], sides: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions and triangles of a closed shape. `axes` [3, 3] is right-handed, along first."""
    table = np.array([[*ring, 0, 0][:5] for ring in rings]) / 100
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    centres, circle = table[:, [0, 3, 4]], np.c_[0 * turn, np.cos(turn), np.sin(turn)]
    wall = centres[:, None] + circle * table[:, None, :3]
    ends = centres[[0, -1]] + np.outer((-0.25, 0.25) * table[[0, -1], 1:3].min(axis=1), (1, 0, 0))
    count = len(rings) * sides
    grid = np.vstack([[count] * sides, np.arange(count).reshape(-1, sides), [count + 1] * sides])
    a, b, c, d = grid[:-1], np.roll(grid, -1, 1)[:-1], np.roll(grid, -1, 1)[1:], grid[1:]
    triangles = np.vstack([np.dstack([a, b, c])[1:], np.dstack([a, c, d])[:-1]]).reshape(-1, 3)
    return np.vstack([wall.reshape(-1, 3), ends]) @ axes, triangles


def _assembled(parts: Iterable[_Part]) -> Mesh:
    joints, colours, positions, triangles = zip(*parts, strict=True)
    counts = list(map(len, positions))
    faces = np.vstack(
        [each + n for each, n in zip(triangles, np.cumsum([0, *counts]), strict=False)]
    )
    owners = np.repeat(joints, counts)
    points = (np.vstack(positions) + REST_JOINTS[owners]).astype(np.float32)
    painted = np.repeat(list(map(rgb, colours)), counts, axis=0)
    weights = np.ones((len(points), 1), np.float32)
    normals = vertex_normals(points, faces)
    return Mesh(points, normals, painted.astype(np.float32), faces, owners[:, None], weights)


def _both_sides(name: str, axes: np.ndarray, rings: list[Ring], colour: str) -> Iterator[_Part]:
    positions, triangles = _loft(axes, rings, 12 if side_of(name) else 16)
    yield _Part(JOINT[name], colour or SIDE_COLOURS[side_of(name)], positions, triangles)
    if side_of(name):
        twin, colour = JOINT[name.replace(*SIDES)], colour or SIDE_COLOURS["Right"]
        yield _Part(twin, colour, positions * (-1, 1, 1), triangles[:, ::-1])


@cache
def mannequin() -> Mesh:
    tables = ((_BODY, ""), (_DARK, _JOINT_COLOUR))
    return _assembled(
        part for table, colour in tables for row in table for part in _both_sides(*row, colour)
    )


@cache
def bones() -> Mesh:
    """A slim double pyramid for each bone, and a bead for each joint."""
    parts = [_Part(n, _JOINT_COLOUR, *_loft(_UP, _ball(1.8), 8)) for n in range(len(NAMES))]
    for line, (start, end) in enumerate(kinematics.bone_ends(REST_ROOT, REST_ROTATIONS)):
        joint = int(np.linalg.norm(REST_JOINTS - start, axis=1).argmin())
        length = 100 * np.linalg.norm(end - start)
        along = 100 * (end - start) / length
        across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
        across /= np.linalg.norm(across)
        width = 1.2 + 0.05 * length
        rings: list[Ring] = [(0, 0.3, 0.3), (0.2 * length, width, width), (length, 0.3, 0.3)]
        shape = _loft(np.array([along, across, np.cross(along, across)]), rings, 4)
        parts.append(_Part(joint, SIDE_COLOURS[side_of(kinematics.BONE_OWNERS[line])], *shape))
    return _assembled(parts)


def skinning(root: np.ndarray, local_rotations: np.ndarray) -> np.ndarray:
    """[22, 3, 4] transforms for `Mesh.posed`, from one frame of a clip."""
    world = kinematics.to_world(local_rotations)
    moved = kinematics.positions(root, world) - np.einsum("jab,jb->ja", world, REST_JOINTS)
    return np.dstack([world, moved])
