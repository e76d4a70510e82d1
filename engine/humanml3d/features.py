"""HumanML3D's 263 features a frame, with the oddities that its published files have."""

from itertools import accumulate

import numpy as np
from scipy.ndimage import gaussian_filter1d

from engine.humanml3d import body
from engine.humanml3d.body import INDEX, NAMES, PARENTS
from engine.motion.clip import Clip
from engine.motion.rotations import about_y, between, unit

# Speeds are a frame's worth. All is in the frame of the smoothed heading, above the pelvis.
_WIDTHS = {
    "turn": 1,  # half the angle to the next frame, positive to the right
    "travel": 2,  # x and z to the next frame, in that frame's heading
    "height": 1,
    "positions": 3 * (len(NAMES) - 1),
    "rotations": 6 * (len(NAMES) - 1),  # two columns of each bone's swing; they hold no twist
    "velocities": 3 * len(NAMES),
    "contacts": 4,
}
PARTS = {
    name: slice(end - width, end)
    for (name, width), end in zip(_WIDTHS.items(), accumulate(_WIDTHS.values()), strict=True)
}
WIDTH = sum(_WIDTHS.values())

_FEET = [INDEX[name] for name in ("LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase")]
_PLANTED = 0.002  # square metres moved in a frame
_HEADING_BLUR = 20  # frames
_X, _Y, _Z = np.eye(3)
# The direction that the bone ending at each joint is swung from. The others hang down.
_UNSWUNG = {
    **dict.fromkeys(("LeftUpLeg", "LeftShoulder"), _X),
    **dict.fromkeys(("RightUpLeg", "RightShoulder"), -_X),
    **dict.fromkeys(("Spine", "Spine1", "Spine2", "Neck"), _Y),
    **dict.fromkeys(("LeftToeBase", "RightToeBase", "Head"), _Z),
}


def _heading(joints: np.ndarray) -> np.ndarray:
    """[frames] radians to the left. As published, the hips count against the shoulders."""
    left = unit(body.leftward(joints, "Arm") - body.leftward(joints, "UpLeg"))
    left = gaussian_filter1d(left, _HEADING_BLUR, axis=0, mode="nearest")
    return np.unwrap(np.r_[0, np.arctan2(-left[1:, 2], left[1:, 0])])


def _rotations(joints: np.ndarray, facing: np.ndarray) -> np.ndarray:
    """[frames, 21, 2, 3]. As published, each chain starts from the inverse of the heading."""
    rest = np.array([_UNSWUNG.get(name, -_Y) for name in NAMES[1:]])
    swings = between(rest, joints[:, 1:] - joints[:, list(PARENTS[1:])])
    world = np.concatenate([facing.swapaxes(1, 2)[:, None], swings], axis=1)
    above = [0 if "Shoulder" in name else PARENTS[INDEX[name]] for name in NAMES[1:]]
    return (world[:, above].swapaxes(-1, -2) @ swings)[..., :2].swapaxes(-1, -2)


def from_joints(joints: np.ndarray) -> np.ndarray:
    """[frames - 1, 263] from joints that have been `body.placed`."""
    joints = joints.astype(float)
    heading, moves = _heading(joints), np.diff(joints, axis=0)
    facing = about_y(heading)
    parts = {
        "turn": -np.diff(heading) / 2,
        "travel": (moves[:, :1] @ facing[1:])[..., [0, 2]],
        "height": joints[:-1, 0, 1],
        "positions": ((joints[:, 1:] - joints[:, :1] * (1, 0, 1)) @ facing)[:-1],
        "rotations": _rotations(joints, facing)[:-1],
        "velocities": moves @ facing[:-1],
        "contacts": (moves[:, _FEET] ** 2).sum(axis=-1) < _PLANTED,
    }
    columns = [parts[name].reshape(len(moves), width) for name, width in _WIDTHS.items()]
    return np.concatenate(columns, axis=1, dtype=np.float32)


def to_joints(features: np.ndarray) -> np.ndarray:
    """[frames, 22, 3] from [frames, 263] features that are not normalised."""
    part = {name: features[:, columns].astype(float) for name, columns in PARTS.items()}
    unturn = about_y(np.r_[0, -2 * part["turn"][:-1].cumsum()]).swapaxes(1, 2)
    steps = np.zeros((len(features), 1, 3))
    steps[1:, 0, [0, 2]] = part["travel"][:-1]
    local = np.hstack([part["height"] * _Y, part["positions"]]).reshape(len(features), -1, 3)
    return local @ unturn + (steps @ unturn).cumsum(axis=0)


def from_clip(clip: Clip) -> np.ndarray:
    return from_joints(body.from_clip(clip))


def to_clip(features: np.ndarray) -> Clip:
    return body.to_clip(to_joints(features))
