"""Compare our conversions with a motion in HumanML3D's layout, such as its published example."""

import argparse
from pathlib import Path

import numpy as np

from engine.humanml3d import body, features
from engine.humanml3d.arrays import read_array
from engine.humanml3d.dataset import FEATURES, JOINTS

# The files lack the last frame that they were made from, and it reaches this far into the heading.
BLURRED = 80

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name", nargs="?", default="012314")
    options = parser.parse_args()
    theirs, joints = (
        read_array(options.folder / kind / f"{options.name}.npy") for kind in (FEATURES, JOINTS)
    )
    sure = len(joints) - BLURRED
    print(f"features to joints: {np.abs(features.to_joints(theirs) - joints).max():.1e} at most")
    error = np.abs(features.from_joints(joints)[:sure] - theirs[:sure]).max()
    print(f"joints to features, first {sure} frames: {error:.1e} at most")
    apart = 100 * np.linalg.norm(body.from_clip(body.to_clip(joints)) - joints, axis=-1)
    print(f"joints to a clip and back: {apart.mean():.1f} cm on average, {apart.max():.1f} at most")
