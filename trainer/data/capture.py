"""The motion of a data folder, as clips on our skeleton at each take's own frame rate."""

import io
import zipfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from engine.errors import FineMotionError
from engine.formats import bvh
from engine.motion import solver
from engine.motion.clip import Clip
from engine.motion.retarget import retarget
from engine.motion.rotations import frame
from engine.motion.skeleton import SIDES
from trainer.data.catalogue import Take

# The 20 points of a positions file. The last of each leg is the tip of the toes.
POINT_NAMES = (
    *("Hips", "Neck", "Head", "HeadTip"),
    *(side + part for side in SIDES for part in ("Arm", "ForeArm", "Hand", "HandTip")),
    *(side + part for side in SIDES for part in ("UpLeg", "Leg", "Foot", "ToeBase")),
)
# CMU's root is this far behind the vertical through its hip joints (19 to 29 degrees by subject).
_PELVIS_TILT = Rotation.from_euler("x", 23, degrees=True).apply((0, 1, 0))


def from_positions(millimetres: np.ndarray, fps: float) -> Clip:
    """Solve [frames, 20, 3] positions."""
    if millimetres.ndim != 3 or millimetres.shape[1:] != (len(POINT_NAMES), 3):
        raise FineMotionError(f"positions are not [frames, {len(POINT_NAMES)}, 3]")
    points = dict(zip(POINT_NAMES, millimetres.swapaxes(0, 1) / 1000, strict=True))
    left, right = points["LeftUpLeg"], points["RightUpLeg"]
    pelvis_up = frame(left - right, points["Hips"] - (left + right) / 2) @ _PELVIS_TILT
    return solver.place(points, solver.solve_rotations(points, fps, pelvis_up), fps)


@lru_cache(maxsize=4)
def _archive(path: Path) -> Mapping[str, np.ndarray | bytes]:
    """The members of a zip or npz file; NumPy gives those that are not arrays as bytes."""
    try:
        return np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes()))
    except (OSError, zipfile.BadZipFile) as error:
        raise FineMotionError(f"cannot open {path.name}: {error}") from error


def _member(path: Path, name: str) -> np.ndarray | bytes:
    if name not in _archive(path):
        raise FineMotionError(f"not found in {path.name}")
    return _archive(path)[name]


def read_bvh(folder: Path, take: Take) -> Clip:
    content = bytes(_member(folder / "bvh.zip", take.bvh))
    with bvh.solving():
        return retarget(bvh.parse(content.decode("utf-8-sig", errors="replace")))


def read_positions(folder: Path, take: Take) -> Clip:
    if not take.positions_fps:
        raise FineMotionError("has neither a bvh nor a positions_fps")
    positions = _member(folder / f"{take.source}_positions.npz", take.name)
    return from_positions(np.asarray(positions), take.positions_fps)


def read(folder: Path, take: Take) -> Clip:
    return read_bvh(folder, take) if take.bvh else read_positions(folder, take)
