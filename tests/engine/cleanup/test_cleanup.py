import numpy as np
from numpy.testing import assert_allclose

from engine.cleanup.feet import plant_feet
from engine.cleanup.hinges import straighten
from engine.motion.skeleton import JOINT
from tests.motions import apart, exercising, posed

TOES = [JOINT["LeftToeBase"], JOINT["RightToeBase"]]


def test_feet_that_drift_and_hover_are_planted():
    clip = exercising()
    clip.root[:, 0] += 0.1 * np.arange(len(clip)) / 30
    clip.root[:, 1] += 0.04
    toes = plant_feet(clip, np.ones((len(clip), 4))).joint_positions()[:, TOES]
    assert np.ptp(toes[..., 0], axis=0).max() < 0.005
    assert_allclose(toes[..., 1], 0.02, atol=0.005)


def test_clean_motion_is_left_nearly_alone():
    clip = exercising()
    assert apart(plant_feet(clip, np.ones((len(clip), 4))), clip) < 0.06


def test_a_jump_stays_in_the_air():
    clip = posed(root=(0, 1.4, 0), LeftLeg=(20, 0, 0), RightLeg=(20, 0, 0))
    assert_allclose(plant_feet(clip, np.zeros((len(clip), 4))).root, clip.root, atol=1e-6)


def test_a_lying_body_is_lifted_out_of_the_floor():
    clip = posed(root=(0, -0.1, 0), Hips=(-90, 0, 0))
    assert plant_feet(clip, np.zeros((len(clip), 4))).joint_positions()[..., 1].min() >= 0


def test_only_backward_bends_are_straightened():
    clip = straighten(posed(LeftLeg=(-15, 0, 0), RightLeg=(40, 0, 0)))
    assert_allclose(clip.local_rotations[0, JOINT["LeftLeg"]], np.eye(3), atol=1e-9)
    assert_allclose(clip.local_rotations[0, JOINT["RightLeg"], 1, 1], np.cos(np.radians(40)))
