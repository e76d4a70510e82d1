import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from engine import FineMotionError
from engine.motion import editing, rotations
from engine.motion.skeleton import JOINT, MIRRORED
from tests.motions import apart, gesturing, posed


def test_the_rest_pose_is_a_t_on_the_floor_with_left_at_plus_x():
    joints = posed().joint_positions()[0]
    assert joints.shape == (22, 3)
    assert_allclose(joints[JOINT["LeftHand"]], (0.72, 1.435, 0), atol=1e-9)
    assert_allclose(joints[JOINT["RightToeBase"]], (-0.09, 0.02, 0.135), atol=1e-9)


def test_rotations_add_up_along_a_limb():
    joints = posed(LeftArm=(0, 0, 90), LeftForeArm=(0, -90, 0)).joint_positions()[0]
    assert_allclose(
        joints[JOINT["LeftHand"]] - joints[JOINT["LeftArm"]], (0, 0.29, 0.25), atol=1e-9
    )


def test_mirroring_reflects_every_joint_onto_its_twin():
    clip = gesturing()
    expected = clip.joint_positions()[:, list(MIRRORED)] * (-1, 1, 1)
    assert_allclose(clip.mirrored().joint_positions(), expected, atol=1e-9)


def test_resampling_recovers_the_frames_between():
    clip = gesturing()
    assert len(clip.resampled(12)) == 25
    assert apart(clip.resampled(12).resampled(30), clip) < 0.001


@pytest.mark.parametrize("fps", [0, -30, float("nan"), 1e6])
def test_impossible_frame_rates_are_refused(fps):
    with pytest.raises(FineMotionError, match="fps must be"):
        gesturing().resampled(fps)


def test_in_place_keeps_only_the_height():
    assert_allclose(gesturing().in_place().root, gesturing().root * (0, 1, 0))


def test_between_handles_opposite_directions():
    assert_allclose(
        rotations.between(np.array([0, 1.0, 0]), np.array([0, -1.0, 0]))[:, 1], (0, -1, 0)
    )


def test_euler_curves_do_not_jump_through_a_tumble():
    turns = Rotation.from_rotvec(np.outer(np.arange(0, 720, 7), (1, 0, 0)), degrees=True)
    angles = rotations.euler_curves(turns.as_matrix(), "ZXY")
    assert_allclose(angles[:, 1], np.arange(0, 720, 7), atol=1e-6)


def test_heading_survives_a_somersault():
    pitch = Rotation.from_rotvec(np.outer(np.linspace(0, 360, 30), (1, 0, 0)), degrees=True)
    assert_allclose(rotations.heading(rotations.about_y(1.0) @ pitch.as_matrix(), 30), 1.0)


def test_pieces_chain_back_together_wherever_they_stand():
    clip = gesturing()
    elsewhere = editing.moved_to(editing.cut(clip, 20, 60), posed(root=(5, 1, 5), Hips=(0, 130, 0)))
    assert apart(editing.chained([editing.cut(clip, 0, 20), elsewhere]), clip) < 1e-9
