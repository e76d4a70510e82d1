"""HumanML3D's .npy files, and those that research models write. No pickle is ever loaded."""

import io
from pathlib import Path
from tokenize import TokenError

import numpy as np

from engine.errors import FineMotionError
from engine.files import write_bytes
from engine.humanml3d import body, features
from engine.motion.clip import Clip
from engine.script import LONGEST_SCRIPT_S

MOST_FRAMES = round(LONGEST_SCRIPT_S * body.FPS)
_JOINTS = (len(body.NAMES), 3)


def read_array(path: Path) -> np.ndarray:
    try:
        mapped = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise FineMotionError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError) as error:
        raise FineMotionError(
            f"{path} is cut off or is not a plain NumPy array; pickled objects are not read, "
            "so save one motion with numpy.save"
        ) from error
    if mapped.dtype.kind not in "fiu":
        raise FineMotionError(f"{path} does not hold numbers")
    if mapped.size > MOST_FRAMES * features.WIDTH:
        raise FineMotionError(f"{path} is longer than the limit of {MOST_FRAMES} frames")
    return np.array(mapped, np.float32)


def write_array(path: Path, array: np.ndarray) -> None:
    content = io.BytesIO()
    np.save(content, array.astype(np.float32))
    write_bytes(path, content.getvalue())


def read_clip(path: Path) -> Clip:
    """From [frames, 263] features, or joints as [frames, 22, 3] or [22, 3, frames]."""
    stored = read_array(path)
    array = stored.squeeze()
    if not np.isfinite(array).all():
        raise FineMotionError(f"{path} holds values that are not finite")
    if array.shape[1:] == (features.WIDTH,) and len(array):
        joints = features.to_joints(array)
        cause = "if it is normalised, multiply by Std.npy and add Mean.npy first"
    elif array.size and array.ndim == 3 and _JOINTS in (array.shape[1:], array.shape[:2]):
        joints = array if array.shape[1:] == _JOINTS else array.transpose(2, 0, 1)
        cause = "the joints must be positions, in SMPL's order"
    else:
        raise FineMotionError(
            f"{path} has the shape {list(stored.shape)}; one HumanML3D motion is "
            f"[frames, {features.WIDTH}] or [frames, {_JOINTS[0]}, 3], with at least 2 frames"
        )
    if len(joints) > MOST_FRAMES:
        raise FineMotionError(f"{path} is longer than the limit of {MOST_FRAMES} frames")
    if not body.is_human(joints):
        raise FineMotionError(f"the bones in {path} are not a person's; {cause}")
    return body.to_clip(joints)
