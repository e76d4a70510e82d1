"""Between our clips and HumanML3D's joints: [frames, 22, 3] in SMPL's order, metres, 20 fps."""

import numpy as np

from engine.formats.bone_names import SMPL_ORDER
from engine.motion import kinematics, skeleton, solver
from engine.motion.clip import Clip
from engine.motion.rotations import about_y, between, unit
from engine.motion.skeleton import JOINT, SIDES

FPS = 20.0
NAMES: tuple[str, ...] = tuple(skeleton.NAMES[joint] for joint in SMPL_ORDER)
INDEX = {name: index for index, name in enumerate(NAMES)}
PARENTS = (-1, *(SMPL_ORDER.index(skeleton.PARENTS[joint]) for joint in SMPL_ORDER[1:]))
_MIRRORED = [SMPL_ORDER.index(skeleton.MIRRORED[joint]) for joint in SMPL_ORDER]

# Metres from each joint's parent. Every motion of the data set is on this one body.
_LENGTHS = np.array(
    [
        *(0, 0.1031, 0.1099, 0.1316, 0.3936, 0.3902, 0.1432, 0.4324, 0.4256, 0.0574, 0.1434),
        *(0.1494, 0.2194, 0.1375, 0.1434, 0.1030, 0.1316, 0.1230, 0.2568, 0.2631, 0.2660, 0.2699),
    ]
)
# Its spine curves and ours does not. Roughly where these joints lie from their parents at rest:
_AT_REST = {
    "Spine": (0, 12, -4),
    "Spine1": (0, 14, 3),
    "Neck": (0, 21, -3),
    "Head": (0, 9, 5),
    "LeftUpLeg": (6, -8.5, -1.5),
    "RightUpLeg": (-6, -8.5, -1.5),
    "LeftShoulder": (8, 11, -2),
    "RightShoulder": (-8, 11, -2),
    "LeftArm": (12, 3, -1),
    "RightArm": (-12, 3, -1),
}
_OFFSETS = _LENGTHS[:, None] * unit(
    np.array([_AT_REST.get(name, skeleton.OFFSETS[JOINT[name]]) for name in NAMES])
)
_REST = kinematics.positions(np.zeros(3), np.tile(np.eye(3), (len(NAMES), 1, 1)), PARENTS, _OFFSETS)
_LEG = sum(_LENGTHS[INDEX[side + part]] for side in SIDES for part in ("Leg", "Foot")) / 2


def leftward(joints: np.ndarray, part: str) -> np.ndarray:
    """[..., 3] from the right one of a pair of joints to the left one."""
    return joints[..., INDEX["Left" + part], :] - joints[..., INDEX["Right" + part], :]


def mirrored(joints: np.ndarray) -> np.ndarray:
    return joints[:, _MIRRORED] * (-1, 1, 1)


def placed(joints: np.ndarray) -> np.ndarray:
    """As the data set has a motion: lowest point on the floor, starting at the origin facing +Z."""
    left = leftward(joints[0], "UpLeg") + leftward(joints[0], "Arm")
    origin = (joints[0, 0, 0], joints[..., 1].min(), joints[0, 0, 2])
    return (joints - origin) @ about_y(np.arctan2(left[2], left[0])).T


def from_clip(clip: Clip) -> np.ndarray:
    """The clip's poses on HumanML3D's body, `placed`."""
    clip = clip.resampled(FPS)
    hips = clip.joint_positions()[:, [JOINT[side + "UpLeg"] for side in SIDES]].mean(axis=1)
    world = clip.world_rotations()[:, list(SMPL_ORDER)]
    below = np.mean([_OFFSETS[INDEX[side + "UpLeg"]] for side in SIDES], axis=0)
    root = hips * _LEG / skeleton.LEG_LENGTH - world[:, 0] @ below
    return placed(kinematics.positions(root, world, PARENTS, _OFFSETS))


def _girdle(joints: np.ndarray, pair: str, above: str) -> np.ndarray:
    """World rotations of the pelvis or the chest, from the three joints that are fixed to it."""

    def up(points: np.ndarray) -> np.ndarray:
        base = "LeftUpLeg" if pair == "UpLeg" else "Spine2"
        return points[..., INDEX[above], :] - points[..., INDEX[base], :]

    return solver.aim(leftward(_REST, pair), up(_REST), leftward(joints, pair), up(joints))


def to_clip(joints: np.ndarray) -> Clip:
    """True joint rotations on our skeleton. The head, wrists and toes come out straight."""
    joints = joints.astype(float)
    points = dict(zip(NAMES, joints.swapaxes(0, 1), strict=True))
    hips, chest = _girdle(joints, "UpLeg", "Spine"), _girdle(joints, "Shoulder", "Neck")
    world = {"Hips": hips, "Spine2": chest}
    world |= solver.solve_limbs(points, world, FPS)

    def swing(name: str, child: str, start: np.ndarray) -> None:
        bone = start @ _OFFSETS[INDEX[child]]
        world[name] = between(bone, points[child] - points[name]) @ start

    swing("Spine", "Spine1", hips)
    swing("Spine1", "Spine2", chest)
    swing("Neck", "Head", chest)
    world["Head"] = world["Neck"]
    for side in SIDES:
        swing(side + "Shoulder", side + "Arm", chest)
        swing(side + "Foot", side + "ToeBase", world[side + "Leg"])
        world[side + "Hand"] = world[side + "ForeArm"]
        world[side + "ToeBase"] = world[side + "Foot"]
    clip = solver.place(points, np.stack([world[name] for name in skeleton.NAMES], axis=1), FPS)
    floor = np.percentile(clip.joint_positions()[..., 1].min(axis=1), 10) - skeleton.TOE_HEIGHT
    return Clip(clip.root - (0, floor, 0), clip.local_rotations, FPS)


def is_human(joints: np.ndarray) -> bool:
    """Whether the bones have about this body's proportions, in any unit."""
    bones = joints[:, 1:] - joints[:, list(PARENTS[1:])]
    lengths = np.linalg.norm(bones, axis=-1) / _LENGTHS[1:]
    size = np.median(lengths)
    return bool(np.median(lengths, axis=0).all() and np.abs(lengths / size - 1).mean() < 0.35)
