"""How rough the seams of exported loops are: python benchmarks/export_loops.py TAKE.bvh...

Roughness is the jerk of the worst joint. The seam is the 0.15 s on each side of it.
"""

import sys

import numpy as np

from engine.export.looping import seamless
from engine.formats import load


def ratios(clip):
    """The seam over the rest of the loop: their greatest roughness, and their mean."""
    loop = seamless(clip)
    joints, lap = loop.joint_positions()[:-1], loop.root[-1] - loop.root[0]
    jerk = np.linalg.norm(np.diff([*joints, *(joints[:3] + lap)], 3, axis=0), axis=-1).max(axis=1)
    place = (np.arange(len(jerk)) + 1.5) % len(jerk)
    seam = np.minimum(place, len(jerk) - place) < 0.15 * clip.fps
    return jerk[seam].max() / jerk[~seam].max(), jerk[seam].mean() / jerk[~seam].mean()


if __name__ == "__main__":
    found = np.array([ratios(load(path)) for path in sys.argv[1:]])
    for name, values in zip(("greatest", "mean"), found.T, strict=True):
        print(
            f"{name} roughness, seam over the rest: median {np.median(values):.2f}, "
            f"worst {values.max():.2f}, over 1 in {(values > 1).sum()} of {len(values)} takes"
        )
