"""BVH text: any skeleton in, ours out."""

import io
import re
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.motion.clip import Clip
from engine.motion.rig import RigMotion
from engine.motion.rotations import euler_curves
from engine.motion.skeleton import NAMES, OFFSETS, PARENTS, TIPS

MOST_BYTES = 200_000_000
MOST_JOINTS = 1000
CENTIMETRES = 100.0
_ORDER = "ZXY"
_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation")}
_ENTRY = re.compile(
    r"\b(?:ROOT|JOINT)[ \t]+(?P<name>[^{\n]*)\s*\{|(?P<end>\bEnd[ \t]+Site)[^{\n]*\s*\{"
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
        raise FineMotionError(f"{where}: {error}") from error
    if not np.isfinite(numbers).all():
        raise FineMotionError(f"{where} has a value that is not a finite number")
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


def _frames(motion: str, width: int) -> tuple[np.ndarray, float]:
    """The [frames, width] channel values, and the frame rate."""
    timing = _TIMING.match(motion)
    if not timing:
        raise FineMotionError("the BVH has no 'Frames:' and 'Frame Time:' after MOTION")
    frames, (frame_time,) = int(timing[1]), _numbers(timing[2], "the frame time")
    if frames == 0 or not 1e-4 <= frame_time <= 1:
        raise FineMotionError(f"the BVH has {frames} frames of {frame_time:g} s each")
    values = _numbers(motion[timing.end() :], "the BVH motion")
    if len(values) != frames * width:
        fault = "is cut off" if len(values) < frames * width else "has too many values"
        raise FineMotionError(
            f"the BVH {fault}: {len(values)} values for {frames} frames of {width} channels"
        )
    fps = 1 / frame_time  # 0.033333 means 30, but 0.033367 means 29.97
    return values.reshape(frames, width), round(fps) if abs(fps / round(fps) - 1) < 5e-4 else fps


def parse(text: str) -> RigMotion:
    """Position channels replace a joint's offset, as they do in Blender."""
    parts = re.split(r"(?im)^[ \t]*MOTION\b", text, maxsplit=1)
    if len(parts) < 2:
        raise FineMotionError("not a BVH file, or one cut off before its MOTION section")
    joints = _hierarchy(parts[0])
    values, fps = _frames(parts[1], sum(len(joint.channels) for joint in joints))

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
    names, parents = zip(*((joint.name, joint.parent) for joint in joints), strict=True)
    return RigMotion(names, parents, rest, offsets, rotations, float(fps))


def _offset_line(metres: np.ndarray) -> str:
    return "OFFSET " + " ".join(f"{value:.4f}" for value in metres * CENTIMETRES)


def _joint_lines(joint: int) -> list[str]:
    turns = " ".join(f"{axis}rotation" for axis in _ORDER)
    channels = f"3 {turns}" if joint else f"6 Xposition Yposition Zposition {turns}"
    body = [_offset_line(OFFSETS[joint]), f"CHANNELS {channels}"]
    if NAMES[joint] in TIPS:
        body += ["End Site", "{", "\t" + _offset_line(np.array(TIPS[NAMES[joint]])), "}"]
    for child, parent in enumerate(PARENTS):
        if parent == joint:
            body += _joint_lines(child)
    return [f"{'JOINT' if joint else 'ROOT'} {NAMES[joint]}", "{", *("\t" + s for s in body), "}"]


def encode(clip: Clip) -> bytes:
    """Centimetres. Only the root moves and its OFFSET is zero, so all importers read it alike."""
    timing = [f"Frames: {len(clip)}", f"Frame Time: {1 / clip.fps:.9f}"]
    header = "\n".join(["HIERARCHY", *_joint_lines(0), "MOTION", *timing])
    angles = euler_curves(clip.local_rotations, _ORDER).reshape(len(clip), -1)
    content = io.BytesIO()
    np.savetxt(
        content, np.hstack([clip.root * CENTIMETRES, angles]), "%.4f", header=header, comments=""
    )
    return content.getvalue()
