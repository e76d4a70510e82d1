"""Small studies whose motions tell a scripted rater which method made them."""

import json

from engine.formats import bvh
from engine.study.building import Setup, build_motion_study, build_prompt_study
from engine.study.methods import Checkpoint
from tests.motions import posed

METHODS = ("Zebra", "Quokka")
PROMPTS = {"walk": "basic", "jump": "basic", "walk, bow": "composite", "run, hop": "composite"}
TABLE = "name,group,description,steps\n" + "".join(
    f'p{n},{group},"{text}",He stands. | He moves. | He rests.\n'
    for n, (text, group) in enumerate(PROMPTS.items())
)
REPLIES = {
    "P5": "<step 1: go>He raises his arm(s) and goes.</step 1: go>",
    "P8": "<step 1: go>He goes.</step 1: go>\n\n<step 1: go>go(forward)</step 1: go>",
}


def by_height(weights, script, seed):
    """Zebra's hips are at 1 m, and those of Quokka, which has one step, at 2 m."""
    return posed(4, root=(0, 1 + (len(script.steps) == 1), 0))


def motion_study(path, kinds=("score",), table=TABLE, seeds=(0,), generate=by_height, **setup):
    (prompts := path.with_suffix(".csv")).write_text(table, "utf-8")
    methods = [Checkpoint(METHODS[0]), Checkpoint(METHODS[1], mode="description")]
    build_motion_study(Setup(path, **setup), prompts, methods, kinds, seeds, generate)
    return path


def prompt_study(path, captions=("one", "two", "three")):
    lines = [
        json.dumps({"design": design, "caption": caption, "reply": reply, "model": "stub"})
        for caption in captions
        for design, reply in REPLIES.items()
    ]
    (replies := path.with_suffix(".jsonl")).write_text("\n".join(lines))
    build_prompt_study(Setup(path), replies)
    return path


def motion_folder(folder, names):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / f"{name}.bvh").write_bytes(bvh.encode(posed(7)))
    return folder
