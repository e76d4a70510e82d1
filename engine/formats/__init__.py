"""Motion files, chosen by suffix from one table."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from engine.errors import FineMotionError, located
from engine.files import read_text, write_bytes
from engine.formats import bvh, fbx, gltf, sheet
from engine.motion.clip import Clip
from engine.motion.retarget import retarget


@dataclass(frozen=True)
class Format:
    title: str
    encode: Callable[[Clip], bytes]


FORMATS = {
    ".bvh": Format("BVH motion", bvh.encode),
    ".fbx": Format("FBX animation", fbx.encode),
    ".glb": Format("glTF binary", gltf.encode),
    ".png": Format("Contact sheet", sheet.encode),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise FineMotionError(f"cannot write {path.name}: its suffix must be {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def save(clip: Clip, path: Path) -> None:
    write_bytes(path, format_of(path).encode(clip))


def load(path: str | PathLike[str]) -> Clip:
    """Any humanoid BVH file, on our skeleton."""
    path = Path(path)
    if path.suffix.lower() != ".bvh":
        raise FineMotionError(f"cannot read {path.name}: only .bvh files can be read")
    text = read_text(path, bvh.MOST_BYTES)
    with located(str(path)):
        return retarget(bvh.parse(text))
