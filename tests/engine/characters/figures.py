"""Characters made in code, with the awkward habits of real ones."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from engine.formats import gltf, gltf_document
from engine.formats.bone_names import NAMINGS
from engine.formats.scene import Armature, Scene, Skin, Take
from engine.motion import kinematics
from engine.motion.mannequin import mannequin, skinning
from engine.motion.skeleton import JOINT, NAMES, PARENTS, TOE_HEIGHT
from tests.motions import posed

A_POSE = posed(
    1,
    LeftArm=(0, 0, -45),
    RightArm=(0, 0, 45),
    LeftForeArm=(0, -30, 0),
    RightForeArm=(0, 30, 0),
)
RED = (200, 30, 30)


def figure(names=NAMINGS["unreal"], stretch=(1.0, 1.0, 1.0)):
    """The mannequin in an A-pose, with a root, a left forearm twist bone and random rolls."""
    mesh, joints = mannequin(), A_POSE.joint_positions()[0]
    positions, normals = mesh.posed(skinning(A_POSE.root[0], A_POSE.local_rotations[0]))
    twist = joints[[JOINT["LeftForeArm"], JOINT["LeftHand"]]].mean(axis=0)
    places = np.vstack([np.zeros(3), joints, twist]) * stretch
    parents = (-1, *(parent + 1 for parent in PARENTS), JOINT["LeftForeArm"] + 1)
    world = Rotation.random(len(places), rng=4).as_matrix()
    offsets = np.einsum("bji,bj->bi", world[list(parents)], places - places[list(parents)])
    offsets[0] = 0
    local = kinematics.to_local(world, parents)
    armature = Armature(("root", *names, "arm_twist_l"), parents, offsets, local)
    mesh = replace(mesh, positions=positions * stretch, normals=normals, joints=mesh.joints + 1)
    idle = Take("Idle", posed(2), {}, {3: np.stack([local[3]] * 2)})
    return Scene(armature, (idle,), Skin.of(mesh))


def write_figure(path, change=lambda document: None, turn=(0, 0, 0), **build):
    """As Mixamo's come: in centimetres, under a node that scales and tips them. It has a texture.

    `turn` is where it faces, as a rotation vector in degrees. `change` may edit the document.
    """
    tip = Rotation.from_rotvec((90, 0, 0), degrees=True)
    path.write_bytes(gltf.write_binary(figure(**build).in_space(tip.inv().as_matrix(), 0.01)))
    document = gltf_document.read(path)
    tree, picture = document.tree, io.BytesIO()
    top = next(node for node in tree["nodes"] if node["name"] == "Armature")
    top["scale"] = [0.01] * 3
    top["rotation"] = (Rotation.from_rotvec(turn, degrees=True) * tip).as_quat().tolist()

    Image.new("RGB", (2, 2), RED).save(picture, "PNG")
    view = document.add_view(picture.getvalue())
    image = document.add("images", {"bufferView": view, "mimeType": "image/png"})
    paint = {"baseColorTexture": {"index": document.add("textures", {"source": image})}}
    tree["materials"][0]["pbrMetallicRoughness"] = paint
    uvs = document.store(np.zeros((len(mannequin().positions), 2)), gltf_document.VERTEX_DATA)
    tree["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = uvs
    change(document)
    path.write_bytes(document.as_text() if path.suffix == ".gltf" else document.as_binary())
    return path


def walking(frames=91):
    """Strides in which the lower toe is always still and on the floor."""
    phase = 2 * np.pi * np.arange(frames)[:, None] / 36
    turns = {"LeftArm": (0, 0, -75), "RightArm": (0, 0, 75), "Hips": np.sin(phase) * (0, 5, 2)}
    for side, at in (("Left", phase), ("Right", phase + np.pi)):
        thigh, knee = -8 - 20 * np.sin(at), 12 + 40 * np.cos(at).clip(0) ** 2
        turns |= {side + "UpLeg": thigh * (1, 0, 0), side + "Leg": knee * (1, 0, 0)}
        turns[side + "Foot"] = (10 * (1 - np.sin(at)) - thigh - knee) * (1, 0, 0)
    clip = posed(frames, **turns)
    toes = clip.joint_positions()[:, [JOINT["LeftToeBase"], JOINT["RightToeBase"]]]
    lower = toes[..., 1].argmin(axis=1)
    strides = np.diff(toes, axis=0)[np.arange(frames - 1), lower[1:]]
    root = clip.root - np.vstack([np.zeros(3), strides]).cumsum(axis=0) * (1, 0, 1)
    root[:, 1] -= toes[..., 1].min(axis=1) - TOE_HEIGHT
    return replace(clip, root=root)


def joints_of(character, clip):
    """[frames, 22, 3], for a character that has all of our joints."""
    bones = [character.match[name] for name in NAMES]
    return character.scene.armature.posed(character.take(clip))[0][:, bones]
