"""Keep knees and elbows from bending backwards."""

from dataclasses import replace

import numpy as np

from engine.motion import kinematics
from engine.motion.clip import Clip
from engine.motion.rotations import between
from engine.motion.skeleton import BONES, HINGE_AXES, JOINT


def straighten(clip: Clip) -> Clip:
    """Make each limb that is past straight exactly straight, still aimed at its wrist or ankle."""
    world = clip.world_rotations()
    for name, axis in HINGE_AXES.items():
        top, hinge = JOINT[name] - 1, JOINT[name]
        upper, lower = world[:, top] @ BONES[top], world[:, hinge] @ BONES[hinge]
        backwards = (np.cross(upper, lower) * (world[:, top] @ axis)).sum(axis=1) < 0
        wrong = backwards & ((upper * lower).sum(axis=1) > 0)
        if wrong.any():
            for joint, bone in ((top, upper), (hinge, lower)):
                turn = between(bone[wrong], (upper + lower)[wrong])
                world[wrong, joint] = turn @ world[wrong, joint]
    return replace(clip, local_rotations=kinematics.to_local(world))


def smoothly_resampled(clip: Clip, fps: float) -> Clip:
    """Resample a sparse clip, whose curves would overshoot where a knee or elbow locks."""
    return straighten(clip.resampled(fps))
