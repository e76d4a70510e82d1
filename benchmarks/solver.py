"""Check the positions-to-rotations solver on the takes that have positions and a BVH on one body.

    python benchmarks/solver.py DATA_FOLDER

Both are put on our skeleton. The solved take is resampled to the BVH's rate before comparing.
"""

import json
import sys
import zipfile
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from engine.cleanup.hinges import smoothly_resampled
from engine.motion.clip import Clip
from engine.motion.skeleton import BONES, HINGE_AXES, JOINT
from trainer.data import capture
from trainer.data.catalogue import read_takes

TWISTING = [JOINT[name] - up for name in HINGE_AXES for up in (0, 1)]


def twist_flips(clip: Clip) -> int:
    """Frames in which a long bone rolls by more than 90 degrees."""
    world = clip.world_rotations()[:, TWISTING]
    turns = Rotation.from_matrix(world[:-1].swapaxes(-1, -2) @ world[1:]).as_rotvec(degrees=True)
    return int((np.abs((turns * np.sign(BONES[TWISTING])).sum(axis=-1)) > 90).any(axis=1).sum())


def bent_backwards(clip: Clip) -> int:
    """Frames with a knee or elbow from 5 to 90 degrees past straight."""
    turns = Rotation.from_matrix(clip.local_rotations[:, [JOINT[name] for name in HINGE_AXES]])
    bends = (turns.as_rotvec(degrees=True) * list(HINGE_AXES.values())).sum(axis=-1)
    return int(((bends < -5) & (bends > -90)).any(axis=1).sum())


def main(folder: Path) -> None:
    archive = zipfile.ZipFile(folder / "bvh.zip")
    errors, flips, backwards, true_flips = [], 0, 0, 0
    for take in read_takes(folder):
        if take.bvh and take.positions_fps and b"ROOT Hips" in archive.open(take.bvh).read(99):
            truth = capture.read_bvh(folder, take)
            solved = smoothly_resampled(capture.read_positions(folder, take), truth.fps)
            frames = min(len(truth), len(solved))
            apart = truth.joint_positions()[:frames] - solved.joint_positions()[:frames]
            errors.append(100 * np.linalg.norm(apart, axis=-1))
            flips += twist_flips(solved)
            true_flips += twist_flips(truth)
            backwards += bent_backwards(solved)
    report = {
        "takes": len(errors),
        "frames": sum(map(len, errors)),
        "mean_error_cm": round(np.concatenate(errors).mean(), 2),
        "worst_take_cm": round(max(error.mean() for error in errors), 2),
        "twist_flips": flips,
        "twist_flips_in_the_bvh": true_flips,
        "bent_backwards": backwards,
        "by_joint_cm": dict(zip(JOINT, np.concatenate(errors).mean(axis=0).round(1), strict=True)),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
