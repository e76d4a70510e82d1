"""Reading text, and writing files so that a failure never damages what was there."""

import os
from pathlib import Path
from uuid import uuid4

from engine.errors import FineMotionError


def read_text(path: Path, most_bytes: int) -> str:
    """The UTF-8 text of a file no larger than `most_bytes`."""
    try:
        if path.stat().st_size > most_bytes:
            raise FineMotionError(f"{path} is larger than the limit of {most_bytes / 1e6:g} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise FineMotionError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise FineMotionError(f"cannot read {path}: {error.strerror}") from error


def write_bytes(path: Path, content: bytes) -> None:
    """Replace `path` in one step, making its folder if need be."""
    partial = path.parent / f".{uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FineMotionError(f"cannot write {path}: {error.strerror}") from error


def check_version(version: int, newest: int, file: Path | str) -> None:
    if version > newest:
        raise FineMotionError(
            f"{file} is in format {version} and this program reads up to {newest}; update it"
        )
