"""The user's own characters: reading them, mapping their bones and moving them."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path

from engine.characters.body import Body
from engine.characters.bvh_body import read_bvh
from engine.characters.character import Character
from engine.characters.gltf_body import read_gltf
from engine.characters.smpl_body import read_smpl
from engine.errors import FineMotionError

__all__ = ["READERS", "Character", "load_character"]

READERS: dict[str, Callable[[Path], Body]] = {
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".vrm": read_gltf,
    ".bvh": read_bvh,
    ".npz": read_smpl,
    ".pkl": read_smpl,
}


def load_character(
    path: str | PathLike[str], mapping: Mapping[str, str] | None = None
) -> Character:
    """`mapping` corrects the automatic one, as in `Character.remapped`.

    A character whose bones cannot all be mapped still loads: see `Character.problem`.
    """
    path = Path(path)
    if path.suffix.lower() not in READERS:
        raise FineMotionError(f"cannot use {path.name}: a character is {', '.join(READERS)}")
    return Character.of(path, READERS[path.suffix.lower()](path)).remapped(mapping or {})
