"""Rotation matrices [..., 3, 3] from directions, and curves through them."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation


def unit(vectors: np.ndarray) -> np.ndarray:
    """[..., n] vectors scaled to length 1; a zero vector stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    return vectors / np.maximum(lengths, 1e-9)[..., None]


def frame(primary: np.ndarray, secondary: np.ndarray) -> np.ndarray:
    """The rotation that takes X exactly onto `primary` and Y as near as it can to `secondary`."""
    x = unit(primary)
    z = unit(np.cross(x, secondary))
    return np.stack([np.broadcast_to(x, z.shape), np.cross(z, x), z], axis=-1)


def between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The smallest rotation that turns direction `start` [..., 3] onto direction `end`."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    cosine = (start * end).sum(axis=-1, keepdims=True)
    # Opposite directions: any perpendicular axis will do.
    perpendicular = np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
    axis = np.where(cosine < -1 + 1e-9, perpendicular, np.cross(start, end))
    return Rotation.from_quat(np.concatenate([axis, 1 + cosine], axis=-1)).as_matrix()


def about_y(radians: np.ndarray | float) -> np.ndarray:
    """Turns about the vertical; positive is to the left."""
    return Rotation.from_rotvec(np.multiply.outer(radians, (0.0, 1.0, 0.0))).as_matrix()


def quaternions(rotations: np.ndarray) -> np.ndarray:
    """[frames, ..., 4] in xyzw order, with signs chosen so that no frame jumps from the last."""
    quats = Rotation.from_matrix(rotations, assume_valid=True).as_quat()
    flips = (quats[1:] * quats[:-1]).sum(axis=-1, keepdims=True) < 0
    quats[1:] *= np.cumprod(np.where(flips, -1.0, 1.0), axis=0)
    return quats


def interpolate(rotations: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """A smooth curve through [frames, ..., 3, 3] rotations, read at fractional frame numbers."""
    curve = CubicSpline(np.arange(len(rotations)), quaternions(rotations))
    return Rotation.from_quat(curve(frames)).as_matrix()


def euler_curves(rotations: np.ndarray, order: str) -> np.ndarray:
    """[frames, ..., 3] Euler angles in degrees that never jump where the motion does not.

    `order` is SciPy's: "ZXY" is Rz @ Rx @ Ry, and "xyz" is Rz @ Ry @ Rx.
    """
    angles = Rotation.from_matrix(rotations, assume_valid=True).as_euler(
        order, degrees=True, suppress_warnings=True
    )
    twins = angles * (1, -1, 1) + 180  # the other set of angles for the same rotation

    def change(curve: np.ndarray) -> np.ndarray:
        return np.abs((curve[1:] - angles[:-1] + 180) % 360 - 180).sum(axis=-1, keepdims=True)

    swapped = np.cumsum(change(twins) < change(angles), axis=0) % 2 == 1
    angles[1:] = np.where(swapped, twins[1:], angles[1:])
    return np.unwrap(angles, period=360, axis=0)


def blend(start: np.ndarray, end: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """`share` of the way from `start` to `end` by the shortest arc; `share` broadcasts to [...]."""
    turn = Rotation.from_matrix(start.swapaxes(-1, -2) @ end, assume_valid=True).as_rotvec()
    return start @ Rotation.from_rotvec(turn * np.expand_dims(share, -1)).as_matrix()


def heading(hips: np.ndarray, fps: float) -> np.ndarray:
    """[frames] unwrapped radians that the Hips [frames, 3, 3] are turned left of +Z.

    This is the twist about the vertical, so it stays defined lying down. It is smoothed over the
    sway of a stride, which also carries it through the upside-down moment of a flip.
    """
    facing = (hips[:, 0, 0] + hips[:, 2, 2]) + 1j * (hips[:, 0, 2] - hips[:, 2, 0])
    near = gaussian_filter1d(facing, 0.1 * fps, mode="nearest")
    far = gaussian_filter1d(facing, 0.5 * fps, mode="nearest")
    return np.unwrap(np.angle(near * np.abs(near) ** 2 + 0.3 * far))
