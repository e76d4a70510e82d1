from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import FineMotionError
from engine.formats import load
from engine.humanml3d import body, features
from engine.humanml3d.arrays import MOST_FRAMES
from engine.humanml3d.features import PARTS
from engine.motion.skeleton import HIPS_HEIGHT
from finemotion_studio.cli import main
from tests.motions import apart, exercising, gesturing, posed

TIME = np.arange(200)[:, None] / 20


def at_origin(clip):
    """HumanML3D puts its pelvis there, which is 1.5 cm ahead of our Hips."""
    return replace(clip, root=clip.root - clip.root[0] * (1, 0, 1) - (0, 0, 0.015))


def test_features_of_a_known_glide():
    joints = body.from_clip(posed(200, 20, root=TIME * (0, 0, 1) + (0, HIPS_HEIGHT, 0)))
    found = features.from_joints(joints)
    step = joints[1, 0, 2]
    assert found.shape == (199, 263)
    assert step == pytest.approx(0.05, abs=0.003)
    assert_allclose(found[1:, :3], np.tile((0, 0, step), (198, 1)), atol=2e-4)
    assert_allclose(found[0, PARTS["velocities"]], np.tile((0, 0, step), 22), atol=2e-4)
    assert not found[:, PARTS["contacts"]].any()
    # A shin in line with its thigh is not swung.
    shin = found[0, PARTS["rotations"]].reshape(21, 6)[body.INDEX["LeftFoot"] - 1]
    assert_allclose(shin, (1, 0, 0, 0, 1, 0), atol=1e-6)


def test_a_left_turn_is_half_its_angle_and_negative():
    found = features.from_clip(posed(200, 20, Hips=TIME * (0, 40, 0)))
    assert_allclose(found[85:115, 0], -np.radians(2) / 2, atol=1e-5)


def test_joints_come_back_from_features():
    joints = body.from_clip(gesturing(400))  # it turns more than once round
    assert_allclose(features.to_joints(features.from_joints(joints)), joints[:-1], atol=1e-4)


def test_a_clip_comes_back_from_joints():
    clip = at_origin(exercising(20))
    assert apart(body.to_clip(body.from_clip(clip)), clip) < 0.015


def test_mirroring_joints_matches_mirroring_the_clip():
    clip = gesturing()
    assert_allclose(body.mirrored(body.from_clip(clip)), body.from_clip(clip.mirrored()), atol=0.03)


@pytest.mark.parametrize("form", ["features", "batch", "joints", "time last", "millimetres"])
def test_convert_takes_what_research_models_write(form, tmp_path):
    clip = at_origin(exercising(20))
    joints = body.from_clip(clip)
    longer = features.from_joints(np.concatenate([joints, joints[-1:]]))
    arrays = {
        "features": longer,
        "batch": longer[None],
        "joints": joints,
        "time last": joints.transpose(1, 2, 0)[None],
        "millimetres": joints * 1000,
    }
    np.save(tmp_path / "in.npy", arrays[form])
    assert main(["convert", str(tmp_path / "in.npy"), "-o", str(tmp_path / "out.bvh")]) == 0
    assert apart(load(tmp_path / "out.bvh"), clip) < 0.02


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array({"motion": 1}), "pickled objects are not read"),
        (np.zeros((9, 251)), r"has the shape \[9, 251\]"),
        (np.zeros((0, 263)), "at least 2 frames"),
        (np.full((9, 263), np.nan), "not finite"),
        (np.zeros((9, 22, 3)), "not a person's"),
        (np.random.default_rng(0).standard_normal((9, 263)), "if it is normalised"),
        (np.zeros((MOST_FRAMES + 1, 22, 3), np.int8), "longer than the limit"),
        (np.array(["a"]), "does not hold numbers"),
    ],
)
def test_bad_arrays_name_the_cause(array, cause, tmp_path):
    np.save(tmp_path / "in.npy", array)
    with pytest.raises(FineMotionError, match=cause):
        load(tmp_path / "in.npy")


@pytest.mark.parametrize("kept", [0, 20, 500])
def test_a_cut_file_is_refused(kept, tmp_path):
    path = tmp_path / "in.npy"
    np.save(path, np.zeros((9, 263)))
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(FineMotionError, match="cut off"):
        load(path)
