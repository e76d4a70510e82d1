"""Somebody else's skeleton, motion on it, and which of its joints are which."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.errors import FineMotionError
from engine.motion import kinematics
from engine.motion.rotations import frame, unit
from engine.motion.skeleton import SIDES

MOST_JOINTS = 1000
ARM, LEG = ("Arm", "ForeArm", "Hand"), ("UpLeg", "Leg", "Foot")
Match = dict[str, int]  # for each of our joints, the rig's joint that moves it


@dataclass(frozen=True, eq=False)
class Rig:
    """Any skeleton, in its file's own units and axes. Bone ends count as joints."""

    names: tuple[str, ...]  # a bone's end may have an empty name
    parents: tuple[int, ...]  # parents come first; the root's is -1
    rest_offsets: np.ndarray  # [joints, 3]

    def rest_positions(self) -> np.ndarray:
        """[joints, 3], with every rotation at zero."""
        unturned = np.tile(np.eye(3), (len(self.names), 1, 1))
        return kinematics.positions(np.zeros(3), unturned, self.parents, self.rest_offsets)

    def lineage(self, joint: int) -> list[int]:
        """The joints from the root down to this one."""
        line = [joint]
        while self.parents[line[-1]] >= 0:
            line.append(self.parents[line[-1]])
        return line[::-1]

    def children(self, joint: int) -> list[int]:
        return [child for child, parent in enumerate(self.parents) if parent == joint]

    def fork(self, first: int, second: int) -> int:
        """The last joint that the two have in common."""
        return max(set(self.lineage(first)) & set(self.lineage(second)))


@dataclass(frozen=True, eq=False)
class RigMotion(Rig):
    offsets: np.ndarray  # [frames, joints, 3]; the root's is its position
    local_rotations: np.ndarray  # [frames, joints, 3, 3]
    fps: float

    def world(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions [frames, joints, 3] and rotations [frames, joints, 3, 3]."""
        turned = kinematics.to_world(self.local_rotations, self.parents)
        return kinematics.positions(self.offsets[:, 0], turned, self.parents, self.offsets), turned


def standing_frame(rest: np.ndarray, match: Match) -> np.ndarray | None:
    """The left, up and forward columns of a pose [joints, 3]; None unless it stands upright."""

    def towards(end: str, start: str) -> np.ndarray:
        return unit(rest[match[end]] - rest[match[start]])

    back, left = towards("Neck", "Hips"), towards("LeftUpLeg", "RightUpLeg")
    legs = [towards(side + "UpLeg", side + "Foot") for side in SIDES]
    if min(back @ leg for leg in legs) < 0.8 or towards("LeftArm", "RightArm") @ left < 0.8:
        return None
    facing = frame(left, back)
    upright = np.round(facing)  # a rig's back is never quite vertical, but its axes are
    return upright if np.allclose(upright @ upright.T, np.eye(3)) else facing


_TWISTS = {"twist", "roll", "001", "002"}
_HELPERS = _TWISTS | {"ik", "fk", "pole", "target", "end", "nub", "leaf", "mch", "org", "tweak"}
_ENDS = {ARM: {"hand", "wrist"}, LEG: {"foot", "ankle"}}
# How far along its chain, from the trunk to the tip, each joint lies: in a skeleton that goes on
# past the last of them, and in one that ends there.
_SHARES = {
    ARM: ((0.28, 0.57, 0.83), (0.33, 0.69, 1.0)),
    LEG: ((0.1, 0.47, 0.84), (0.12, 0.56, 1.0)),
    ("Neck", "Head"): ((0.4, 0.65), (0.63, 1.0)),
}
_LONGEST_CHAIN, _MOST_NAMESAKES = 24, 8


def _words(name: str) -> set[str]:
    """'mixamorig:LeftForeArm' gives left, fore, arm; 'lhand' gives l, hand."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", re.split(r"[:|]", name)[-1])
    joined = r"^(left|right|l|r)(?=hand|wrist|foot|ankle)|(twist|roll)$"
    spaced = (re.sub(joined, r" \g<0> ", word.lower()) for word in words)
    return set(" ".join(spaced).split())


def is_twist(name: str) -> bool:
    """Whether a bone inside a limb is named as one that shares out its twist."""
    return bool(_words(name) & _TWISTS)


def _named(rig: Rig, parts: set[str], side: str = "") -> list[int]:
    """The joints that are named as one of `parts` on that side, parents first."""
    return [
        joint
        for joint, words in enumerate(map(_words, rig.names))
        if words & parts and not words & _HELPERS and (not side or words & {side, side[0]})
    ]


def _by_name(rig: Rig) -> Match:
    """Names find only the head, wrists and ankles. The rest follows from the tree, because rigs
    disagree on what a "shoulder", a "hip" or a "leg" is."""
    heads = _named(rig, {"head"})
    match = {"Head": heads[0]} if heads else {}
    for limb, words in _ENDS.items():
        ends = {side: _named(rig, words, side.lower())[:_MOST_NAMESAKES] for side in SIDES}
        for side, other in (SIDES, SIDES[::-1]):
            for end in ends[side]:
                fork = max((rig.fork(end, twin) for twin in ends[other]), default=0)
                below = [joint for joint in rig.lineage(end) if joint > fork]
                line = [joint for joint in below if not _HELPERS & _words(rig.names[joint])]
                if len(line) >= len(limb):
                    match |= zip((side + part for part in limb), line[-3:], strict=True)
                    break
    return match


def _along(rig: Rig, rest: np.ndarray, fork: int, tip: int, parts: tuple[str, ...]) -> Match:
    """The joints between `fork` and `tip` that are spaced most as a person's `parts` are."""
    line = [joint for joint in rig.lineage(tip) if joint >= fork]
    lengths = np.linalg.norm(np.diff(rest[line], axis=0), axis=1).cumsum()
    if not len(parts) <= len(lengths) <= _LONGEST_CHAIN or not lengths[-1]:
        return {}
    choices = np.array(list(combinations(range(len(lengths)), len(parts))))
    shares = lengths[choices, None] / lengths[-1]
    misses = np.linalg.norm(shares - np.transpose(_SHARES[parts]), axis=1)
    if not rig.names[tip] or _HELPERS & _words(rig.names[tip]):  # only the end of a bone
        misses[choices[:, -1] == len(lengths) - 1] += 1
    if len(parts) == len(ARM):  # the two long bones of a limb are much alike
        upper, lower = np.diff(shares, axis=1).swapaxes(0, 1)
        misses += np.abs(upper - lower) / 2
    best = choices[misses.min(axis=1).argmin()]
    return {part: line[place + 1] for part, place in zip(parts, best, strict=True)}


def _by_shape(rig: Rig, up: np.ndarray, across: np.ndarray) -> Match:
    """The limbs and head of a body that stands along `up`, its arms out along `across`."""
    rest = rig.rest_positions()
    height, out = rest @ up, rest @ across
    depth = np.array([len(rig.lineage(joint)) for joint in range(len(rest))])
    # Targets and props hang straight from the root. Limbs do not.
    tips = np.array([j for j in np.flatnonzero(depth > 3) if j not in rig.parents])
    if len(tips) < 5:
        return {}
    high = height[tips] > (2 * height[tips].min() + height[tips].max()) / 3
    if not high.any():
        return {}
    hands = [tips[high][(sign * out[tips[high]]).argmax()] for sign in (1, -1)]
    chest = rig.fork(*hands)
    halves = [tips[sign * (out[tips] - out[chest]) > 0] for sign in (1, -1)]
    above = [tip for tip in tips if all(rig.fork(tip, hand) == chest for hand in hands)]
    if not (above and len(halves[0]) and len(halves[1])):
        return {}
    feet = [half[height[half].argmin()] for half in halves]
    arms = [_along(rig, rest, chest, hand, ARM) for hand in hands]
    legs = [_along(rig, rest, rig.fork(*feet), foot, LEG) for foot in feet]
    head = _along(rig, rest, chest, max(above, key=height.__getitem__), ("Neck", "Head"))
    if not all([*arms, *legs, head]):
        return {}
    toes = rest[feet[0]] - rest[legs[0]["Foot"]]
    sides = SIDES if toes @ np.cross(across, up) >= 0 else SIDES[::-1]
    match = head
    for side, arm, leg in zip(sides, arms, legs, strict=True):
        match |= {side + part: joint for part, joint in (arm | leg).items()}
    facing = standing_frame(rest, match | {"Hips": rig.fork(*feet)})
    return match if facing is not None and len(set(match.values())) == len(match) else {}


def _missing(match: Match) -> list[str]:
    ends = ["Head", *(side + limb[-1] for limb in (ARM, LEG) for side in SIDES)]
    return [name for name in ends if name not in match]


def _completed(rig: Rig, limbs: Match) -> Match:
    """Adds the trunk, the collarbones and the toes. Where the rig lacks one, a neighbour serves."""
    hips, chest = (rig.fork(*(limbs[side + end] for side in SIDES)) for end in ("Foot", "Hand"))
    head = limbs["Head"]
    neck = next((j for j in rig.lineage(head) if j > rig.fork(chest, head)), head)

    # Our lower spine bones copy whichever of the rig's covers the same height up the back.
    spine = [j for j in rig.lineage(chest) if j >= rig.fork(hips, chest)]
    heights = np.cumsum([0, *np.linalg.norm(rig.rest_offsets[[*spine[1:], neck]], axis=1)])
    low, middle = np.searchsorted(heights[1:-1], heights[-1] * np.array([0.3, 0.55]))
    match = limbs | {"Hips": hips, "Spine": spine[low], "Spine1": spine[middle], "Spine2": chest}
    match["Neck"] = neck
    toes = _named(rig, {"toe", "toes", "ball"})
    for side in SIDES:
        ankle, above = match[side + "Foot"], rig.lineage(match[side + "Arm"])[:-1]
        collar = [j for j in above if j > chest and not _HELPERS & _words(rig.names[j])]
        below = [toe for toe in toes if ankle in rig.lineage(toe)[:-1]] + rig.children(ankle)
        match[side + "Shoulder"] = [chest, *collar][-1]
        match[side + "ToeBase"] = [*below, ankle][0]
    return match


def guess_joints(rig: Rig) -> Match:
    """As many of our joints as can be found, by name or else by the shape of the rest pose."""
    match = _by_name(rig)
    x, y, z = np.eye(3)
    for up, across in ((y, x), (z, x), (y, z), (z, y)):
        if _missing(match):
            match = _by_shape(rig, up, across) | match
    return match if _missing(match) else _completed(rig, match)


def match_joints(rig: Rig) -> Match:
    """All of our joints, or an error that names what the rig lacks."""
    match = guess_joints(rig)
    if missing := _missing(match):
        parts = ", ".join(re.sub(r"\B(?=[A-Z])", " ", name).lower() for name in missing)
        raise FineMotionError(
            f"the skeleton is not a humanoid: neither its names nor its shape show a {parts}"
        )
    return match
