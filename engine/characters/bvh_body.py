"""A BVH skeleton as a character, and shapes for its bones."""

from pathlib import Path

import numpy as np

from engine.characters.body import Body
from engine.errors import located
from engine.files import read_text
from engine.formats import bvh
from engine.formats.scene import Armature, Scene
from engine.motion.mannequin import SIDE_COLOURS
from engine.motion.mesh import Mesh, rgb, vertex_normals
from engine.motion.rig import Match
from engine.motion.rotations import between
from engine.motion.skeleton import side_of

# A double pyramid along Y: its base, its waist and its point.
_SHAPE = np.array([(0, 0, 0), (1, 0.2, 0), (0, 0.2, -1), (-1, 0.2, 0), (0, 0.2, 1), (0, 1, 0)])
_FACES = np.array([f for a in (1, 2, 3, 4) for f in ((0, a % 4 + 1, a), (5, a, a % 4 + 1))])


def read_bvh(path: Path) -> Body:
    text = read_text(path, bvh.MOST_BYTES)
    with located(str(path)):
        rig = bvh.parse(text, still=True)
    return Body(Scene(Armature.of(rig)), (".bvh",), sample=rig)


def bone_shapes(armature: Armature, match: Match) -> Mesh:
    """For an armature in metres, with each limb in the colour of its side."""
    rest, parents = armature.rest_positions(), np.array(armature.parents)
    sides = {bone: side_of(joint) for joint, bone in match.items()}
    for bone, parent in enumerate(armature.parents):
        sides.setdefault(bone, sides.get(parent, ""))
    above_hips = armature.lineage(match.get("Hips", 0))
    from_parents = rest - rest[parents]
    lengths = np.linalg.norm(from_parents, axis=1)
    ends = np.setdiff1d(np.flatnonzero(lengths > 1e-4), above_hips)
    owners, lengths = parents[ends], lengths[ends]
    widths = np.minimum(0.012 + 0.06 * lengths, 0.3 * lengths)
    aims = between(np.array([0.0, 1, 0]), rest[ends] - rest[owners])
    points = (_SHAPE * np.c_[widths, lengths, widths][:, None]) @ aims.swapaxes(1, 2)
    positions = (points + rest[owners, None])[:, _FACES].reshape(-1, 3).astype(np.float32)
    joints = np.repeat(owners, _FACES.size)[:, None]
    paints = np.array([rgb(SIDE_COLOURS[sides[b]]) for b in range(len(rest))])
    triangles = np.arange(len(positions)).reshape(-1, 3)
    colours, weights = paints[joints[:, 0]].astype(np.float32), np.ones_like(joints, "f4")
    return Mesh(
        positions, vertex_normals(positions, triangles), colours, triangles, joints, weights
    )
