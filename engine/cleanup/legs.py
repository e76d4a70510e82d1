"""Two-bone inverse kinematics for the legs."""

import numpy as np

from engine.motion.rotations import unit
from engine.motion.skeleton import BONES, HINGE_AXES, JOINT, LEG_LENGTH
from engine.motion.solver import aim

_SOFTNESS = 0.004  # metres; the last of a leg's reach comes gradually, or the knee snaps straight


def reach(world: np.ndarray, side: str, hip: np.ndarray, ankle: np.ndarray) -> None:
    """Turn one leg's thigh and shin in `world` [frames, 22, 3, 3] to span `hip` to `ankle`.

    The knee keeps facing the way it did, and bends only forwards.
    """
    thigh, shin = JOINT[side + "UpLeg"], JOINT[side + "Leg"]
    upper, lower = np.linalg.norm(BONES[[thigh, shin]], axis=1)
    wanted = np.linalg.norm(ankle - hip, axis=1, keepdims=True)
    span = LEG_LENGTH - _SOFTNESS * np.logaddexp(0, (LEG_LENGTH - wanted.clip(0.1)) / _SOFTNESS)
    along, axis = unit(ankle - hip), np.array(HINGE_AXES[side + "Leg"])
    ahead = unit(np.cross(along, world[:, thigh] @ axis))
    down = (upper**2 - lower**2 + span**2) / (2 * span)
    knee = down * along + np.sqrt((upper**2 - down**2).clip(0)) * ahead
    hinge = np.cross(ahead, along)
    world[:, thigh] = aim(BONES[thigh], axis, knee, hinge)
    world[:, shin] = aim(BONES[shin], axis, span * along - knee, hinge)
