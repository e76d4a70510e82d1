"""A clip as keys on a character's own bones."""

import numpy as np
from scipy.spatial.transform import Rotation

from engine.characters.fit import Fit
from engine.characters.footing import plant
from engine.formats.scene import Take
from engine.motion import kinematics
from engine.motion.clip import Clip
from engine.motion.rotations import unit
from engine.motion.skeleton import BONES, HINGE_AXES, JOINT, PARENTS

# Twist has no direction at half a turn, so what is shared out fades to nothing there.
_TWIST_TAPER = np.radians([(-180, -120, 120, 180), (0, -120, 120, 0)])


def _twist(world: np.ndarray, joint: int, axis: np.ndarray) -> np.ndarray:
    """[frames] radians that a joint is turned about `axis`, against its parent."""
    local = world[:, PARENTS[joint]].swapaxes(1, 2) @ world[:, joint]
    quats = Rotation.from_matrix(local, assume_valid=True).as_quat(canonical=True)
    return np.interp(2 * np.arctan2(quats[:, :3] @ axis, quats[:, 3]), *_TWIST_TAPER)


def _twisted(world: np.ndarray, name: str, share: float) -> np.ndarray:
    """[frames, 3, 3] for a twist bone that lies `share` of the way along a limb's bone.

    An upper arm or thigh gains its own twist along its length. A forearm or shin gains that of
    the hand or foot.
    """
    joint, axis = JOINT[name], unit(BONES[JOINT[name]])
    if name in HINGE_AXES:
        angle = share * _twist(world, joint + 1, axis)
    else:
        angle = (share - 1) * _twist(world, joint, axis)
    return world[:, joint] @ Rotation.from_rotvec(np.outer(angle, axis)).as_matrix()


def perform(fit: Fit, clip: Clip, name: str) -> Take:
    """Mapped bones and twist bones get keys. The others follow their parents."""
    armature, world = fit.armature, clip.world_rotations()
    path = plant(fit, clip, world)
    changes = {bone: world[:, JOINT[joint]] for joint, bone in fit.match.items()}
    changes |= {bone: _twisted(world, *place) for bone, place in fit.twists.items()}

    posed, turns = {-1: np.eye(3)}, {}
    local = kinematics.to_local(fit.rotations, armature.parents)
    for bone in sorted({above for end in changes for above in armature.lineage(end)}):
        parent = posed[armature.parents[bone]]
        posed[bone] = (
            changes[bone] @ fit.rotations[bone] if bone in changes else parent @ local[bone]
        )
        if bone in changes or not np.allclose(local[bone], armature.rest_rotations[bone]):
            turns[bone] = parent.swapaxes(-1, -2) @ posed[bone]
    origin, axes = armature.above(fit.match["Hips"])
    return Take(name, clip, {fit.match["Hips"]: (path - origin) @ axes}, turns)
