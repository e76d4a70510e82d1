"""A skinned mesh in an FBX scene, with its normals, materials and base colour textures."""

import numpy as np

from engine.formats.fbx_binary import Node, fields
from engine.formats.fbx_objects import SCENE_ROOT, Objects, properties, stored
from engine.formats.scene import Armature, Material, Skin

_UV_SET = "UVMap"


def _layer(kind: str, name: str, mapping: str, reference: str, **arrays: np.ndarray) -> Node:
    header = fields(
        Version=101, Name=name, MappingInformationType=mapping, ReferenceInformationType=reference
    )
    return Node(f"LayerElement{kind}", [0], header + fields(**arrays))


def _geometry(skin: Skin) -> list[Node]:
    mesh = skin.mesh
    corners = mesh.triangles.astype(np.int32)
    closed = corners ^ np.array([0, 0, -1], np.int32)  # marks each polygon's last corner
    layers = [
        _layer("Normal", "", "ByVertice", "Direct", Normals=mesh.normals.astype(float)),
        _layer("Material", "", "ByPolygon", "IndexToDirect", Materials=skin.slots.astype(np.int32)),
    ]
    if skin.uvs is not None:
        uvs = skin.uvs * (1.0, -1.0) + (0.0, 1.0)
        layers.append(
            _layer("UV", _UV_SET, "ByPolygonVertex", "IndexToDirect", UV=uvs, UVIndex=corners)
        )
    listed = [
        Node("LayerElement", children=fields(Type=each.name, TypedIndex=0)) for each in layers
    ]
    shape = fields(
        GeometryVersion=124, Vertices=mesh.positions.astype(float), PolygonVertexIndex=closed
    )
    return [*shape, *layers, Node("Layer", [0], fields(Version=100) + listed)]


def _add_material(objects: Objects, material: Material, slot: int) -> np.int64:
    colour = properties(("DiffuseColor", "Color", "", "A", *map(float, material.colour)))
    body = [*fields(Version=102, ShadingModel="lambert", MultiLayer=0), colour]
    uid = objects.add("Material", material.name, "", body)
    if material.image:
        file = f"colour{slot}" + (".png" if material.image[1:4] == b"PNG" else ".jpg")
        embedded = fields(Type="Clip", Filename=file, RelativeFilename=file, Content=material.image)
        settings = fields(
            Type="TextureVideoClip", Version=202, FileName=file, RelativeFilename=file
        )
        uv_set = properties(("UVSet", "KString", "", "", _UV_SET))
        texture = objects.add("Texture", file, "", [*settings, uv_set])
        objects.connect(objects.add("Video", file, "Clip", embedded), texture)
        objects.connect(texture, uid, "DiffuseColor")
    return uid


def add_skin(objects: Objects, skin: Skin, armature: Armature, bones: list[np.int64]) -> np.int64:
    """Gives the id of the mesh's model."""
    model = objects.add_model("Body", "Mesh", SCENE_ROOT)
    geometry = objects.add("Geometry", "Body", "Mesh", _geometry(skin))
    objects.connect(geometry, model)
    for slot, material in enumerate(skin.materials):
        objects.connect(_add_material(objects, material, slot), model)

    deformer = objects.add("Deformer", "Skin", "Skin", fields(Version=101, Link_DeformAcuracy=50.0))
    objects.connect(deformer, geometry)
    for bone, matrix in enumerate(armature.rest_matrices()):
        weights = (skin.mesh.weights * (skin.mesh.joints == bone)).sum(axis=1, dtype=float)
        moved = np.flatnonzero(weights).astype(np.int32)
        body = [*fields(Version=100), Node("UserData", ["", ""])]
        if len(moved):
            body += fields(Indexes=moved, Weights=weights[moved])
        body += fields(Transform=stored(np.linalg.inv(matrix)), TransformLink=stored(matrix))
        cluster = objects.add("Deformer", armature.names[bone], "Cluster", body)
        objects.connect(cluster, deformer)
        objects.connect(bones[bone], cluster)
    return model
