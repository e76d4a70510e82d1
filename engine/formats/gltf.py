"""glTF 2.0 out: a new file, or a character's own file with more animations in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from engine.formats.gltf_document import INDEX_DATA, VERTEX_DATA, Document
from engine.formats.scene import Scene, Skin, Take, distinct
from engine.motion.rotations import quaternions

_INFLUENCES = 4


@dataclass(frozen=True, eq=False)
class Source:
    """A file, and how the bones of its armature stand to its nodes, which may be scaled."""

    document: Document
    nodes: tuple[int, ...]  # by bone; -1 for a root that the file does not have
    to_nodes: np.ndarray  # [bones, 4, 4], from the space of a bone's parent to its node's parent's


def _add_mesh(document: Document, skin: Skin) -> int:
    mesh = skin.mesh
    room = ((0, 0), (0, _INFLUENCES))
    strongest = np.argsort(-np.pad(mesh.weights, room), axis=1, kind="stable")[:, :_INFLUENCES]
    joints, weights = (
        np.take_along_axis(np.pad(each, room), strongest, 1) for each in (mesh.joints, mesh.weights)
    )
    attributes = {
        "POSITION": document.store(mesh.positions, VERTEX_DATA, bounded=True),
        "NORMAL": document.store(mesh.normals, VERTEX_DATA),
        "JOINTS_0": document.store((joints * (weights > 0)).astype("<u2"), VERTEX_DATA),
        "WEIGHTS_0": document.store(weights / weights.sum(axis=1, keepdims=True), VERTEX_DATA),
    }
    primitives = []
    for slot, material in enumerate(skin.materials):
        paint = {"baseColorFactor": [*material.colour.tolist(), 1], "metallicFactor": 0}
        surface = {"name": material.name, "pbrMetallicRoughness": paint | {"roughnessFactor": 0.6}}
        corners = mesh.triangles[skin.slots == slot].ravel().astype("<u4")
        primitives.append(
            {
                "attributes": attributes,
                "indices": document.store(corners, INDEX_DATA),
                "material": document.add("materials", surface),
            }
        )
    return document.add("meshes", {"name": "Body", "primitives": primitives})


def _new_source(scene: Scene) -> Source:
    """A node for each bone. A skin, even with no mesh, makes importers build bones."""
    armature, bones = scene.armature, range(len(scene.armature.names))
    document = Document(
        {"asset": {"version": "2.0", "generator": "FineMotion Studio"}}, bytearray()
    )
    for bone, turn in enumerate(Rotation.from_matrix(armature.rest_rotations).as_quat()):
        node: dict[str, Any] = {"name": armature.names[bone]}
        node["translation"] = armature.rest_offsets[bone].tolist()
        if turn[:3].any():
            node["rotation"] = turn.tolist()
        if children := armature.children(bone):
            node["children"] = children
        document.add("nodes", node)
    tops = [document.add("nodes", {"name": "Armature", "children": [0]})]
    binds = document.store(np.linalg.inv(armature.rest_matrices()).swapaxes(1, 2))
    skin = {"name": "Armature", "skeleton": 0, "joints": [*bones], "inverseBindMatrices": binds}
    document.add("skins", skin)
    if scene.skin:
        body = {"name": "Body", "mesh": _add_mesh(document, scene.skin), "skin": 0}
        tops.append(document.add("nodes", body))
    document.tree["scene"] = document.add("scenes", {"nodes": tops})
    return Source(document, tuple(bones), np.tile(np.eye(4), (len(bones), 1, 1)))


def _animation(document: Document, source: Source, take: Take) -> dict[str, Any]:
    linear, shifts = source.to_nodes[:, :3, :3], source.to_nodes[:, :3, 3]
    spins = Rotation.from_matrix(linear[list(take.turns)]).as_matrix()
    turns = quaternions(spins @ np.stack(list(take.turns.values()), axis=1))
    tracks = [(b, "translation", keys @ linear[b].T + shifts[b]) for b, keys in take.moves.items()]
    tracks += [(bone, "rotation", turns[:, place]) for place, bone in enumerate(take.turns)]
    times = document.store(np.arange(len(take.clip)) / take.clip.fps, bounded=True)
    markers = [{"name": name, "time": start, "end": end} for name, start, end in take.markers()]
    return {
        "samplers": [{"input": times, "output": document.store(keys)} for *_, keys in tracks],
        "channels": [
            {"sampler": sampler, "target": {"node": source.nodes[bone], "path": path}}
            for sampler, (bone, path, _) in enumerate(tracks)
        ],
        "extras": {"fps": take.clip.fps, "markers": markers},
    }


def _document(scene: Scene) -> Document:
    source = scene.source or _new_source(scene)
    document = source.document.copy()
    old = document.tree.get("animations", [])
    taken = list({str(each.get("name", "")) for each in old})
    names = distinct(taken + [take.name for take in scene.takes])[len(taken) :]
    new = [
        {"name": name, **_animation(document, source, take)}
        for name, take in zip(names, scene.takes, strict=True)
    ]
    document.tree["animations"] = new + old  # importers show the first one
    return document


def write_binary(scene: Scene) -> bytes:
    return _document(scene).as_binary()


def write_text(scene: Scene) -> bytes:
    return _document(scene).as_text()
