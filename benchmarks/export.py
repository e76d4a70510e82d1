"""How long exports take, in CPU time: python benchmarks/export.py [TAKE.bvh [CHARACTER]]

The take is repeated to each length. With none, every joint sways and the body turns as it goes.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from engine import Clip
from engine.characters import load_character
from engine.formats import load
from engine.motion.skeleton import HIPS_HEIGHT, NAMES

SKELETON_FORMATS = (".bvh", ".fbx", ".glb", ".gltf", ".npz", ".smpl.npz")


def swaying():
    seconds, rng = np.arange(301) / 30, np.random.default_rng(0)
    vectors = 0.4 * np.sin(seconds[:, None, None] * rng.uniform(2, 7, (len(NAMES), 3)))
    vectors[:, 0] = np.outer(seconds, (0, 1, 0))
    root = np.outer(seconds, (0, 0, 1)) + np.array([0, HIPS_HEIGHT, 0])
    return Clip(root, Rotation.from_rotvec(vectors).as_matrix(), 30.0)


def lasting(clip, seconds):
    """Played forwards and backwards in turn."""
    last = len(clip) - 1
    frames = last - np.abs(np.arange(round(seconds * clip.fps) + 1) % (2 * last) - last)
    return Clip(clip.root[frames], clip.local_rotations[frames], clip.fps)


def cpu_seconds():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def report(title, work, runs):
    spent = []
    for _ in range(runs):
        start = cpu_seconds()
        work()
        spent.append(cpu_seconds() - start)
    print(f"{title}: {1000 * statistics.median(spent):.0f} ms", flush=True)


def main(folder, take=None, character=None):
    clip = load(take) if take else swaying()
    ten = lasting(clip, 10)
    for seconds, runs in ((10, 9), (600, 1)):
        for suffix in SKELETON_FORMATS:
            save = partial(lasting(clip, seconds).save, folder / f"a{suffix}")
            report(f"{seconds} s as {suffix}", save, runs)
    report("10 s as .fbx with the mannequin", partial(ten.save, folder / "a.fbx", mesh=True), 5)
    report("10 s as .fbx at 29.97 fps", partial(ten.save, folder / "a.fbx", fps=29.97), 5)
    if character:
        report("load the character", partial(load_character, character), 3)
        figure = load_character(character)
        report("10 s skinned for a preview", partial(figure.skinning, ten), 5)
        for suffix in SKELETON_FORMATS[:3]:
            save = partial(ten.save, folder / f"a{suffix}", figure)
            report(f"10 s as {suffix} on the character", save, 5)
    for suffix in (".gif", ".mp4"):
        report(f"2 s as {suffix}", partial(lasting(clip, 2).save, folder / f"a{suffix}"), 1)
    ten.save(folder / "in.bvh")
    for arguments in (["--help"], ["convert", folder / "in.bvh", "-o", folder / "a.fbx"]):
        command = [sys.executable, "-m", "finemotion_studio", *arguments]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        report(f"finemotion {arguments[0]}", run, 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
