"""Motion from any humanoid skeleton and rest pose onto ours.

Each of our joints copies the world rotation of its match, times one constant correction. Where the
rig stands at rest (a T-pose or an A-pose), the corrections come from that pose. Where it does not
(some rigs lay every bone along one axis), they are fitted to the motion itself.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.motion import solver
from engine.motion.clip import Clip
from engine.motion.rig import Match, RigMotion, match_joints, standing_frame
from engine.motion.rotations import between, unit
from engine.motion.skeleton import BONES, JOINT, NAMES, PARENTS, SIDES

# Bones that must point exactly as the rig's do, and the joint that each one points at.
LONG_BONES = {
    side + start: side + end
    for side in SIDES
    for start, end in (("Arm", "ForeArm"), ("ForeArm", "Hand"), ("UpLeg", "Leg"), ("Leg", "Foot"))
}
_LEAST_ROLL = np.radians(15)  # less than this is the performer's, not the rig's
Z_UP_TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def _corrections_at_rest(rest: solver.Points, facing: np.ndarray) -> np.ndarray:
    """[22, 3, 3]: the world rotations that put our skeleton into the rig's rest pose."""
    pose = np.tile(facing, (len(NAMES), 1, 1))
    for joint, name in list(enumerate(NAMES))[1:]:
        pose[joint] = pose[PARENTS[joint]]
        if name in LONG_BONES:
            bone = rest[LONG_BONES[name]] - rest[name]
            pose[joint] = between(pose[joint] @ BONES[joint], bone) @ pose[joint]
    return pose


def _corrections_in_motion(points: solver.Points, copied: np.ndarray, fps: float) -> np.ndarray:
    """[22, 3, 3]: the constant turns that best take `copied` to what the positions show."""
    apart = copied.swapaxes(-1, -2) @ solver.solve_rotations(points, fps)
    return Rotation.from_matrix(apart.mean(axis=0) + 1e-6 * apart[0]).as_matrix()


def _untwist(points: solver.Points, world: np.ndarray, fps: float) -> None:
    """Roll the long bones in `world` so that knees and elbows bend about our hinge axes.

    A rest pose does not say which way an elbow folds, and some rigs have it 30 degrees off.
    """
    hinged = solver.solve_limbs(points, {name: world[:, JOINT[name]] for name in NAMES}, fps)
    for top, hinge in LONG_BONES.items():
        if hinge not in LONG_BONES:
            continue
        bone = unit(BONES[JOINT[top]])
        bend = np.linalg.norm(np.cross(hinged[top] @ bone, hinged[hinge] @ bone), axis=1)
        apart = Rotation.from_matrix(world[:, JOINT[top]].swapaxes(1, 2) @ hinged[top])
        roll = np.angle((bend**2 * np.exp(1j * (apart.as_rotvec() @ bone))).sum())
        if bend.max() > 0.4 and abs(roll) > _LEAST_ROLL:
            world[:, [JOINT[top], JOINT[hinge]]] @= Rotation.from_rotvec(roll * bone).as_matrix()


def retarget(rig: RigMotion, match: Match | None = None) -> Clip:
    """The rig's motion on our skeleton, in metres with Y up, whatever the rig's units."""
    match = dict(match or match_joints(rig))
    match["HeadTip"] = (rig.children(match["Head"]) or [match["Head"]])[0]
    positions, rotations = rig.world()
    rest = dict(zip(match, rig.rest_positions()[list(match.values())], strict=True))
    for start, end in LONG_BONES.items():
        bone = positions[:, match[start]] - positions[:, match[end]]
        extents = np.abs(bone).max(axis=1)
        if not np.median(extents):
            raise FineMotionError(f"the bone of {rig.names[match[start]]} has no length")

    facing = standing_frame(rig.rest_positions(), match)
    back = np.abs((positions[:, match["Neck"]] - positions[:, match["Hips"]]).mean(axis=0))
    if facing is not None and facing[2, 1] > 0.9 and back.argmax() != 1:
        positions, rotations = positions @ Z_UP_TO_Y_UP.T, Z_UP_TO_Y_UP @ rotations

    points = {name: positions[:, joint] for name, joint in match.items()}
    world = rotations[:, [match[name] for name in NAMES]]
    if facing is None:
        world = world @ _corrections_in_motion(points, world, rig.fps)
    else:
        world = world @ _corrections_at_rest(rest, facing)
    for start, end in LONG_BONES.items():
        bone = world[:, JOINT[start]]
        world[:, JOINT[start]] = (
            between(bone @ BONES[JOINT[start]], points[end] - points[start]) @ bone
        )
    _untwist(points, world, rig.fps)
    return solver.place(points, world, rig.fps)
