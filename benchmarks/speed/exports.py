"""Each export, and retargeting, from Python. Every joint sways and the body turns as it goes."""

from functools import partial

from benchmarks.speed.timing import report

SKELETON_FORMATS = (".bvh", ".fbx", ".glb", ".gltf", ".npz", ".smpl.npz")


def swaying(seconds, seed=0):
    import numpy as np
    from scipy.spatial.transform import Rotation

    from engine import Clip
    from engine.motion.skeleton import HIPS_HEIGHT, NAMES

    times, rng = np.arange(30 * seconds + 1) / 30, np.random.default_rng(seed)
    vectors = 0.4 * np.sin(times[:, None, None] * rng.uniform(2, 7, (len(NAMES), 3)))
    vectors[:, 0] = np.outer(times, (0, 1, 0))
    root = np.outer(times, (0, 0, 1)) + np.array([0, HIPS_HEIGHT, 0])
    return Clip(root, Rotation.from_rotvec(vectors).as_matrix(), 30.0)


def main(folder, options):
    from engine.characters import load_character
    from engine.formats import load

    swaying(1).save(folder / "mannequin.glb", mesh=True)
    path = options.character or folder / "mannequin.glb"
    report(f"load {path.name}", partial(load_character, path), 3)
    figure = load_character(path)
    for seconds, runs in ((10, 9), (600, 1)):
        clip = swaying(seconds)
        for suffix in SKELETON_FORMATS:
            report(f"{seconds} s as {suffix}", partial(clip.save, folder / f"a{suffix}"), runs)
        report(f"read and retarget {seconds} s of BVH", partial(load, folder / "a.bvh"), runs)
        for suffix in SKELETON_FORMATS[:3]:
            save = partial(clip.save, folder / f"a{suffix}", figure)
            report(f"{seconds} s as {suffix} on the character", save, runs)
    for suffix in (".png", ".gif", ".mp4"):
        report(f"2 s as {suffix}", partial(swaying(2).save, folder / f"a{suffix}"), 1)
