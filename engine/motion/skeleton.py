"""Our one skeleton: SMPL's 22 body joints under Mixamo's names, at rest in a T-pose.

At rest every joint's rotation is the identity, the palms face down and the soles are on the floor.
"""

import numpy as np

Vector = tuple[float, float, float]

# name, parent, offset from the parent in metres. Right-side joints mirror the left.
_TRUNK: list[tuple[str, str, Vector]] = [
    ("Hips", "", (0.0, 0.0, 0.0)),
    ("Spine", "Hips", (0.0, 0.10, 0.0)),
    ("Spine1", "Spine", (0.0, 0.11, 0.0)),
    ("Spine2", "Spine1", (0.0, 0.12, 0.0)),
    ("Neck", "Spine2", (0.0, 0.17, 0.0)),
    ("Head", "Neck", (0.0, 0.10, 0.0)),
]
_ARM: list[tuple[str, str, Vector]] = [
    ("Shoulder", "Spine2", (0.04, 0.11, 0.0)),
    ("Arm", "Shoulder", (0.14, 0.0, 0.0)),
    ("ForeArm", "Arm", (0.29, 0.0, 0.0)),
    ("Hand", "ForeArm", (0.25, 0.0, 0.0)),
]
_LEG: list[tuple[str, str, Vector]] = [
    ("UpLeg", "Hips", (0.09, -0.07, 0.0)),
    ("Leg", "UpLeg", (0.0, -0.43, 0.0)),
    ("Foot", "Leg", (0.0, -0.42, 0.0)),
    ("ToeBase", "Foot", (0.0, -0.055, 0.135)),
]
SIDES = ("Left", "Right")


def _sided(limb: list[tuple[str, str, Vector]]) -> list[tuple[str, str, Vector]]:
    return [
        (side + name, side + parent if place else parent, (sign * x + 0.0, y, z))
        for side, sign in zip(SIDES, (1, -1), strict=True)
        for place, (name, parent, (x, y, z)) in enumerate(limb)
    ]


_JOINTS = _TRUNK + _sided(_ARM) + _sided(_LEG)

NAMES = tuple(name for name, _, _ in _JOINTS)  # depth first, so parents come before children
JOINT = {name: index for index, name in enumerate(NAMES)}
PARENTS = tuple(JOINT.get(parent, -1) for _, parent, _ in _JOINTS)
OFFSETS = np.array([offset for _, _, offset in _JOINTS])  # [22, 3], metres

# Where the bone of each childless joint ends, in that joint's frame.
TIPS: dict[str, Vector] = {
    "Head": (0.0, 0.17, 0.0),
    "LeftHand": (0.16, 0.0, 0.0),
    "RightHand": (-0.16, 0.0, 0.0),
    "LeftToeBase": (0.0, 0.0, 0.06),
    "RightToeBase": (0.0, 0.0, 0.06),
}
# [22, 3]: each joint's own bone, to its first child or its tip.
BONES = np.array(
    [TIPS.get(name) or OFFSETS[PARENTS.index(index)] for index, name in enumerate(NAMES)]
)

# Elbows and knees bend by a positive turn about these axes.
HINGE_AXES: dict[str, Vector] = {
    "LeftForeArm": (0.0, -1.0, 0.0),
    "RightForeArm": (0.0, 1.0, 0.0),
    "LeftLeg": (1.0, 0.0, 0.0),
    "RightLeg": (1.0, 0.0, 0.0),
}

# For each joint, its twin on the other side (itself, in the trunk).
MIRRORED = tuple(
    JOINT[name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")]
    for name in NAMES
)

LEG_LENGTH = float(-OFFSETS[JOINT["LeftLeg"], 1] - OFFSETS[JOINT["LeftFoot"], 1])
TOE_HEIGHT = 0.02  # of a planted ToeBase
ANKLE_HEIGHT = float(TOE_HEIGHT - OFFSETS[JOINT["LeftToeBase"], 1])
HIPS_HEIGHT = float(ANKLE_HEIGHT + LEG_LENGTH - OFFSETS[JOINT["LeftUpLeg"], 1])


def side_of(name: str) -> str:
    """'Left', 'Right', or '' for a joint of the trunk."""
    return next((side for side in SIDES if name.startswith(side)), "")
