"""What Blender, ufbx and the glTF validator make of our files."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from engine import Step
from engine.characters import load_character
from engine.export import ExportOptions, export
from engine.export.options import PRESETS
from engine.formats.bone_names import NAMINGS
from engine.motion import rotations
from engine.motion.clip import Clip, Span
from engine.motion.mannequin import REST_JOINTS, mannequin, skinning
from engine.motion.retarget import Z_UP_TO_Y_UP
from tests.engine.characters.figures import joints_of, write_figure
from tests.engine.export import readers
from tests.motions import gesturing


def tumbling(degrees):
    """Every limb swings, and the hips wobble as they turn."""
    clip = gesturing(61)
    wobble = np.sin(np.linspace(0, 9, 61))[:, None] * (4, 0, 3)
    turns = Rotation.from_rotvec([np.linspace((0, 0, 0), degrees, 61), wobble], degrees=True)
    clip.local_rotations[:, 0] = (turns[0] * turns[1]).as_matrix()
    steps = Span(Step("wind up", "a"), 0, 0.5), Span(Step("spin", "b"), 0.5, 2)
    return replace(clip, spans=steps)


SPIN, CARTWHEEL = tumbling((0, 720, 0)), tumbling((0, 0, 360))


@dataclass
class Case:
    clip: Clip
    options: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)  # for Blender's BVH importer
    on_character: bool = False

    @property
    def fps(self):
        return self.options.get("fps", 30)


CASES = {
    name + suffix: Case(clip, options, {"scale": 0.01})
    for suffix in (".bvh", ".fbx", ".glb")
    for name, clip, options in (
        ("spin", SPIN, {}),
        ("cartwheel", CARTWHEEL, {}),
        ("ntsc", SPIN, {"fps": 29.97}),
        ("film", CARTWHEEL, {"fps": 23.976}),
        ("rooted", SPIN, {"root_motion": "root_bone", "mesh": True}),
    )
}
CASES |= {
    name + each.suffix: Case(SPIN, {"preset": name}, {"scale": 0.01})
    for name, each in PRESETS.items()
}
CASES |= {
    "inches.bvh": Case(SPIN, {"units": "in", "up": "z"}, {"scale": 0.0254, "up": "Z"}),
    "inches.fbx": Case(SPIN, {"units": "in", "up": "z", "mesh": True}),
    "odd.fbx": Case(SPIN, {"fps": 12.5, "preset": "blender"}),
    "text.gltf": Case(SPIN, {"mesh": True}),
    "character.bvh": Case(SPIN, {}, {"scale": 0.01}, on_character=True),
    "character.fbx": Case(CARTWHEEL, {"root_motion": "root_bone"}, on_character=True),
    "character.glb": Case(SPIN, {"root_motion": "root_bone"}, on_character=True),
}
FBX = [name for name in CASES if name.endswith(".fbx") and name != "odd.fbx"]


@pytest.fixture(scope="module")
def character(tmp_path_factory):
    return load_character(write_figure(tmp_path_factory.mktemp("figure") / "figure.glb"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, character):
    folder = tmp_path_factory.mktemp("exports")
    for name, case in CASES.items():
        case.clip.save(folder / name, character if case.on_character else None, **case.options)
    for name in ("several.fbx", "several.glb"):
        export({"spin": SPIN, "tumble": CARTWHEEL}, folder / name, ExportOptions())
    return folder


@pytest.fixture(scope="module")
def in_blender(folder):
    cases = CASES | dict.fromkeys(("several.fbx", "several.glb"), Case(SPIN))
    return readers.blender(
        [{"path": str(folder / name), "fps": c.fps, **c.settings} for name, c in cases.items()]
    )


@pytest.fixture(scope="module")
def in_ufbx(folder):
    return readers.ufbx([folder / name for name in (*FBX, "several.fbx")])


def check_motion(found, name, character, turn=None):
    """Gives the places of our joints among the bones that were found."""
    case = CASES[name]
    clip = case.clip.resampled(case.fps)
    names = NAMINGS[PRESETS[case.options.get("preset", "standard")].naming]
    wanted = clip.joint_positions()
    if case.on_character:
        names, wanted = character.mapping.values(), joints_of(character, clip)
    joints = [found["names"].index(name) for name in names]
    halves = np.array(found["halves"])[:, joints] @ (np.eye(3) if turn is None else turn.T)
    assert found["fps"] == pytest.approx(case.fps, rel=1e-5)
    assert len(halves[::2]) == len(clip)
    error = np.linalg.norm(halves[::2] - wanted, axis=-1).max()
    print(f"{name}: {1000 * error:.4f} mm")
    assert error < 1e-3
    if not case.on_character and case.fps >= 20:
        local = rotations.blend(clip.local_rotations[:-1], clip.local_rotations[1:], 0.5)
        between = Clip((clip.root[1:] + clip.root[:-1]) / 2, local, case.fps).joint_positions()
        stray = np.linalg.norm(halves[1::2] - between, axis=-1).max()
        print(f"{name}: {1000 * stray:.1f} mm between frames")
        assert stray < 0.025
    return joints


@pytest.mark.parametrize("name", CASES)
def test_blender_finds_every_joint(name, in_blender, character):
    found = in_blender[name]
    rest, wanted = np.array(found["rest"])[check_motion(found, name, character)], REST_JOINTS
    if CASES[name].on_character:
        wanted = character.scene.armature.rest_positions()[list(character.match.values())]
    elif name.endswith(".bvh"):
        wanted = wanted - wanted[0]
    assert np.abs(rest - wanted).max() < 1e-3


@pytest.mark.parametrize("name", FBX)
def test_ufbx_agrees(name, in_ufbx, character):
    z_up = name in ("unreal.fbx", "inches.fbx")
    check_motion(in_ufbx[name], name, character, Z_UP_TO_Y_UP if z_up else None)
    assert not in_ufbx[name]["warnings"]


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, c in CASES.items()
        if (c.on_character or "mesh" in c.options) and ".bvh" not in name
    ],
)
def test_blender_deforms_the_skin_as_we_do(name, in_blender, character):
    clip, found = CASES[name].clip, in_blender[name]
    wanted = mannequin().posed(skinning(clip.root[-1], clip.local_rotations[-1]))[0]
    if CASES[name].on_character:
        wanted = character.mesh.posed(character.skinning(clip)[-1])[0]
        assert found["images"] == [[2, 2]]
    assert KDTree(found["skin"]).query(wanted)[0].max() < 1e-3
    assert found["materials"] == 4


def test_several_takes_keep_their_names(in_blender, in_ufbx):
    assert in_ufbx["several.fbx"]["takes"] == ["spin", "tumble"]
    for name in ("several.fbx", "several.glb"):
        first, second = in_blender[name]["takes"]
        assert "spin" in first
        assert "tumble" in second
    assert len(in_blender["character.glb"]["takes"]) == 2


def test_an_fbx_stack_says_when_each_step_starts(in_ufbx):
    steps = in_ufbx["spin.fbx"]["properties"]
    assert (steps["Step 1: wind up"], steps["Step 2: spin"]) == (0, 46_186_158_000 / 2)


def test_the_gltf_validator_has_no_complaint(folder):
    files = [*folder.glob("*.glb"), *folder.glob("*.gltf")]
    assert readers.gltf_complaints(files) == [[]] * 9
