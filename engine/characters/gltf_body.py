"""The bones of a glTF, GLB or VRM character."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from engine.characters.body import Body, reading
from engine.characters.gltf_skin import read_skin
from engine.errors import FineMotionError
from engine.formats import gltf_document
from engine.formats.bone_names import NAMINGS
from engine.formats.bvh import LARGEST_VALUE
from engine.formats.gltf import Source
from engine.formats.scene import Armature, Scene, distinct
from engine.motion.rig import MOST_JOINTS, Match
from engine.motion.skeleton import NAMES

_MOST_NODES = 20_000
_MOST_SKEW = 0.02


def _rotations(linear: np.ndarray) -> np.ndarray:
    """The nearest rotations to [..., 3, 3] transforms."""
    left, _, right = np.linalg.svd(linear)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return left @ right


def _local(node: dict[str, Any]) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix, turn = np.eye(4), Rotation.from_quat(node.get("rotation", (0, 0, 0, 1)))
    matrix[:3, :3] = turn.as_matrix() * np.array(node.get("scale", 1), float)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _unpack(node: dict[str, Any]) -> None:
    """glTF does not let a node that has a matrix be animated."""
    if "matrix" in node:
        matrix = _local(node)
        turn = _rotations(matrix[:3, :3])
        del node["matrix"]
        node["translation"] = matrix[:3, 3].tolist()
        node["rotation"] = Rotation.from_matrix(turn).as_quat().tolist()
        node["scale"] = np.diag(turn.T @ matrix[:3, :3]).tolist()


def _hierarchy(nodes: list[dict[str, Any]]) -> tuple[dict[int, int], np.ndarray]:
    """Each node's parent, depth first, and [nodes + 1, 4, 4] world transforms; the last is none."""
    if len(nodes) > _MOST_NODES:
        raise FineMotionError(f"it has more than the limit of {_MOST_NODES} nodes")
    below = {child for node in nodes for child in node.get("children", ())}
    pending = [(node, -1) for node in reversed(range(len(nodes))) if node not in below]
    parents: dict[int, int] = {}
    world = np.tile(np.eye(4), (len(nodes) + 1, 1, 1))
    while pending and pending[-1][0] not in parents:
        node, parent = pending.pop()
        parents[node], world[node] = parent, world[parent] @ _local(nodes[node])
        pending += [(child, node) for child in reversed(nodes[node].get("children", ()))]
    if pending or sorted(parents) != list(range(len(nodes))) or not np.isfinite(world).all():
        raise FineMotionError("its nodes do not form a tree, or have values that are not finite")
    return parents, world


def _bone_nodes(joints: set[int], parents: dict[int, int]) -> list[int]:
    """The joints and the nodes between them, under a root of -1 if they have several tops."""
    leading = set(joints)
    for node in reversed(parents):
        if node in leading:
            leading.add(parents[node])
    bones: dict[int, None] = {}
    for node, parent in parents.items():
        if node in joints or (node in leading and parent in bones):
            bones[node] = None
    if len(bones) > MOST_JOINTS:
        raise FineMotionError(f"it has more than the limit of {MOST_JOINTS} bones")
    return [-1] * (sum(parents[node] not in bones for node in bones) > 1) + list(bones)


def _vrm_joints(tree: dict[str, Any]) -> Match:
    """The nodes that VRM 1 or VRM 0 names as our joints."""
    extensions = tree.get("extensions", {})
    humanoid = (extensions.get("VRMC_vrm") or extensions.get("VRM", {})).get("humanoid", {})
    listed = humanoid.get("humanBones", {})
    if isinstance(listed, list):
        listed = {entry["bone"]: entry for entry in listed}
    nodes = {name.lower(): entry.get("node", -1) for name, entry in listed.items()}
    theirs = zip(NAMES, (nodes.get(name.lower(), -1) for name in NAMINGS["humanoid"]), strict=True)
    return {joint: node for joint, node in theirs if node >= 0}


def read_gltf(path: Path) -> Body:
    with reading(path, "glTF", RuntimeError):  # a loop of links
        document = gltf_document.read(path)
        tree, stated = document.tree, _vrm_joints(document.tree)
        joints = {node for skin in tree.get("skins", ()) for node in skin["joints"]}
        if not joints:
            raise FineMotionError("it has no skin; export it with its armature and skin weights")
        node_parents, world = _hierarchy(tree["nodes"])
        nodes = _bone_nodes(joints | set(stated.values()), node_parents)
        bone_of = {node: bone for bone, node in enumerate(nodes)}
        parents = (-1, *(bone_of.get(node_parents[node], 0) for node in nodes[1:]))

        rigid = world[nodes]
        sizes = np.linalg.svd(rigid[:, :3, :3], compute_uv=False)
        skewed = (sizes[:, 2] <= (1 - _MOST_SKEW) * sizes[:, 0]) | (np.linalg.det(rigid) <= 0)
        rigid[:, :3, :3] = _rotations(rigid[:, :3, :3])
        above = np.concatenate([world[-1:], rigid[list(parents[1:])]])
        local = np.linalg.inv(above) @ rigid
        to_nodes = np.linalg.pinv(world[[node_parents.get(node, -1) for node in nodes]]) @ above
        if not max(np.abs(world[nodes]).max(), np.abs(to_nodes).max()) <= LARGEST_VALUE:
            raise FineMotionError("one of its nodes is impossibly far away, large or small")
        names = [
            str(tree["nodes"][node].get("name") or f"node_{node}") if node >= 0 else "Armature"
            for node in nodes
        ]
        names = [name.encode(errors="replace").decode() for name in names]
        armature = Armature(distinct(names), parents, local[:, :3, 3], local[:, :3, :3])
        for node in set(nodes) - {-1}:
            _unpack(tree["nodes"][node])

        owners = {-1: -1} | bone_of  # the bone that carries each node, if any does
        for node, parent in node_parents.items():
            owners.setdefault(node, owners[parent] if parent >= 0 else -1)
        skin = read_skin(document, world, owners)
        if skin and np.abs(skin.mesh.positions).max() > LARGEST_VALUE:
            raise FineMotionError("one of its vertices is impossibly far away")
    return Body(
        Scene(armature, skin=skin, source=Source(document, tuple(nodes), to_nodes)),
        (".glb", ".gltf"),
        {joint: bone_of[node] for joint, node in stated.items()},
        skewed=frozenset(np.flatnonzero(skewed).tolist()),
    )
