"""Clips made in code, whose answers are known."""

import numpy as np
from scipy.spatial.transform import Rotation

from engine.motion.clip import Clip
from engine.motion.skeleton import HIPS_HEIGHT, JOINT, NAMES, TOE_HEIGHT


def posed(frames=31, fps=30.0, root=(0, HIPS_HEIGHT, 0), **turns):
    """Each keyword is a joint, with its rotation vector in degrees: [3] or [frames, 3]."""
    vectors = np.zeros((frames, len(NAMES), 3))
    for name, turn in turns.items():
        vectors[:, JOINT[name]] = turn
    local = Rotation.from_rotvec(vectors, degrees=True).as_matrix()
    return Clip(np.zeros((frames, 3)) + root, local, fps)


def gesturing(frames=61):
    """Travels and turns while every limb swings, with knees and elbows as hinges."""
    time = np.arange(frames)[:, None] / 30
    swing = np.sin(3 * time)
    return posed(
        frames,
        root=time * (0.2, 0, 0.8) + (0, HIPS_HEIGHT, 0),
        Hips=time * (0, 40, 0),
        LeftArm=swing * (10, -20, 30) + (0, 0, -40),
        LeftForeArm=(swing + 1.5) * (0, -30, 0),
        RightArm=swing * (0, 25, 20) + (0, 0, 50),
        RightForeArm=(swing + 1.5) * (0, 20, 0),
        LeftUpLeg=(swing + 1) * (-20, 3, 4),
        LeftLeg=(swing + 1.5) * (25, 0, 0),
        RightUpLeg=swing * (15, 0, 0),
        RightLeg=(2 - swing) * (15, 0, 0),
    )


def exercising(fps=30.0):
    """Stands to 2 s, raises the left arm from 2 to 5 s, and squats from 7 to 9.4 s."""
    time = np.arange(round(11 * fps) + 1) / fps

    def bump(*times):
        return (1 - np.cos(np.pi * np.interp(time, times, (0, 1, 1, 0))))[:, None] / 2

    arm, squat = bump(2, 3, 4, 5), bump(7, 8, 8.4, 9.4)
    legs = {}
    for side in ("Left", "Right"):
        legs[side + "UpLeg"] = squat * (-75, 0, 0) - (3, 0, 0)
        legs[side + "Leg"] = squat * (120, 0, 0) + (6, 0, 0)
        legs[side + "Foot"] = squat * (-45, 0, 0) - (3, 0, 0)
    arms = {"LeftArm": arm * (0, 0, 160) - (0, 0, 80), "RightArm": (0, 0, 80)}
    clip = posed(len(time), fps, **arms, **legs)
    toe = clip.joint_positions()[:, JOINT["LeftToeBase"]]
    return Clip(clip.root - (toe - (0, TOE_HEIGHT, 0)) * (0, 1, 1), clip.local_rotations, fps)


def apart(first, second):
    """The greatest distance between the same joint of two clips, in metres."""
    return np.linalg.norm(first.joint_positions() - second.joint_positions(), axis=-1).max()
