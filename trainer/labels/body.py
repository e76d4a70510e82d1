"""Measurements of what a body is doing, frame by frame, and ways to cut them into episodes."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from engine.motion import contacts
from engine.motion.clip import Clip
from engine.motion.rotations import about_y, heading
from engine.motion.skeleton import JOINT, SIDES

Frames = slice  # start and stop are always set


def runs(mask: np.ndarray, least: int = 1) -> list[Frames]:
    """The unbroken stretches of True that have at least `least` frames."""
    edges = np.flatnonzero(np.diff(np.r_[0, mask, 0])).reshape(-1, 2)
    return [slice(int(start), int(stop)) for start, stop in edges if stop - start >= least]


def valley(signal: np.ndarray, frame: int, step: int, most: int, least_fall: float = 0.0) -> int:
    """Go from `frame` in direction `step` for as long as the signal falls by `least_fall`."""
    for _ in range(most):
        if (
            not 0 <= frame + step < len(signal)
            or signal[frame] - signal[frame + step] <= least_fall
        ):
            break
        frame += step
    return frame


def reversals(signal: np.ndarray, size: float) -> int:
    """How many peaks and troughs stand out by `size`."""
    return sum(len(find_peaks(sign * signal, prominence=size)[0]) for sign in (1, -1))


class Body:
    """Arrays over frames, in metres, seconds and degrees. Pairs are [frames, (left, right), ...].

    Directions turn with the hips: X is to the left, Y up and Z ahead.
    """

    def __init__(self, clip: Clip) -> None:
        self.fps = clip.fps
        world, turned = clip.joint_positions(), clip.world_rotations()
        radians = heading(turned[:, 0], clip.fps)
        unturn = about_y(radians)
        local = (world - clip.root[:, None] * (1, 0, 1)) @ unturn

        def pair(part: str, of: np.ndarray = local) -> np.ndarray:
            return of[:, [JOINT[side + part] for side in SIDES]]

        self.heading = np.degrees(radians)
        self.turn_rate = self.smooth(self.rate(self.heading), 0.2)
        self.ground = clip.root[:, [0, 2]]
        velocity = np.einsum("fi,fij->fj", self.rate(clip.root), unturn)
        self.leftward, self.forward = self.smooth(velocity[:, [0, 2]], 0.15).T
        self.speed = np.hypot(self.leftward, self.forward)
        self.height = clip.root[:, 1]
        self.head_height = world[:, JOINT["Head"], 1]

        back = local[:, JOINT["Neck"]] - local[:, 0]
        self.lean = np.degrees(np.arctan2(back[:, 2], back[:, 1]))
        self.side_lean = np.degrees(np.arctan2(back[:, 0], np.hypot(back[:, 1], back[:, 2])))
        across = pair("Arm")[:, 0] - pair("Arm")[:, 1]
        self.twist = np.degrees(np.arctan2(-across[:, 2], across[:, 0]))

        gaze = np.einsum("fi,fij->fj", turned[:, JOINT["Head"], :, 2], turned[:, JOINT["Spine2"]])
        self.gaze_left = np.degrees(np.arctan2(gaze[:, 0], gaze[:, 2]))
        gaze_up = np.degrees(np.arcsin(gaze[:, 1].clip(-1, 1)))
        self.gaze_up = gaze_up - np.median(gaze_up)  # head markers sit differently on everyone

        self.hands, self.feet, self.knees = pair("Hand"), pair("Foot"), pair("Leg")
        self.elbows = pair("ForeArm")
        # From shoulder to wrist, with X outward for both arms.
        self.arms = (self.hands - pair("Arm")) * [(1, 1, 1), (-1, 1, 1)]
        self.hand_to_head = np.linalg.norm(self.hands - local[:, [JOINT["Head"]]], axis=-1)
        self.hand_speed = np.linalg.norm(self.rate(self.arms), axis=-1)
        self.foot_speed = np.linalg.norm(self.rate(pair("Foot", world)), axis=-1)
        self.leg_reach = np.linalg.norm(self.feet - pair("UpLeg"), axis=-1)
        self.clearance = contacts.clearance(world).reshape(-1, 2, 2).min(axis=2)
        toes = pair("Foot", turned)[..., 2].sum(axis=1)
        self.feet_heading = np.degrees(np.unwrap(np.arctan2(toes[:, 0], toes[:, 2])))
        self.effort = self.smooth(np.linalg.norm(self.rate(world), axis=-1).mean(axis=1), 0.1)

        self.upright = (
            (self.height > 0.86) & (np.abs(self.lean) < 24) & (np.abs(self.side_lean) < 14)
        )
        self.arm_down = self.arms[..., 1] < -0.33
        self.arms_down = self.arm_down.all(axis=1)
        self.feet_down = self.clearance.max(axis=1) < 0.07
        self.airborne = self.clearance.min(axis=1) > 0.05
        self.stride = np.abs(self.feet[:, 0, 2] - self.feet[:, 1, 2])

    def __len__(self) -> int:
        return len(self.height)

    def frames(self, seconds: float) -> int:
        return round(seconds * self.fps)

    def rate(self, signal: np.ndarray) -> np.ndarray:
        return np.gradient(signal, axis=0) * self.fps

    def smooth(self, signal: np.ndarray, seconds: float) -> np.ndarray:
        return gaussian_filter1d(signal * 1.0, seconds * self.fps, axis=0, mode="nearest")

    def widen(self, frames: Frames, before_s: float, after_s: float) -> Frames:
        start, stop = frames.start - self.frames(before_s), frames.stop + self.frames(after_s)
        return slice(max(0, start), min(len(self), stop))

    def hump(self, signal: np.ndarray, top: Frames, most_s: float, least_rate: float = 0) -> Frames:
        """`top`, and the slopes that lead up to it and down from it."""
        limits = self.frames(most_s), least_rate / self.fps
        return slice(
            valley(signal, top.start, -1, *limits), valley(signal, top.stop - 1, 1, *limits) + 1
        )

    def turned(self, frames: Frames) -> float:
        return float(self.heading[frames.stop - 1] - self.heading[frames.start])

    def moved(self, frames: Frames) -> np.ndarray:
        """(leftward, forward) metres, as seen from the first frame."""
        x, z = self.ground[frames.stop - 1] - self.ground[frames.start]
        return (np.array([x, 0, z]) @ about_y(np.radians(self.heading[frames.start])))[[0, 2]]

    def stays(self, frames: Frames, metres: float = 0.4, degrees: float = 40) -> bool:
        return bool(np.hypot(*self.moved(frames)) < metres and abs(self.turned(frames)) < degrees)
