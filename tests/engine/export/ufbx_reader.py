"""Saves what ufbx finds in an FBX file. Its Python binding crashes when it frees an object, so
this is a process of its own, which keeps them all and never exits in the usual way."""

import json
import os
import sys
from pathlib import Path

import ufbx


def numbers(transform):
    place, turn = transform.translation, transform.rotation
    return [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]


kept = []
for path in sys.argv[1:]:
    scene = ufbx.load_file(path)
    stacks, listed, settings = list(scene.anim_stacks), list(scene.nodes), scene.settings
    nodes, animation = [node for node in listed if not node.is_root], stacks[0].anim
    fps, parents = settings.frames_per_second, [node.parent for node in nodes]
    steps = list(stacks[0].props.props)
    kept += [scene, stacks, listed, settings, animation, parents, steps]
    halves = range(2 * round((stacks[0].time_end - stacks[0].time_begin) * fps) + 1)
    found = {
        "fps": fps,
        "unit": settings.unit_meters,
        "names": [node.name for node in nodes],
        "parents": [parent.name for parent in parents],
        "takes": [stack.name for stack in stacks],
        "properties": {each.name: each.value_int for each in steps},
        "warnings": len(scene.metadata.warnings),
        "local": [
            [numbers(ufbx.evaluate_transform(animation, node, half / 2 / fps)) for node in nodes]
            for half in halves
        ],
    }
    Path(path + ".ufbx").write_text(json.dumps(found))
os._exit(0)
