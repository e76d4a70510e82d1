"""How near generated motion is to the training data, beside how near unseen real motion is.

python benchmarks/novelty.py PACK [WEIGHTS]

A window is one second of poses, as joint positions about the Hips and their heading. Its distance
is the root mean square over joints to the nearest training window, on either side. A model that
copied its data would be much nearer than the test takes are.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine import Generator, Script, Step
from engine.motion import editing
from engine.motion.rotations import about_y, heading
from engine.training.pack import load_pack

FPS, FRAMES = 15, 15


def windows(clip):
    """[windows, numbers], one starting at every frame."""
    clip = clip.resampled(FPS)
    poses = clip.in_place().joint_positions() @ about_y(heading(clip.local_rotations[:, 0], FPS))
    every = sliding_window_view(poses.astype(np.float32), FRAMES, axis=0)[..., ::3]
    return every.reshape(len(every), -1)


def nearest(queries, library):
    best = np.full(len(queries), np.inf)
    for part in library:
        squares = (part**2).sum(axis=1) - 2 * queries @ part.T
        best = np.minimum(best, squares.min(axis=1) + (queries**2).sum(axis=1))
    return 100 * np.sqrt(best.clip(0) / (queries.shape[1] / 3))


def main(pack, generator):
    train = [c for key, c in pack.clips.items() if pack.splits[key] == "train" and c.seconds > 1.2]
    library = [windows(side) for clip in train for side in (clip, clip.mirrored())]
    tests = [s for s in pack.segments if pack.splits[s.take] == "test" and s.part == "body"]
    tests = [s for s in tests if s.end_s - s.start_s > 1.3 and s.count == 1]
    texts = {p.label: p.text for p in pack.phrases[::-1] if p.phase == "whole"}
    # Up to three test segments an action, and a generated clip of the same action for each.
    chosen = [s for name in pack.actions for s in [t for t in tests if t.action == name][:3]]
    real, made = [], []
    for seed, segment in enumerate(chosen):
        take, action = pack.clips[segment.take], pack.actions[segment.action]
        clip = editing.cut(take, *(round(s * take.fps) for s in (segment.start_s, segment.end_s)))
        step = Step("", texts[action.label(segment.action, segment.side)])
        for found, each in ((real, clip), (made, generator.generate(Script("", [step]), seed))):
            if each.seconds > 1.05:
                found.append((every := windows(each))[len(every) // 2])
    print(f"{len(chosen)} windows of {len({s.action for s in chosen})} actions. Centimetres:")
    for name, queries in (("test takes", real), ("generated", made)):
        tenth, median = np.percentile(nearest(np.array(queries), library), (10, 50))
        print(f"{name:12} median {median:.1f}, nearest tenth under {tenth:.1f}")


if __name__ == "__main__":
    main(load_pack(Path(sys.argv[1])), Generator.load(model=next(iter(sys.argv[2:]), None)))
