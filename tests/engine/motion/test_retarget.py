from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import FineMotionError
from engine.formats import bvh
from engine.motion import kinematics, solver
from engine.motion.retarget import retarget
from engine.motion.rig import match_joints
from engine.motion.skeleton import JOINT, NAMES
from tests.motions import apart, gesturing, posed

CLIP = gesturing()
RIG = bvh.parse(bvh.encode(CLIP).decode())


def with_rest_pose(rig, turns):
    """The same motion on a rig whose joints have other frames: [joints, 3, 3] in world space."""
    above = turns[[max(parent, 0) for parent in rig.parents]]
    offsets = np.einsum("jab,fjb->fja", above, rig.offsets)
    offsets[:, 0] = rig.offsets[:, 0]
    local = kinematics.to_local(rig.world()[1] @ turns.swapaxes(1, 2), rig.parents)
    return replace(rig, rest_offsets=offsets[0], offsets=offsets, local_rotations=local)


def turned(rig, **by_joint):
    turns = np.tile(np.eye(3), (len(rig.names), 1, 1))
    for name, degrees in by_joint.items():
        for joint in range(len(turns)):
            if rig.names.index(name) in rig.lineage(joint):
                turns[joint] = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    return turns


def test_our_own_rig_comes_back_unchanged():
    assert np.abs(retarget(RIG).local_rotations - CLIP.local_rotations).max() < 1e-4


def test_an_a_pose_with_splayed_legs():
    turns = turned(RIG, LeftArm=(0, 0, -45), RightArm=(0, 0, 45), LeftUpLeg=(0, 0, 20))
    result = retarget(with_rest_pose(RIG, turns))
    assert np.abs(result.local_rotations - CLIP.local_rotations).max() < 1e-3


def test_elbows_that_fold_about_another_axis():
    result = retarget(with_rest_pose(RIG, turned(RIG, LeftArm=(35, 0, 0))))
    arm = [JOINT["LeftArm"], JOINT["LeftForeArm"]]
    assert np.abs(result.local_rotations[:, arm] - CLIP.local_rotations[:, arm]).max() < 0.02


def test_a_rest_pose_that_is_no_pose_at_all():
    turns = Rotation.random(len(RIG.names), rng=1).as_matrix()
    assert apart(retarget(with_rest_pose(RIG, turns)), CLIP) < 0.005


def test_z_up_and_other_units():
    tip = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    rig = replace(
        RIG,
        rest_offsets=RIG.rest_offsets @ tip.T / 2.54,
        offsets=RIG.offsets @ tip.T / 2.54,
        local_rotations=tip @ RIG.local_rotations @ tip.T,
    )
    assert apart(retarget(rig), CLIP) < 1e-4


@pytest.mark.parametrize(
    "pattern", ["mixamorig:{Side}{part}", "{part}_{s}", "{s}{part}", "Bip {S} {part}"]
)
def test_names_in_other_styles(pattern):
    def rename(name):
        side = next((side for side in ("Left", "Right") if name.startswith(side)), "")
        if not side:
            return name
        part = name.removeprefix(side)
        return pattern.format(Side=side, S=side[0], s=side[0].lower(), part=part)

    assert match_joints(replace(RIG, names=tuple(map(rename, RIG.names)))) == match_joints(RIG)


NAMELESS = replace(RIG, names=tuple(name and f"bone{n}" for n, name in enumerate(RIG.names)))


def test_joints_are_found_by_shape_when_names_do_not_help():
    assert match_joints(NAMELESS) == match_joints(RIG)
    a_pose = turned(RIG, LeftArm=(0, 0, -45), RightArm=(0, 0, 45))
    assert apart(retarget(with_rest_pose(NAMELESS, a_pose)), CLIP) < 1e-3


def test_shape_tells_left_from_right_by_the_toes():
    backwards = replace(NAMELESS, rest_offsets=RIG.rest_offsets * (-1, 1, -1))
    assert match_joints(backwards) == match_joints(RIG)


def test_an_animal_on_four_legs_is_no_humanoid():
    down, ahead = (-90, 0, 0), (90, 0, 0)
    turns = turned(RIG, Spine=ahead, Neck=down, LeftArm=(0, 0, -90), RightArm=(0, 0, 90))
    with pytest.raises(FineMotionError, match=r"not a humanoid.*left hand"):
        retarget(with_rest_pose(NAMELESS, turns))


def solved(clip):
    ends = kinematics.bone_ends(clip.root, clip.world_rotations())
    points = {name: ends[:, JOINT[name], 0] for name in NAMES} | {
        "HeadTip": ends[:, JOINT["Head"], 1]
    }
    return solver.place(points, solver.solve_rotations(points, clip.fps), clip.fps)


def test_the_solver_recovers_twist_from_bent_limbs():
    assert np.abs(solved(CLIP).local_rotations - CLIP.local_rotations).max() < np.radians(3)


def test_the_solver_does_not_flip_an_elbow_that_locks():
    bend = np.outer(np.linspace(-30, 6, 31), (0, 1, 0))
    upper_arm = solved(posed(LeftForeArm=bend)).local_rotations[:, JOINT["LeftArm"]]
    assert np.abs(upper_arm - np.eye(3)).max() < 0.3
