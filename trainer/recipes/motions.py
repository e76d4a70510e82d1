"""The motions behind Table 5, as a study to rate, and behind Figures 4 and 5, as pictures.

They are the networks' own output. Clean-up would hide the sliding and shaking that raters judge.
"""

import json
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL.Image import Image

from engine.evaluation.scoring import Request
from engine.files import write_bytes
from engine.formats import sheet
from engine.humanml3d import features
from engine.humanml3d.arrays import write_array
from engine.paper.director import frames_for, nominal_timeline, text_of
from engine.script import Script
from engine.study import sources
from engine.study.building import Setup, build_motion_study
from engine.study.methods import Folder
from trainer.recipes.config import COMPARED
from trainer.recipes.step_lists import steps_for
from trainer.recipes.workshop import Workshop

_POSES = 10


def _script(caption: str) -> Script:
    return Script(caption, steps_for(caption))


def _made(shop: Workshop, method: str, scripts: Sequence[Script]) -> list[np.ndarray]:
    requests = [
        Request(text_of(script), frames_for(nominal_timeline(script, {})), seed)
        for seed, script in enumerate(scripts)
    ]
    return shop.maker(COMPARED[method], ablation=False)(requests)


def read_entries(prompts: Path | None) -> list[sources.Entry]:
    """Unless a file of `prompts` gives steps, they are written as the training lists were."""
    return [
        entry if prompts and entry.written else entry._replace(written=_script(entry.description))
        for entry in sources.read_prompts(prompts)
    ]


def table5(shop: Workshop, entries: Sequence[sources.Entry]) -> str:
    folder = shop.folder / "table5"
    if (study := folder / "table5.fmstudy").exists():
        return f"{study} is there already, and may hold answers; move it to make another"
    lines = []
    for number, entry in enumerate(entries, start=1):
        steps = [{"name": step.name, "text": step.text} for step in entry.script().steps]
        fields = {"name": str(number), "group": entry.group, "description": entry.description}
        lines.append(json.dumps(fields | {"steps": steps}) + "\n")
    write_bytes(listed := folder / "prompts.jsonl", "".join(lines).encode())
    for method in COMPARED:
        for number, motion in enumerate(_made(shop, method, [e.script() for e in entries]), 1):
            write_array(folder / method / f"{number}.npy", motion)
    methods = [Folder(method, folder / method) for method in COMPARED]
    return build_motion_study(Setup(study), listed, methods, ["score"], [0], None)


def figures(shop: Workshop) -> str:
    cases = tomllib.loads((files("assets") / "case_studies.toml").read_text(encoding="utf-8"))
    for figure, captions in cases.items():
        scripts, strips = list(map(_script, captions)), list[Image]()
        for method in COMPARED:
            shown = scripts if method == "FineMotionDiffuse" else scripts[-1:]
            for script, motion in zip(shown, _made(shop, method, shown), strict=True):
                letter = "abcde"[len(strips)]
                write_array(shop.folder / figure / f"{letter}.npy", motion)
                title = f"({letter}) {method}: {script.description}"
                strips.append(sheet.strip(features.to_clip(motion), _POSES, title))
        write_bytes(shop.folder / figure / f"{figure}.png", sheet.png(sheet.stack(strips)))
    return f"Wrote {' and '.join(cases)} to {shop.folder}"
