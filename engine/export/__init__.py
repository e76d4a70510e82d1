"""From clips to a file: the edits, the skeleton or character, and the format."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from engine.export.options import ExportOptions
from engine.files import write_bytes
lazy from engine.characters import Character, load_character
lazy from engine.export.staging import encode
lazy from engine.motion.clip import Clip

__all__ = ["ExportOptions", "export"]


def export(
    clips: Clip | Mapping[str, Clip],
    path: str | PathLike[str],
    options: ExportOptions = ExportOptions(),  # noqa: B008
    character: Character | str | PathLike[str] | None = None,
) -> None:
    """Write a clip, or several by name, in the format that the suffix names.

    A file of that name is replaced only once the new one is complete. `character` is one that
    is loaded, or its file.
    """
    if isinstance(character, str | PathLike):
        character = load_character(character)
    write_bytes(Path(path), encode(clips, Path(path), options, character))
