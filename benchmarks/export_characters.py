"""How well motion carries over to characters: python benchmarks/export_characters.py FILE...

BVH files after `--takes` are the motions. Limbs are the upper arms, forearms, thighs and shins.
"""

from argparse import ArgumentParser

import numpy as np

from engine.characters import load_character
from engine.formats import load
from engine.motion.retarget import LONG_BONES
from engine.motion.rotations import unit
from engine.motion.skeleton import JOINT, SIDES


def slide(toes, planted, fps):
    """Cm/s of the slower of the `planted` [frames - 1, 2] toes [frames, 2, 3]."""
    speeds = np.linalg.norm(np.diff(toes[..., [0, 2]], axis=0), axis=-1) * fps
    support = np.where(planted, speeds, np.inf).min(axis=1)[planted.any(axis=1)]
    return 100 * support.mean() if len(support) else 0.0


def measure(character, clip):
    """The worst limb on any frame in degrees, and the slide of the source and the character."""
    ours, bones = clip.joint_positions(), character.scene.armature.posed(character.take(clip))[0]
    theirs = {joint: bones[:, bone] for joint, bone in character.match.items()}
    cosines = [
        (unit(theirs[end] - theirs[start]) * unit(ours[:, JOINT[end]] - ours[:, JOINT[start]])).sum(
            1
        )
        for start, end in LONG_BONES.items()
    ]
    toes = ours[:, [JOINT[side + "ToeBase"] for side in SIDES]]
    planted = np.maximum(toes[1:], toes[:-1])[..., 1] < 0.05
    their_toes = np.stack([theirs.get(s + "ToeBase", theirs[s + "Foot"]) for s in SIDES], axis=1)
    slides = [slide(each, planted, clip.fps) for each in (toes, their_toes)]
    return np.degrees(np.arccos(np.min(cosines).clip(-1, 1))), *slides


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("characters", nargs="+")
    parser.add_argument("--takes", nargs="+", required=True)
    options = parser.parse_args()
    clips = [load(path) for path in options.takes]
    for character in map(load_character, options.characters):
        limbs, source, result = np.transpose([measure(character, clip) for clip in clips])
        print(
            f"{character.name}, {len(clips)} takes: worst limb {limbs.max():.1f} degrees "
            f"(median take {np.median(limbs):.1f}); slide {result.mean():.2f} cm/s against "
            f"{source.mean():.2f}, at worst {(result - source).max():+.2f}"
        )


if __name__ == "__main__":
    main()
