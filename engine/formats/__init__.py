"""Motion files, chosen by suffix from one table."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from engine.errors import FineMotionError, located
from engine.files import read_text
from engine.formats import arrays, bvh, fbx, gltf, sheet, video
from engine.formats.scene import Scene
from engine.motion.clip import Clip
from engine.motion.retarget import retarget
lazy from engine.humanml3d.arrays import read_clip  # it needs this package's bone names


@dataclass(frozen=True)
class Format:
    title: str
    write: Callable[[Scene], bytes]
    # The export options that apply, "character", and "several" if a file can hold many takes.
    takes: frozenset[str]
    unit: float = 1.0  # metres, unless the options say otherwise
    filmed: bool = False  # it shows a body, so it needs one


_EDITS = frozenset({"steps", "root_motion", "loop", "mirror"})
_TIMED = _EDITS | {"fps"}
_RIGGED = _TIMED | {"preset", "t_pose"}
_SPACE = {"units", "up"}
_SKINNED = _RIGGED | {"mesh", "character", "several"}

FORMATS = {
    ".bvh": Format("BVH motion", bvh.write, _RIGGED | _SPACE | {"character"}, unit=0.01),
    ".fbx": Format("FBX animation", fbx.write, _SKINNED | _SPACE, unit=0.01),
    ".glb": Format("glTF binary", gltf.write_binary, _SKINNED),
    ".gltf": Format("glTF text", gltf.write_text, _SKINNED),
    ".npz": Format("NumPy joints and rotations", arrays.write_joints, _RIGGED | _SPACE),
    ".smpl.npz": Format("SMPL, as in AMASS", arrays.write_smpl, _TIMED | {"t_pose", "character"}),
    ".mp4": Format("MP4 video", video.write_mp4, _TIMED | {"character"}, filmed=True),
    ".gif": Format("Animated GIF", video.write_gif, _TIMED | {"character"}, filmed=True),
    ".png": Format("Contact sheet", lambda scene: sheet.encode(scene.takes[0].clip), _EDITS),
}


def suffix_of(path: Path) -> str:
    """The longest key of `FORMATS` that the name ends in."""
    found = [suffix for suffix in FORMATS if path.name.lower().endswith(suffix)]
    if not found:
        raise FineMotionError(f"cannot write {path.name}: its suffix must be {', '.join(FORMATS)}")
    return max(found, key=len)


def format_of(path: Path) -> Format:
    return FORMATS[suffix_of(path)]


def load(path: str | PathLike[str]) -> Clip:
    """Any humanoid BVH file, or HumanML3D's features or joints as .npy, on our skeleton."""
    path = Path(path)
    if path.suffix.lower() == ".npy":
        return read_clip(path)
    if path.suffix.lower() != ".bvh":
        raise FineMotionError(f"cannot read {path.name}: only .bvh and .npy files can be read")
    text = read_text(path, bvh.MOST_BYTES)
    with located(str(path)):
        rig = bvh.parse(text)
        with bvh.solving():
            return retarget(rig)
