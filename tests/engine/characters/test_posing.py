import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from engine.characters import load_character
from engine.export.looping import seamless
from engine.formats import bvh, gltf_document, load
from engine.motion.mannequin import REST_JOINTS, mannequin, skinning
from engine.motion.retarget import LONG_BONES
from engine.motion.rotations import unit
from engine.motion.skeleton import JOINT
from tests.engine.characters.figures import joints_of, walking, write_figure
from tests.motions import apart, gesturing, posed

TOES = [JOINT["LeftToeBase"], JOINT["RightToeBase"]]


@pytest.fixture
def build(tmp_path):
    return lambda **options: load_character(write_figure(tmp_path / "figure.glb", **options))


@pytest.mark.parametrize("turn", [(0, 0, 0), (0, 180, 0), (90, 0, 0)])
def test_our_own_body_moves_as_ours_whatever_its_pose_rolls_and_axes(turn, build):
    character, clip = build(turn=turn), walking()
    assert np.abs(joints_of(character, clip) - clip.joint_positions()).max() < 1e-3
    ours = mannequin().posed(skinning(clip.root[40], clip.local_rotations[40]))[0]
    theirs = character.mesh.posed(character.skinning(clip)[40])[0]
    assert_allclose(np.sort(theirs, axis=0), np.sort(ours, axis=0), atol=1e-3)


def slide(joints, planted):
    speeds = np.linalg.norm(np.diff(joints[:, TOES][..., [0, 2]], axis=0), axis=-1) * 30
    return np.where(planted, speeds, np.inf).min(axis=1).mean()


@pytest.mark.parametrize(("stretch", "degrees"), [((1.1, 1.05, 1.2), 5), ((1.2, 0.6, 1), 15)])
def test_other_proportions_keep_their_limbs_and_feet(stretch, degrees, build):
    clip = walking()
    ours, theirs = clip.joint_positions(), joints_of(build(stretch=stretch), clip)
    starts, ends = (
        [JOINT[name] for name in each] for each in zip(*LONG_BONES.items(), strict=True)
    )
    first, second = (unit(joints[:, ends] - joints[:, starts]) for joints in (ours, theirs))
    assert (first * second).sum(axis=-1).min() > np.cos(np.radians(degrees))
    planted = ours[1:, TOES, 1] < 0.05
    assert slide(theirs, planted) < slide(ours, planted) + 0.01
    assert_allclose(theirs[:, TOES, 1].min(axis=1), 0.02 * stretch[1], atol=0.006)


def test_a_twist_bone_takes_its_share_of_the_wrist(build):
    character = build()
    straight, turned = (character.take(posed(1, LeftHand=(roll, 0, 0))) for roll in (0, 80))
    bone = character.bone_names.index("arm_twist_l")
    change = Rotation.from_matrix(turned.turns[bone][0] @ straight.turns[bone][0].T)
    assert np.degrees(change.magnitude()) == pytest.approx(40, abs=0.01)


def test_a_loop_stays_closed(build):
    take = build(stretch=(1.2, 0.8, 1.2)).take(seamless(walking(80)))
    for keys in take.turns.values():
        assert_allclose(keys[-1], keys[0], atol=1e-6)


def test_a_t_pose_on_frame_0(build, tmp_path):
    walking().save(tmp_path / "a.bvh", build(), t_pose=True)
    assert_allclose(load(tmp_path / "a.bvh").joint_positions()[0], REST_JOINTS, atol=1e-3)


def test_a_glb_keeps_all_that_it_had(build, tmp_path):
    character = build(change=lambda document: document.tree.update(extras={"by": "me"}))
    for _ in range(2):
        walking().save(tmp_path / "out.glb", character)
    before, after = (gltf_document.read(tmp_path / name) for name in ("figure.glb", "out.glb"))
    assert after.blob.startswith(before.blob)
    assert after.tree["animations"][1:] == before.tree["animations"]
    for kind in ("nodes", "meshes", "materials", "images", "skins", "extras"):
        assert after.tree[kind] == before.tree[kind]
    walking().save(tmp_path / "again.glb", load_character(tmp_path / "out.glb"))
    animations = gltf_document.read(tmp_path / "again.glb").tree["animations"]
    assert [each["name"] for each in animations] == ["Motion_2", "Motion", "Idle"]


@pytest.mark.parametrize("ending", ["MOTION\nFrames: 0\nFrame Time: 0.04\n", ""])
def test_a_bvh_skeleton_keeps_its_own_units_and_axes(ending, build, tmp_path):
    posed(1).save(tmp_path / "rig.bvh", build(), units="in", up="z")
    text = (tmp_path / "rig.bvh").read_text()
    (tmp_path / "rig.bvh").write_text(text[: text.index("MOTION")] + ending)
    character = load_character(tmp_path / "rig.bvh")
    assert np.ptp(character.mesh.positions[:, 1]) == pytest.approx(1.65, abs=0.1)
    gesturing().save(tmp_path / "out.bvh", character)
    before, after = bvh.parse(text), bvh.parse((tmp_path / "out.bvh").read_text())
    assert after.names == before.names
    assert_allclose(after.rest_offsets, before.rest_offsets, atol=1e-4)
    assert apart(load(tmp_path / "out.bvh"), gesturing()) < 0.02
