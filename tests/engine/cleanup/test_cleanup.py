from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from engine.cleanup.feet import plant_feet
from engine.cleanup.hinges import straighten
from engine.cleanup.ranges import LIMITS, swing_and_twist, within_range
from engine.motion.skeleton import JOINT
from tests.motions import apart, exercising, gesturing, posed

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


def test_joints_are_brought_into_range_and_a_twist_does_not_flip():
    clip, head, arm = gesturing(), JOINT["Head"], JOINT["LeftArm"]
    assert_allclose(within_range(clip).local_rotations, clip.local_rotations, atol=0.02)
    local = clip.local_rotations.copy()
    local[:, head] = Rotation.from_euler("YX", (150, 100), degrees=True).as_matrix()
    local[20:, arm] @= Rotation.from_euler("X", 110, degrees=True).as_matrix()
    swing, twist = swing_and_twist(
        within_range(replace(clip, local_rotations=local)).local_rotations
    )
    assert np.linalg.norm(swing[:, head], axis=1).max() <= LIMITS[head, 0]
    assert np.abs(twist[:, head]).max() <= LIMITS[head, 1] + 1e-9
    assert np.degrees(np.abs(np.diff(twist[:, arm]))).max() < 25
