import json
import select
import socket

import numpy as np
import pytest

from engine import FineMotionError
from engine.characters import load_character
from engine.formats import gltf_document
from engine.formats.bone_names import NAMINGS
from engine.motion.skeleton import NAMES
from tests.engine.characters.figures import RED, joints_of, walking, write_figure


def named(trunk, limbs, left, right):
    arm, leg = limbs.split()[:4], limbs.split()[4:]
    sided = [side.format(part) for limb in (arm, leg) for side in (left, right) for part in limb]
    return (*trunk.split(), *sided)


STYLES = {
    "mixamo": NAMINGS["mixamo"],
    "unreal": NAMINGS["unreal"],
    "rigify": named(
        "spine spine.001 spine.002 spine.003 spine.004 spine.006",
        "shoulder upper_arm forearm hand thigh shin foot toe",
        "DEF-{}.L",
        "DEF-{}.R",
    ),
    "vroid": named(
        "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_UpperChest J_Bip_C_Neck J_Bip_C_Head",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase",
        "J_Bip_L_{}",
        "J_Bip_R_{}",
    ),
    "daz": named(
        "hip abdomenLower abdomenUpper chestLower neckLower head",
        "Collar ShldrBend ForearmBend Hand ThighBend Shin Foot Toe",
        "l{}",
        "r{}",
    ),
    "nameless": tuple(f"骨{n}" for n in range(len(NAMES))),
}


@pytest.mark.parametrize("names", STYLES.values(), ids=STYLES)
def test_bones_are_mapped(names, tmp_path):
    character = load_character(write_figure(tmp_path / "a.glb", names=names))
    assert (character.mapping, character.problem) == (dict(zip(NAMES, names, strict=True)), "")


@pytest.mark.parametrize("extension", ["VRM", "VRMC_vrm"])
def test_a_vrm_states_its_bones(extension, tmp_path):
    def describe(document):
        nodes = {name[0].lower() + name[1:]: n for n, name in enumerate(NAMINGS["humanoid"], 1)}
        del nodes["upperChest"]
        bones = {name: {"node": node} for name, node in nodes.items()}
        if extension == "VRM":
            bones = [{"bone": name, "node": node} for name, node in nodes.items()]
        document.tree["extensions"] = {extension: {"humanoid": {"humanBones": bones}}}

    character = load_character(write_figure(tmp_path / "a.vrm", describe, turn=(0, 180, 0)))
    assert list(character.mapping) == [name for name in NAMES if name != "Spine2"]
    assert character.skinning(walking(5)).shape == (5, 24, 3, 4)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"LeftHand": ""}, "no bone is mapped to LeftHand"),
        ({"Head": "hat"}, "no bone named 'hat'"),
        ({"Spine": "pelvis"}, "mapped to both Hips and Spine"),
        ({"LeftHand": "hand_r", "RightHand": "hand_l"}, "does not hang from"),
    ],
)
def test_a_bad_mapping_loads_and_can_be_corrected(change, problem, tmp_path):
    character = load_character(write_figure(tmp_path / "a.glb"), change)
    assert problem in character.problem
    assert len(character.mesh.positions)
    with pytest.raises(FineMotionError, match=problem):
        walking().save(tmp_path / "out.fbx", character)
    mended = character.remapped(dict(zip(NAMES, NAMINGS["unreal"], strict=True)))
    assert np.abs(joints_of(mended, walking()) - walking().joint_positions()).max() < 1e-3


def test_uneven_scale_is_a_problem(tmp_path):
    path = write_figure(tmp_path / "a.glb", lambda d: d.tree["nodes"][2].update(scale=[1, 2, 1]))
    assert "'spine_01' is mirrored or unevenly scaled" in load_character(path).problem


def test_colours_come_from_textures(tmp_path):
    colours = load_character(write_figure(tmp_path / "a.gltf")).mesh.colours
    assert RED in set(map(tuple, np.round(colours * 255)))


def test_the_character_is_never_overwritten(tmp_path):
    with pytest.raises(FineMotionError, match="would replace the character"):
        walking().save(tmp_path / "a.glb", load_character(write_figure(tmp_path / "a.glb")))


def test_interleaved_sparse_and_normalised_accessors():
    document = gltf_document.Document({}, bytearray())
    views = [document.add_view(bytes(each)) for each in ([0, 9, 51, 9, 0, 9], [2], [255])]
    document.tree["bufferViews"][0]["byteStride"] = 2
    places = {"bufferView": views[1], "componentType": 5121}
    sparse = {"count": 1, "indices": places, "values": {"bufferView": views[2]}}
    accessor = {"bufferView": 0, "componentType": 5121, "count": 3, "type": "SCALAR"}
    index = document.add("accessors", accessor | {"normalized": True, "sparse": sparse})
    assert document.array(index).tolist() == [[0], [0.2], [1]]


@pytest.mark.parametrize(
    ("uri", "cause"),
    [
        ("my%20data.bin", ""),
        ("lost.bin", r"cannot read lost\.bin"),
        ("../outside.bin", "outside its own folder"),
        ("%2E%2E/outside.bin", "outside its own folder"),
        ("link.bin", "outside its own folder"),
        ("file:my%20data.bin", "outside its own folder"),
    ],
)
def test_a_buffer_is_read_from_the_same_folder_only(uri, cause, tmp_path):
    document, folder = gltf_document.read(write_figure(tmp_path / "a.glb")), tmp_path / "figure"
    folder.mkdir()
    for path in (folder / "my data.bin", tmp_path / "outside.bin"):
        path.write_bytes(document.blob)
    (folder / "link.bin").symlink_to(tmp_path / "outside.bin")
    document.tree["buffers"][0]["uri"] = uri
    (folder / "a.gltf").write_text(json.dumps(document.tree), encoding="utf-8-sig")
    if not cause:
        assert not load_character(folder / "a.gltf").problem
        return
    with pytest.raises(FineMotionError, match=cause):
        load_character(folder / "a.gltf")


@pytest.mark.parametrize("kind", ["buffers", "images"])
@pytest.mark.parametrize("start", ["http://", "//", "%5C%5C"])
def test_no_url_is_fetched(kind, start, tmp_path):
    tree = json.loads(write_figure(tmp_path / "a.gltf").read_text())
    with socket.create_server(("127.0.0.1", 0)) as server:
        tree[kind][0]["uri"] = f"{start}127.0.0.1:{server.getsockname()[1]}/a.bin"
        (tmp_path / "a.gltf").write_text(json.dumps(tree))
        with pytest.raises(FineMotionError, match="outside its own folder"):
            load_character(tmp_path / "a.gltf")
        assert not select.select([server], [], [], 0)[0]


def far_vertices(document):
    attributes = document.tree["meshes"][0]["primitives"][0]["attributes"]
    attributes["POSITION"] = document.store(document.array(attributes["POSITION"]) * 1e30)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.tree.pop("skins"), "has no skin"),
        (lambda d: d.tree.update(extensionsUsed=["KHR_draco_mesh_compression"]), "compression"),
        (lambda d: d.tree["nodes"][6].update(children=[1]), "do not form a tree"),
        (lambda d: d.tree["accessors"][1].update(count=10**9), "limit"),
        (lambda d: d.tree["accessors"][1].update(count=10**5), "damaged"),
        (lambda d: d.tree.update(animations=["Idle"]), "animations are damaged"),
        (lambda d: d.tree["nodes"][2].update(translation=[1e38, 0, 0]), "impossibly far"),
        (lambda d: d.tree["nodes"][2].update(scale=[np.inf] * 3), "damaged"),
        (far_vertices, "vertices is impossibly far"),
        (lambda d: d.tree.pop("meshes"), "lacks 'meshes'"),
        (lambda d: d.tree["images"][0].update(bufferView=0), "textures is damaged"),
    ],
)
def test_bad_files_name_the_cause(change, cause, tmp_path):
    with pytest.raises(FineMotionError, match=cause):
        load_character(write_figure(tmp_path / "a.glb", change))


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
@pytest.mark.parametrize("length", [0, 9, 5000, -100])
def test_a_file_that_is_cut_off(name, length, tmp_path):
    path = write_figure(tmp_path / name)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(FineMotionError, match="cut off"):
        load_character(path)
