"""For each parser that is fuzzed: valid examples, and how the product reads a folder with one."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from engine import repeats
from engine.characters import load_character
from engine.formats import bvh, gltf_document, load
from engine.planning.builtin import BuiltinPlanner
from engine.shots import read_shots
from engine.step_files import read_script
from tests.engine.characters.figures import write_figure
from tests.motions import gesturing
from trainer.data.catalogue import read_takes
from trainer.data.humanml3d_index import join

Files = dict[str, bytes]
STEPS = [
    {"name": "walk", "text": "He walks on.", "seconds": 2.5, "path": [[0, 1], [1, 2]], "facing": 9},
    {"text": "He bows.", "poses": [{"at": 0.5, "height": 0.9, "rotations": [0] * 66}]},
    "Repeat steps 1 to 2 twice.",
]
SHOT = {"name": "hall", "description": "A guard walks, then bows.", "steps": STEPS, "seed": 4}
MARKS = "A drill. <step 1: squat>He squats (2 s).</step 1: squat>\n<step 2: up>He rises.</step 2>"
SENTENCES = [
    "A tired man takes four steps, turns left by 90 degrees and then sits down for 2.5 seconds.",
    "Before she jumps twice, she waves her left hand while walking in a circle; finally she bows.",
    "Kick three times with each leg, do ten jumping jacks, then repeat steps 1-2 on the other side",
    "The dancer does not clap for half a minute but spins, after crouching, and again to the right",
    "1. walk forward (3 s)\n2. raise the left arm, then the right\n3. hop 2x for 1 1/2 s each",
    "Someone who is sitting stands up and, having stretched, runs back and forth a couple of times",
    MARKS,
]
INSTRUCTIONS = ["use the other leg", "much slower", "3 times", "for 4 seconds", "while waving"]


def _encoded(*examples: dict[str, str]) -> list[Files]:
    return [{name: text.encode() for name, text in files.items()} for files in examples]


def _steps() -> list[Files]:
    return _encoded(
        {"a.txt": "# a drill\nwalk: He walks for two and a half seconds.\nHe bows (1.5 s)\n"},
        {"a.txt": "Morning\n1. **run:** She runs\n   fast. (3 s)\n2) Hop\n- Repeat step 1 3 times"},
        {"a.txt": MARKS + "\nPseudo-code:\n<step 1: squat>squat(2)</step 1>"},
        {"a.json": json.dumps(SHOT)},
        {"a.csv": 'name,text,seconds\nwalk,"He walks, slowly.",2.5\n,He bows.,\nrun,Run,3 s\n'},
        {"a.csv": "Drill\nText;Seconds\nHe walks.;2,5\nDo it again on the other side;1 min\n"},
    )


def _read_steps(folder: Path) -> None:
    repeats.expand(read_script(next(folder.iterdir())).steps)


def _motions() -> list[Files]:
    content = bvh.encode(gesturing(3))
    return [{"a.bvh": content}, {"a.bvh": content.replace(b"Left", b"l_").replace(b"Right", b"r_")}]


def _read_motion(folder: Path) -> None:
    bvh.encode(load(folder / "a.bvh"))
    load_character(folder / "a.bvh").skinning(gesturing(3))


def _shots() -> list[Files]:
    lines = [SHOT, {"name": "caf\xe9", "description": "She hops."}, {"name": "b", "steps": ["Run"]}]
    return _encoded({"a.jsonl": "\n".join(map(json.dumps, lines))})


def _read_shots(folder: Path) -> None:
    shots, problems = read_shots(folder / "a.jsonl")
    assert all(len(problem.splitlines()) == 1 for problem in problems), problems
    for shot in shots:
        (folder / f"{shot.name}.smpl.npz").touch(exist_ok=False)


def _tables() -> list[Files]:
    takes = "source,take,split,description,bvh,positions_fps\nm,01,train,a walk,m/01.bvh,\n"
    captions = 'source,take,start_s,end_s,caption\nm,01,0,2.5,"walks, bows"\nm,02,1,2,hops\n'
    index = "source_path,start_frame,end_frame,new_name\n./CMU/01/01_02_poses.npy,0,90,000001.npy\n"
    lines = f"a man hops#a/DET man/NOUN hop/VERB#0.0#0.0\nhe bows##1.5#nan\n{MARKS}\n"
    return _encoded(
        {"takes.csv": takes + "m,02,test,,,20\n", "captions.csv": captions},
        {"index.csv": index, "texts/000001.txt": lines, "01_02.bvh": "HIERARCHY"},
    )


def _read_tables(folder: Path) -> None:
    if (folder / "index.csv").exists():
        join(folder, folder / "index.csv", folder / "texts", folder / "joined")
        folder /= "joined"
    read_takes(folder)


def _shrink(document: gltf_document.Document) -> None:
    """To a few triangles, so that a case is quick."""
    for primitive in document.tree["meshes"][0]["primitives"]:
        primitive["indices"] = document.store(document.array(primitive["indices"])[:30, 0] % 30)
        for index in primitive["attributes"].values():
            document.tree["accessors"][index]["count"] = 30


def _characters() -> list[Files]:
    with tempfile.TemporaryDirectory() as scratch:
        path = write_figure(Path(scratch, "a.glb"), _shrink)
        document, binary = gltf_document.read(path), path.read_bytes()
    tree = document.tree | {"buffers": [{"byteLength": len(document.blob), "uri": "a.bin"}]}
    parts = {"a.gltf": json.dumps(tree).encode(), "a.bin": bytes(document.blob)}
    return [{"a.glb": binary}, parts, parts, parts]


def _read_character(folder: Path) -> None:
    character = load_character(next(folder.glob("*.gl*")))
    gesturing(3).save(folder / "out.glb", character=character)


def _sentences() -> list[Files]:
    pairs = zip(SENTENCES, INSTRUCTIONS * 2, strict=False)
    return _encoded(*({"text": text, "change": change} for text, change in pairs))


def _plan(folder: Path) -> None:
    text, change = (
        (folder / name).read_bytes().decode(errors="surrogateescape") for name in ("text", "change")
    )
    script = BuiltinPlanner().plan(text)
    repeats.expand(script.steps)
    BuiltinPlanner().rewrite(script, 0, change)


TARGETS: dict[str, tuple[Callable[[], list[Files]], Callable[[Path], None]]] = {
    "steps": (_steps, _read_steps),
    "bvh": (_motions, _read_motion),
    "shots": (_shots, _read_shots),
    "tables": (_tables, _read_tables),
    "gltf": (_characters, _read_character),
    "planner": (_sentences, _plan),
}
