"""BVH text: any skeleton in or out."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.formats.scene import Scene
from engine.motion.clip import DEFAULT_FPS, Clip
from engine.motion.rig import MOST_JOINTS, RigMotion
from engine.motion.rotations import euler_curves

MOST_BYTES = 200_000_000
MOST_POSES = 20_000_000  # frames times joints
LONGEST_S = 4 * 3600
LARGEST_VALUE = 1e9
_ORDER = "ZXY"
_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation")}
_ENTRY = re.compile(
    r"\b(?:ROOT|JOINT)[ \t]++(?P<name>[^{\n]{0,500}+)\s*\{"
    r"|(?P<end>\bEnd[ \t]+Site)[^{\n]{0,500}+\s*\{"
    r"|(?P<close>\})|\bOFFSET(?P<offset>(?:\s+[^\s}]+){3})"
    r"|\bCHANNELS\s+\d+(?P<channels>(?:\s+\w+tion\b)*)",
    re.IGNORECASE,
)
_TIMING = re.compile(r"\s*Frames\s*:\s*(\d{1,9})\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)


@dataclass
class _Joint:
    name: str
    parent: int
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)


def _numbers(text: str, where: str) -> np.ndarray:
    try:
        numbers = np.array(text.split(), dtype=float)
    except ValueError as error:
        raise FineMotionError(f"{where}: {error!s:.80}") from error
    if not np.isfinite(numbers).all():
        raise FineMotionError(f"{where} has a value that is not a finite number")
    if np.abs(numbers).max(initial=0) > LARGEST_VALUE:
        raise FineMotionError(f"{where} has a value beyond the limit of {LARGEST_VALUE:,.0f}")
    return numbers


def _hierarchy(header: str) -> list[_Joint]:
    joints: list[_Joint] = []
    opened: list[int] = []
    for entry in _ENTRY.finditer(header):
        if entry.lastgroup in ("name", "end"):
            if joints and not opened:
                raise FineMotionError("the BVH has more than one skeleton, or a stray brace")
            if len(joints) == MOST_JOINTS:
                raise FineMotionError(f"the BVH has more than the limit of {MOST_JOINTS} joints")
            joints.append(_Joint((entry["name"] or "").strip(), opened[-1] if opened else -1))
            opened.append(len(joints) - 1)
        elif not opened:
            raise FineMotionError("the braces of the BVH hierarchy do not match")
        elif entry["close"]:
            opened.pop()
        elif entry["offset"]:
            joints[opened[-1]].offset = _numbers(entry["offset"], "an OFFSET")
        else:
            joints[opened[-1]].channels = channels = entry["channels"].lower().split()
            if unknown := set(channels) - _CHANNELS:
                raise FineMotionError(f"unknown BVH channel {min(unknown)}")
    if opened or not joints:
        raise FineMotionError("the BVH hierarchy is missing or cut off")
    return joints


def _frames(motion: str, joints: int, width: int) -> tuple[np.ndarray, float]:
    """The [frames, width] channel values, and the frame rate."""
    timing = _TIMING.match(motion)
    if not timing:
        raise FineMotionError("the BVH has no 'Frames:' and 'Frame Time:' after MOTION")
    frames, (frame_time,) = int(timing[1]), _numbers(timing[2], "the frame time")
    if frames == 0 or not 1e-4 <= frame_time <= 1:
        raise FineMotionError(f"the BVH has {frames} frames of {frame_time:g} s each")
    if frames * frame_time > LONGEST_S:
        raise FineMotionError(f"the BVH lasts longer than the limit of {LONGEST_S / 3600:g} hours")
    if frames * joints > MOST_POSES:
        raise FineMotionError(
            f"the BVH has {frames} frames; the limit for its {joints} joints "
            f"is {MOST_POSES // joints}"
        )
    values = _numbers(motion[timing.end() :], "the BVH motion")
    if len(values) != frames * width:
        fault = "is cut off" if len(values) < frames * width else "has too many values"
        raise FineMotionError(
            f"the BVH {fault}: {len(values)} values for {frames} frames of {width} channels"
        )
    fps = 1 / frame_time  # 0.033333 means 30, but 0.033367 means 29.97
    return values.reshape(frames, width), round(fps) if abs(fps / round(fps) - 1) < 5e-4 else fps


def parse(text: str, still: bool = False) -> RigMotion:
    """Position channels replace a joint's offset, as they do in Blender. Where they stay near
    zero, which would leave no bone, they are added to it.

    With `still`, a skeleton that has no frames is accepted too.
    """
    parts = re.split(r"(?im)^[ \t]*MOTION\b", text, maxsplit=1)
    if len(parts) < 2 and not still:
        raise FineMotionError("not a BVH file, or one cut off before its MOTION section")
    joints = _hierarchy(parts[0])
    width = sum(len(joint.channels) for joint in joints)
    if still and (len(parts) < 2 or re.match(r"(?i)\s*(Frames\s*:\s*0\b|$)", parts[1])):
        values, fps = np.zeros((1, width)), DEFAULT_FPS
    else:
        values, fps = _frames(parts[1], len(joints), width)

    rest = np.array([joint.offset for joint in joints])
    offsets = np.tile(rest, (len(values), 1, 1))
    rotations = np.tile(np.eye(3), (len(values), len(joints), 1, 1))
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        for channel in joint.channels:
            axis, column = "xyz".index(channel[0]), next(columns)
            if channel.endswith("position"):
                offsets[:, index, axis] = column
            else:
                turn = Rotation.from_rotvec(np.outer(column, np.eye(3)[axis]), degrees=True)
                rotations[:, index] = rotations[:, index] @ turn.as_matrix()
    unmoved = np.abs(offsets).max(axis=(0, 2)) < 0.1 * np.abs(rest).max(axis=1)
    offsets[:, 1:] += (rest * unmoved[:, None])[1:]
    names, parents = zip(*((joint.name, joint.parent) for joint in joints), strict=True)
    return RigMotion(names, parents, rest, offsets, rotations, float(fps))


@contextmanager
def solving() -> Iterator[None]:
    """Around retargeting, which finds no rotation for a trunk that has no width or no height."""
    try:
        yield
    except ValueError as error:
        raise FineMotionError(
            "its hips, shoulders or spine lie on one spot or line; check their OFFSETs"
        ) from error


def _header(scene: Scene, number: str) -> tuple[list[str], list[int]]:
    """The lines of the hierarchy, and the joints that have channels, in the file's order."""
    armature, moved, up = scene.armature, scene.takes[0].moves, scene.turn[:, 1]
    turns = " ".join(f"{axis}rotation" for axis in _ORDER)
    lines, order = [], []

    def offset(values: np.ndarray) -> str:
        return "OFFSET " + " ".join(number % value for value in values.round(9) + 0.0)

    pending: list[tuple[int, int | None]] = [(0, 0)]  # None closes a joint
    while pending:
        depth, bone = pending.pop()
        if bone is None:
            lines.append("\t" * depth + "}")
            continue
        rest, children = armature.rest_offsets[bone], armature.children(bone)
        if bone in armature.tips:
            title, body = "End Site", [offset(rest)]
        else:
            order.append(bone)
            name = re.sub(r"[{}\x00-\x1f]", "_", armature.names[bone])
            title = f"{'JOINT' if bone else 'ROOT'} {name}"
            channels = f"3 {turns}"
            if bone in moved or not bone:
                channels = f"6 Xposition Yposition Zposition {turns}"
            # Some importers add position channels to the OFFSET, and some replace it.
            zeroed = bone in moved and not scene.character
            body = [offset(rest * (not zeroed)), f"CHANNELS {channels}"]
            if not children:
                level = rest - min(rest @ up, 0) * up  # or a toe would point into the floor
                body += ["End Site", "{", "\t" + offset(level / 2), "}"]
        lines += ["\t" * depth + line for line in (title, "{", *("\t" + line for line in body))]
        pending += [(depth, None), *((depth + 1, child) for child in reversed(children))]
    return lines, order


def write(scene: Scene) -> bytes:
    scene = scene.unrolled()
    (take,), number = scene.takes, "%.6f" if scene.unit > 0.1 else "%.4f"
    lines, order = _header(scene, number)
    keyed = euler_curves(np.stack(list(take.turns.values()), axis=1), _ORDER)
    angles, still = dict(zip(take.turns, keyed.swapaxes(0, 1), strict=True)), 0 * take.clip.root
    moves = {0: still + scene.armature.rest_offsets[0]} | take.moves
    columns = [
        part for b in order for part in (moves.get(b), angles.get(b, still)) if part is not None
    ]
    timing = [f"Frames: {len(take.clip)}", f"Frame Time: {1 / take.clip.fps:.9f}"]
    content = io.BytesIO()
    content.write("\n".join(["HIERARCHY", *lines, "MOTION", *timing, ""]).encode())
    np.savetxt(content, np.hstack(columns), number)
    return content.getvalue()


def encode(clip: Clip) -> bytes:
    """The clip on our skeleton, in centimetres."""
    return write(Scene.of(clip).in_space(np.eye(3), 0.01))
