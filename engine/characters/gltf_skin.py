"""All the meshes that a glTF character's bones move, as one mesh in the pose of its nodes."""

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from engine.errors import FineMotionError
from engine.formats.gltf_document import Document
from engine.formats.scene import Material, Skin, to_linear, to_srgb
from engine.motion.mesh import Mesh, vertex_normals
from engine.motion.rotations import unit

MOST_TRIANGLES = 2_000_000
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_SAMPLED_PIXELS = 512  # textures are read this small for the colours of vertices


def _surface(document: Document, index: int) -> tuple[Material, dict[str, Any]]:
    """A material's base colour, and how its texture is placed."""
    tree = document.tree
    material = tree["materials"][index] if index >= 0 else {}
    paint = material.get("pbrMetallicRoughness", {})
    placing = paint.get("baseColorTexture", {})
    texture = tree["textures"][placing["index"]] if placing else {}
    image = b""
    if "source" in texture:
        image = bytes(document.view(tree["images"][texture["source"]]["bufferView"]))
    colour = np.array(paint.get("baseColorFactor", (1, 1, 1)), float)[[0, 1, 2]]
    name = str(material.get("name") or f"Material{index + 1}").encode(errors="replace").decode()
    transform = placing.get("extensions", {}).get("KHR_texture_transform", {})
    return Material(name, colour, image), placing | transform


def _pixels(content: bytes) -> np.ndarray:
    """[rows, columns, 3], linear."""
    try:
        image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP"))
        image.thumbnail((_SAMPLED_PIXELS, _SAMPLED_PIXELS), Image.Resampling.NEAREST)
        return to_linear(np.asarray(image.convert("RGB")) / 255)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise FineMotionError("one of its textures is damaged or too large") from error


def _uvs(document: Document, attributes: dict[str, int], placing: dict[str, Any]) -> np.ndarray:
    name = f"TEXCOORD_{placing.get('texCoord', 0)}"
    if name not in attributes:
        return np.zeros((document.tree["accessors"][attributes["POSITION"]]["count"], 2))
    cos, sin = np.cos(placing.get("rotation", 0)), np.sin(placing.get("rotation", 0))
    scaled = document.array(attributes[name]) * np.array(placing.get("scale", 1))
    return scaled @ [[cos, -sin], [sin, cos]] + placing.get("offset", 0)


def _triangles(document: Document, primitive: dict[str, Any], vertices: int) -> np.ndarray:
    corners = np.arange(vertices)
    if "indices" in primitive:
        corners = corners[document.array(primitive["indices"])[:, 0]]
    mode, place = primitive.get("mode", _TRIANGLES), np.arange(len(corners) - 2)
    if mode == _STRIP:
        return corners[np.c_[place, place + 1 + place % 2, place + 2 - place % 2]]
    return (
        corners[np.c_[0 * place, place + 1, place + 2]] if mode == _FAN else corners.reshape(-1, 3)
    )


def _influences(document: Document, attributes: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    sets = range(sum(name.startswith("JOINTS_") for name in attributes))
    joints, weights = (
        np.hstack([document.array(attributes[f"{kind}_{n}"]) for n in sets])
        for kind in ("JOINTS", "WEIGHTS")
    )
    weights = weights.astype(np.float32)
    weights[weights.sum(axis=1) <= 0, 0] = 1
    return joints.astype(int) * (weights > 0), weights / weights.sum(axis=1, keepdims=True)


def _placed(
    document: Document,
    node: int,
    primitive: dict[str, Any],
    world: np.ndarray,
    owners: dict[int, int],
) -> Mesh:
    """One primitive in world space, with linear colours and before its material."""
    attributes, entry = primitive["attributes"], document.tree["nodes"][node]
    positions = document.array(attributes["POSITION"]).astype(np.float32)
    if "skin" in entry and "JOINTS_0" in attributes:
        skin = document.tree["skins"][entry["skin"]]
        movers, transforms = skin["joints"], world[skin["joints"]]
        if "inverseBindMatrices" in skin:
            binds = document.array(skin["inverseBindMatrices"])[: len(movers)]
            transforms = transforms @ binds.reshape(-1, 4, 4).swapaxes(1, 2)
        joints, weights = _influences(document, attributes)
    else:
        movers, transforms = [node], world[[node]]
        joints, weights = np.zeros((len(positions), 1), int), np.ones((len(positions), 1), "f4")
    triangles, colours = _triangles(document, primitive, len(positions)), np.ones_like(positions)
    if "COLOR_0" in attributes:
        colours *= document.array(attributes["COLOR_0"])[:, :3]
    if "NORMAL" in attributes:
        normals = document.array(attributes["NORMAL"])
    else:
        normals = vertex_normals(positions, triangles)
    mesh = Mesh(positions, normals, colours, triangles, joints, weights)
    positions, normals = mesh.posed(transforms[:, :3])
    bones = np.array([max(owners[mover], 0) for mover in movers])
    return replace(mesh, positions=positions, normals=unit(normals), joints=bones[joints])


def _primitives(
    tree: dict[str, Any], owners: dict[int, int]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Those that are skinned or hang from a bone, with their nodes."""
    triangles = 0
    for node, entry in enumerate(tree["nodes"]):
        if "mesh" in entry and ("skin" in entry or owners[node] >= 0):
            for primitive in tree["meshes"][entry["mesh"]]["primitives"]:
                if primitive.get("mode", _TRIANGLES) >= _TRIANGLES:
                    index = primitive.get("indices", primitive["attributes"]["POSITION"])
                    triangles += tree["accessors"][index]["count"] // 3
                    if triangles > MOST_TRIANGLES:
                        raise FineMotionError(
                            f"it has more than the limit of {MOST_TRIANGLES:,} triangles"
                        )
                    yield node, primitive


def read_skin(document: Document, world: np.ndarray, owners: dict[int, int]) -> Skin | None:
    """`world` has each node's transform, and `owners` the bone that carries it or -1."""
    meshes: list[Mesh] = []
    uvs, slots, materials, pixels_of = [], [], {}, cache(_pixels)
    for node, primitive in list(_primitives(document.tree, owners)):
        mesh, index = (
            _placed(document, node, primitive, world, owners),
            primitive.get("material", -1),
        )
        materials[index], placing = _surface(document, index)
        # Primitives may share one long list of vertices.
        used, triangles = np.unique(mesh.triangles, return_inverse=True)
        places = _uvs(document, primitive["attributes"], placing)[used]
        colours = mesh.colours[used] * materials[index].colour
        if materials[index].image:
            pixels = pixels_of(materials[index].image)
            columns, rows = np.floor(places * pixels.shape[1::-1]).astype(int).T
            colours *= pixels[rows % pixels.shape[0], columns % pixels.shape[1]]
        triangles = triangles.reshape(-1, 3) + sum(len(each.positions) for each in meshes)
        parts = mesh.positions[used], mesh.normals[used], to_srgb(colours)
        meshes.append(Mesh(*parts, triangles, mesh.joints[used], mesh.weights[used]))
        uvs.append(places)
        slots.append(np.full(len(triangles), list(materials).index(index)))
    if not meshes:
        return None
    widest = max(mesh.joints.shape[1] for mesh in meshes)

    def gathered(name: str, kind: type, width: int = 3) -> np.ndarray:
        parts = [getattr(mesh, name) for mesh in meshes]
        return np.vstack([np.pad(p, ((0, 0), (0, width - p.shape[1]))) for p in parts]).astype(kind)

    whole = Mesh(
        positions=gathered("positions", np.float32),
        normals=gathered("normals", np.float32),
        colours=gathered("colours", np.float32),
        triangles=gathered("triangles", int),
        joints=gathered("joints", int, widest),
        weights=gathered("weights", np.float32, widest),
    )
    return Skin(whole, tuple(materials.values()), np.concatenate(slots), np.vstack(uvs))
