"""The motions behind Table 5, as a study to rate, and behind Figures 4 and 5, as pictures.

They are the networks' own output. Clean-up would hide the sliding and shaking that raters judge.
"""

import json
import tomllib
import zlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL.Image import Image

from engine.errors import located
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
_FIGURES = ("figure4", "figure5")  # their prompts are named with a, b and c after these


def _script(caption: str) -> Script:
    return Script(caption, steps_for(caption))


def _made(shop: Workshop, method: str, scripts: Sequence[Script]) -> list[np.ndarray]:
    requests = [
        Request(text_of(script), frames_for(nominal_timeline(script, {})), seed)
        for script in scripts
        for seed in [zlib.crc32(script.description.encode(errors="replace"))]  # for every method
    ]
    return shop.maker(COMPARED[method], ablation=False)(requests)


def read_entries(prompts: Path | None) -> list[sources.Entry]:
    """Table 5's prompts and the figures'. Steps that `prompts` does not give are built in."""
    cases = tomllib.loads((files("assets") / "case_studies.toml").read_text(encoding="utf-8"))
    entries = {
        name + letter: sources.Entry(name + letter, "", caption, None)
        for name, captions in cases.items()
        for letter, caption in zip("abc", captions, strict=True)
    }
    for entry in sources.read_prompts(prompts):
        entries[entry.name] = entry if prompts else entry._replace(written=None)
    for name, entry in entries.items():
        with located(f"prompt {name}"):
            entries[name] = entry._replace(written=entry.written or _script(entry.description))
            nominal_timeline(entries[name].script(), {})
    return list(entries.values())


def table5(shop: Workshop, entries: Sequence[sources.Entry]) -> str:
    folder, entries = shop.folder / "table5", [e for e in entries if e.name[:-1] not in _FIGURES]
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


def figures(shop: Workshop, entries: Sequence[sources.Entry]) -> str:
    for figure in _FIGURES:
        scripts, strips = [e.script() for e in entries if e.name[:-1] == figure], list[Image]()
        for method in COMPARED:
            shown = scripts if method == "FineMotionDiffuse" else scripts[-1:]
            for script, motion in zip(shown, _made(shop, method, shown), strict=True):
                letter = "abcde"[len(strips)]
                write_array(shop.folder / figure / f"{letter}.npy", motion)
                title = f"({letter}) {method}: {script.description}"
                strips.append(sheet.strip(features.to_clip(motion), _POSES, title))
        write_bytes(shop.folder / figure / f"{figure}.png", sheet.png(sheet.stack(strips)))
    return f"Wrote {' and '.join(_FIGURES)} to {shop.folder}"
