import json
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import FineMotionError, Step
from engine.characters import load_character
from engine.export import ExportOptions, export
from engine.export.looping import seamless
from engine.formats import FORMATS, gltf_document, load
from engine.motion import editing
from engine.motion.clip import Span
from engine.motion.mannequin import REST_JOINTS
from engine.motion.skeleton import NAMES
from tests.engine.characters.figures import walking
from tests.motions import apart, exercising, gesturing

STEPS = [("wave left", 0, 0.5), ("", 0.5, 1.5), ("bow", 1.5, 2)]
CLIP = replace(gesturing(), spans=tuple(Span(Step(name, "x"), *times) for name, *times in STEPS))


@pytest.fixture
def saved(tmp_path):
    def arrays(clip=CLIP, **options):
        clip.save(tmp_path / "a.npz", **options)
        return dict(np.load(tmp_path / "a.npz"))

    return arrays


def test_an_archive_holds_the_clip(saved):
    found = saved()
    assert tuple(found["names"]) == NAMES
    assert_allclose(found["joints"], CLIP.joint_positions(), atol=1e-6)
    assert_allclose(found["rotations"], CLIP.local_rotations, atol=1e-6)
    assert found["step_names"].tolist() == ["wave left", "step 2", "bow"]


def test_units_and_up_axis(saved):
    x, y, z = np.moveaxis(CLIP.joint_positions(), -1, 0)
    assert_allclose(saved(units="mm", up="z")["joints"], np.dstack([x, -z, y]) * 1000, atol=1e-3)


def test_a_range_of_steps_after_a_t_pose(saved):
    found = saved(steps=(1, 2), t_pose=True)
    assert_allclose(found["joints"], [REST_JOINTS, *CLIP.joint_positions()[15:]], atol=1e-6)
    assert_allclose(found["step_seconds"], np.array([(0, 1), (1, 1.5)]) + 1 / 30)


def test_mirror_renames_the_steps(saved):
    found = saved(mirror=True)
    assert_allclose(found["joints"], CLIP.mirrored().joint_positions(), atol=1e-6)
    assert found["step_names"][0] == "wave right"


def test_in_place(saved):
    found = saved(root_motion="in_place", preset="unreal", up="y", units="m")
    assert found["names"][:2].tolist() == ["root", "pelvis"]
    assert_allclose(found["joints"][:, 1:], CLIP.in_place().joint_positions(), atol=1e-6)


def test_a_root_bone_takes_the_travel_and_the_turn(saved):
    found = saved(root_motion="root_bone")
    assert_allclose(found["joints"][:, 1:], CLIP.joint_positions(), atol=1e-6)
    assert_allclose(found["joints"][:, 0], CLIP.root * (1, 0, 1), atol=1e-6)
    assert_allclose(found["rotations"][30, 0], CLIP.local_rotations[30, 0], atol=0.01)


def test_markers_in_gltf(tmp_path):
    CLIP.save(tmp_path / "a.gltf")
    (animation,) = gltf_document.read(tmp_path / "a.gltf").tree["animations"]
    assert animation["extras"]["markers"][2] == {"name": "bow", "time": 1.5, "end": 2}


def roughness(clip):
    """The worst joint's jerk through one lap. The last two span the seam."""
    joints = clip.joint_positions()
    again = joints[1:3] + (clip.root[-1] - clip.root[0])
    return np.linalg.norm(np.diff([*joints, *again], 3, axis=0), axis=-1).max(axis=1)


@pytest.mark.parametrize("clip", [gesturing(), walking(80), editing.cut(exercising(), 70, 245)])
def test_a_seam_is_no_rougher_than_the_rest(clip):
    loop = seamless(clip)
    assert_allclose(loop.local_rotations[-1], loop.local_rotations[0], atol=1e-9)
    assert loop.root[-1, 1] == pytest.approx(loop.root[0, 1])
    assert roughness(loop)[-2:].max() <= roughness(loop)[:-2].max()
    assert roughness(loop)[-2:].max() < roughness(clip)[-2:].max() / 100


def test_a_loop_travels_on_but_an_idle_returns():
    walk, idle = walking(80), editing.cut(exercising(), 70, 245)
    assert np.ptp(seamless(walk).root[:, 2]) == pytest.approx(np.ptp(walk.root[:, 2]), rel=0.1)
    assert_allclose(*seamless(idle).root[[0, -1]], atol=1e-9)
    assert seamless(idle).joint_positions()[..., 1].min() > 0


def test_a_loop_closes_at_any_rate_and_on_a_root_bone(saved):
    turns = saved(walking(80), loop=True, fps=23.976, root_motion="root_bone")["rotations"]
    assert_allclose(turns[-1], turns[0], atol=1e-5)


def test_options_survive_json():
    options = ExportOptions("unreal", 24, steps=(0, 2), loop=True)
    assert ExportOptions.of(json.loads(json.dumps(asdict(options)))) == options
    known = {*asdict(options), "character", "several"}
    assert set().union(*(each.takes for each in FORMATS.values())) == known


def test_options_that_a_format_has_no_use_for_change_nothing(tmp_path):
    CLIP.save(tmp_path / "a.glb")
    CLIP.save(tmp_path / "b.glb", units="cm", up="z")
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()


def test_the_options_import_no_scipy():
    check = "import sys, engine.export.options; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(
    ("clips", "options", "cause"),
    [
        (CLIP, {"preset": "unrael"}, "did you mean 'unreal'"),
        (CLIP, {"units": "yards"}, "unknown units"),
        (CLIP, {"fps": float("nan")}, "fps must be from"),
        (CLIP, {"fps": "30"}, "fps must be a number"),
        (CLIP, {"lop": True}, "unknown export option"),
        (CLIP, {"steps": (2, 1)}, "must run forwards"),
        (CLIP, {"steps": (1, 3)}, "the take has 3"),
        (editing.cut(CLIP, 0, 1), {"loop": True}, "at least 4 frames"),
        (replace(CLIP, root=CLIP.root * np.nan), {}, "not a finite number"),
        ({"a": CLIP, "b": CLIP}, {}, "cannot hold several takes"),
        ({}, {}, "no take"),
        ([CLIP, CLIP], {}, "several by name"),
        ({1: CLIP}, {}, "several by name"),
    ],
)
def test_a_failed_export_leaves_the_old_file_and_no_other(clips, options, cause, tmp_path):
    CLIP.save(tmp_path / "a.bvh")
    with pytest.raises(FineMotionError, match=cause):
        export(clips, tmp_path / "a.bvh", ExportOptions.of(options))
    assert [path.name for path in tmp_path.iterdir()] == ["a.bvh"]
    assert apart(load(tmp_path / "a.bvh"), CLIP) < 1e-4


def test_a_full_disk_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.fbx").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(FineMotionError, match="No space left"):
        CLIP.save(tmp_path / "a.fbx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_capture_faster_than_any_export_comes_down_to_the_limit(saved, tmp_path):
    fast = replace(gesturing(), fps=480)
    assert (saved(fast)["fps"], len(saved(fast)["joints"])) == (240, 31)
    fast.save(tmp_path / "a.png", fps=30)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def skeleton(tmp_path):
    """A BVH character with no root bone, whose hips rest at the origin."""
    gesturing(2).save(tmp_path / "rig.bvh")
    return tmp_path / "rig.bvh"


def test_a_character_may_be_given_by_its_path(skeleton, tmp_path):
    CLIP.save(tmp_path / "a.fbx", character=str(skeleton))
    CLIP.save(tmp_path / "b.fbx", character=load_character(skeleton))
    assert (tmp_path / "a.fbx").read_bytes() == (tmp_path / "b.fbx").read_bytes()


@pytest.mark.parametrize("built", [{}, {"preset": "unreal"}])
def test_a_bvh_character_rests_on_the_floor_in_other_formats(built, tmp_path):
    gesturing(2).save(tmp_path / "rig.bvh", **built)
    CLIP.save(tmp_path / "a.glb", load_character(tmp_path / "rig.bvh"), mesh=True)
    written = load_character(tmp_path / "a.glb")
    bones = [written.match[name] for name in NAMES]
    assert_allclose(written.scene.armature.rest_positions()[bones], REST_JOINTS, atol=1e-4)
    assert written.mesh.positions[:, 1].min() == pytest.approx(0, abs=0.03)


def test_a_video_needs_no_root_bone(skeleton, tmp_path):
    gesturing(2).save(tmp_path / "a.gif", load_character(skeleton), root_motion="root_bone")
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF")


def test_the_character_is_known_under_another_name(skeleton, tmp_path):
    """A hard link stands in for a disk that ignores case."""
    (tmp_path / "other.bvh").hardlink_to(skeleton)
    with pytest.raises(FineMotionError, match="would replace the character"):
        CLIP.save(tmp_path / "other.bvh", load_character(skeleton))


@pytest.mark.parametrize("suffix", [".png", ".gif"])
def test_captions_draw_accented_letters_as_letters(suffix, tmp_path):
    def drawn(name):
        replace(gesturing(2), spans=(Span(Step(name, "x"), 0, 1),)).save(tmp_path / f"a{suffix}")
        return (tmp_path / f"a{suffix}").read_bytes()

    assert drawn("plié") == drawn("plie") != drawn("pli")
