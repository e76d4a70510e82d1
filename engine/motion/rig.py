"""Motion on somebody else's skeleton, and which of its joints are which."""

import re
from dataclasses import dataclass

import numpy as np

from engine.errors import FineMotionError
from engine.motion import kinematics
from engine.motion.skeleton import SIDES


@dataclass(frozen=True, eq=False)
class RigMotion:
    """Any skeleton in motion, in its file's own units and axes. Bone ends count as joints."""

    names: tuple[str, ...]  # a bone's end has an empty name
    parents: tuple[int, ...]  # parents come first; the root's is -1
    rest_offsets: np.ndarray  # [joints, 3]
    offsets: np.ndarray  # [frames, joints, 3]; the root's is its position
    local_rotations: np.ndarray  # [frames, joints, 3, 3]
    fps: float

    def world(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions [frames, joints, 3] and rotations [frames, joints, 3, 3]."""
        turned = kinematics.to_world(self.local_rotations, self.parents)
        return kinematics.positions(self.offsets[:, 0], turned, self.parents, self.offsets), turned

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


_HELPERS = {"twist", "roll", "ik", "pole", "target", "end", "nub", "001", "002"}


def _words(name: str) -> list[str]:
    """'mixamorig:LeftForeArm' gives left, fore, arm; 'lhand' gives l, hand."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", re.split(r"[:|]", name)[-1])
    joined = r"^(left|right|l|r)(?=hand|wrist|foot|ankle)"
    return " ".join(re.sub(joined, r"\1 ", word.lower()) for word in words).split()


def _find(rig: RigMotion, parts: set[str], side: str = "") -> int:
    """The joint nearest the root that is named as one of `parts`, on that side."""
    for joint, name in enumerate(rig.names):
        words = set(_words(name))
        if words & parts and not words & _HELPERS and (not side or words & {side, side[0]}):
            return joint
    wanted = f"{side} {' or '.join(sorted(parts))}".strip()
    raise FineMotionError(f"the skeleton is not a humanoid: it has no joint named as a {wanted}")


def _fork(rig: RigMotion, first: int, second: int) -> int:
    return max(set(rig.lineage(first)) & set(rig.lineage(second)))


def _limb(rig: RigMotion, fork: int, end: int) -> list[int]:
    """The joints that bend, from below `fork` down to `end`."""
    line = [j for j in rig.lineage(end) if j > fork and not _HELPERS & set(_words(rig.names[j]))]
    if len(line) < 3:
        raise FineMotionError(
            f"the skeleton is not a humanoid: the limb of {rig.names[end]} has too few joints"
        )
    return line


def match_joints(rig: RigMotion) -> dict[str, int]:
    """For each of our joints, the rig's joint that moves it.

    Names find only the head, wrists and ankles. The rest follows from the tree, because rigs
    disagree on what a "shoulder", a "hip" or a "leg" is.
    """
    wrists = [_find(rig, {"hand", "wrist"}, side.lower()) for side in SIDES]
    ankles = [_find(rig, {"foot", "ankle"}, side.lower()) for side in SIDES]
    head = _find(rig, {"head"})
    hips, chest = _fork(rig, *ankles), _fork(rig, *wrists)
    neck = next((j for j in rig.lineage(head) if j > _fork(rig, chest, head)), head)

    # Our lower spine bones copy whichever of the rig's covers the same height up the back.
    spine = [j for j in rig.lineage(chest) if j >= _fork(rig, hips, chest)]
    heights = np.cumsum([0, *np.linalg.norm(rig.rest_offsets[[*spine[1:], neck]], axis=1)])
    low, middle = np.searchsorted(heights[1:-1], heights[-1] * np.array([0.3, 0.55]))
    match = {"Hips": hips, "Spine": spine[low], "Spine1": spine[middle], "Spine2": chest}
    match |= {"Neck": neck, "Head": head}
    for side, wrist, ankle in zip(SIDES, wrists, ankles, strict=True):
        arm = [chest, *_limb(rig, chest, wrist)][-4:]
        leg = [*_limb(rig, hips, ankle)[-3:], (rig.children(ankle) or [ankle])[0]]
        parts = ("Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase")
        match |= {side + part: joint for part, joint in zip(parts, arm + leg, strict=True)}
    return match
