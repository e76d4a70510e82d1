"""How a character stands in our T-pose, whatever its rest pose and the axes of its bones."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from engine.formats.scene import Armature
from engine.motion import kinematics
from engine.motion.retarget import retarget
from engine.motion.rig import ARM, LEG, Match, RigMotion, is_twist
from engine.motion.rotations import between, unit
from engine.motion.skeleton import (
    BONES,
    HINGE_AXES,
    JOINT,
    LEG_LENGTH,
    NAMES,
    PARENTS,
    SIDES,
    TOE_HEIGHT,
)
from engine.motion.solver import aim

_LEAST_BEND = np.sin(np.radians(20))  # a straighter limb does not show which way it folds
_MOST_ASKEW = 0.01  # of a limb bone's length


def leg_length(positions: np.ndarray, match: Match) -> float:
    joints = positions[[[match[side + part] for part in LEG] for side in SIDES]]
    return float(np.linalg.norm(np.diff(joints, axis=1), axis=-1).sum() / 2)


def _followed(armature: Armature, known: dict[int, np.ndarray], local: np.ndarray) -> np.ndarray:
    """World rotations [bones, 3, 3], in which any bone that is not `known` follows its parent."""
    world = local.copy()
    for bone, parent in enumerate(armature.parents):
        world[bone] = known.get(bone, world[parent] @ local[bone] if bone else local[bone])
    return world


def stance_in_motion(sample: RigMotion, match: Match) -> np.ndarray:
    """World rotations [bones, 3, 3] that stand up a rig whose rest pose is no pose at all."""
    whole = dict(match)
    for joint, parent in zip(NAMES, PARENTS, strict=True):
        whole.setdefault(joint, whole[NAMES[max(parent, 0)]])
    ours = retarget(sample, whole).world_rotations()[:, [JOINT[joint] for joint in match]]
    apart = ours.swapaxes(-1, -2) @ sample.world()[1][:, list(match.values())]
    turns = Rotation.from_matrix(apart.mean(axis=0) + 1e-6 * apart[0]).as_matrix()
    armature = Armature.of(sample)
    local = Rotation.from_matrix(sample.local_rotations).mean(axis=0).as_matrix()
    local[armature.lineage(match["Hips"])] = np.eye(3)
    return _followed(armature, dict(zip(match.values(), turns, strict=True)), local)


def _straightening(joints: np.ndarray, top: str, hinge: str) -> tuple[np.ndarray, np.ndarray]:
    """The turns that lay the two bones between `joints` [3, 3] along our own limb at rest."""
    upper, lower = unit(np.diff(joints, axis=0))
    bone, axis, fold = BONES[JOINT[top]], np.array(HINGE_AXES[hinge]), np.cross(upper, lower)
    turn = between(upper, bone)
    if np.linalg.norm(fold) > _LEAST_BEND and turn @ fold @ axis > 0:
        turn = aim(upper, fold, bone, axis)
    return turn, between(turn @ lower, bone) @ turn


@dataclass(frozen=True, eq=False)
class Fit:
    """A bone's world rotation is that of its joint times `rotations[bone]`."""

    armature: Armature
    match: Match
    rotations: np.ndarray  # [bones, 3, 3], in world space in the T-pose
    positions: np.ndarray  # [bones, 3] in the T-pose, with the floor at zero
    scale: float  # the length of its legs over ours
    twists: dict[int, tuple[str, float]]  # each twist bone's joint, and its share of that length

    @classmethod
    def of(cls, armature: Armature, match: Match, stance: np.ndarray, floor: float | None) -> Fit:
        """`stance` [bones, 3, 3] stands upright, with its soles at height `floor` if it has any."""

        def placed(world: np.ndarray) -> np.ndarray:
            offsets = armature.rest_offsets
            return kinematics.positions(offsets[0], world, armature.parents, offsets)

        rest = placed(stance)
        known = {bone: stance[bone] for joint, bone in match.items() if "Toe" not in joint}
        for side in SIDES:
            for limb in (ARM, LEG):
                top, hinge, end = bones = [match[side + part] for part in limb]
                upper, lower = _straightening(rest[bones], side + limb[0], side + limb[1])
                known[top], known[hinge] = upper @ stance[top], lower @ stance[hinge]
                if limb == ARM:
                    known[end] = lower @ stance[end]
                elif floor is None:  # a bare skeleton's feet splay with its legs
                    known[end] = (
                        between(rest[end] - rest[top], BONES[JOINT["LeftLeg"]]) @ stance[end]
                    )
        rotations = _followed(armature, known, kinematics.to_local(stance, armature.parents))
        positions, scale = placed(rotations), leg_length(rest, match) / LEG_LENGTH

        ankles = [match[side + "Foot"] for side in SIDES]
        if floor is None:
            foot = [b for b in range(len(rest)) if ankles[0] in armature.lineage(b)]
            positions[:, 1] -= positions[foot, 1].min() - scale * TOE_HEIGHT
        else:
            positions[:, 1] += (rest - positions)[ankles, 1].mean() - floor
        return cls(armature, match, rotations, positions, scale, _twists(armature, match, rest))


def _twists(armature: Armature, match: Match, rest: np.ndarray) -> dict[int, tuple[str, float]]:
    joints, twists = {bone: joint for joint, bone in match.items()}, {}
    for bone, name in enumerate(armature.names):
        if bone in joints or bone in armature.tips or not is_twist(name):
            continue
        owner = next((joints[b] for b in reversed(armature.lineage(bone)) if b in joints), "")
        if owner.endswith(("Arm", "Leg")):
            below = match[NAMES[JOINT[owner] + 1]]
            limb, place = rest[[below, bone]] - rest[match[owner]]
            askew = np.linalg.norm(np.cross(place, limb)) > _MOST_ASKEW * limb @ limb
            if not (askew and bone in armature.lineage(below)):  # or it would swing the next joint
                twists[bone] = owner, float(np.clip(place @ limb / (limb @ limb), 0, 1))
    return twists
