"""What other programs call our joints."""

from engine.motion.skeleton import NAMES, SIDES


def _named(trunk: str, limbs: str, left: str, right: str) -> tuple[str, ...]:
    """In the order of `NAMES`. `limbs` has the four parts of an arm, then the four of a leg."""
    parts = limbs.split()
    sided = [
        side.format(part)
        for limb in (parts[:4], parts[4:])
        for side in (left, right)
        for part in limb
    ]
    return (*trunk.split(), *sided)


NAMINGS = {
    "ours": NAMES,
    "mixamo": tuple(f"mixamorig:{name}" for name in NAMES),
    # Unity's and Godot's humanoids. VRM has the same names, with a small first letter.
    "humanoid": _named(
        "Hips Spine Chest UpperChest Neck Head",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot Toes",
        *(side + "{}" for side in SIDES),
    ),
    "unreal": _named(
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle upperarm lowerarm hand thigh calf foot ball",
        "{}_l",
        "{}_r",
    ),
    "smpl": _named(
        "pelvis spine1 spine2 spine3 neck head",
        "collar shoulder elbow wrist hip knee ankle foot",
        "left_{}",
        "right_{}",
    ),
}

# For each of SMPL's first 22 joints, its place in `NAMES`.
SMPL_ORDER = (0, 14, 18, 1, 15, 19, 2, 16, 20, 3, 17, 21, 4, 6, 10, 5, 7, 11, 8, 12, 9, 13)
SMPL_NAMES = tuple(NAMINGS["smpl"][joint] for joint in SMPL_ORDER)
