"""The animator's commands: plan, generate, batch, convert and bones."""

import gc
import json
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from engine import repeats
from engine.errors import FineMotionError, NotEnglish
from engine.export.options import PRESETS
from engine.planning import Planner, choose_planner
from engine.script import Script, Step
from engine.shots import Shot, read_shots
from engine.step_files import read_script, script_to_json
from finemotion_studio.cli import exporting
lazy from engine import Generator
lazy from engine.batches import each_made
lazy from engine.export.staging import same_file
lazy from engine.formats import load
lazy from engine.formats.scene import distinct
lazy from engine.motion.skeleton import NAMES


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def _planner(options: Namespace) -> Planner:
    return choose_planner(options.planner, options.planner_model, options.base_url)


def _step_line(number: int, step: Step, seconds: float | None) -> str:
    """In the form that a .txt step file takes."""
    name, time = f"{step.name}: " * bool(step.name), f" ({seconds:.3g} s)" if seconds else ""
    return f"{number}. {name}{step.text}{time}"


@contextmanager
def _lasting() -> Iterator[None]:
    """A library's objects live to the end; searching them for garbage slows start and exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_lasting()
def _load(options: Namespace) -> Generator:
    warnings.simplefilter("ignore", NotEnglish)  # the commands print every doubt themselves
    return Generator.load(options.device, options.model)


def _plan(options: Namespace) -> None:
    planner = _planner(options)
    script = planner.plan(options.text)
    repeats.expand(script.steps)  # refuses a repeat of a step that is not there
    if options.json:
        print(json.dumps({**script_to_json(script), "planner": planner.name}, indent=2))
        return
    print(f"# Steps by: {planner.name}")
    for number, step in enumerate(script.steps, start=1):
        print(_step_line(number, step, step.seconds))


def _generate(options: Namespace) -> None:
    export = exporting.prepare(options.output, options, made_to_loop=options.loop)
    if options.steps:
        script, author = read_script(options.steps), str(options.steps)
        script = Script(options.text or script.description, script.steps)
    elif options.text is None:
        raise FineMotionError("give a description, or a step file with --steps")
    else:
        planner = _planner(options)
        script, author = planner.plan(options.text), planner.name
    generator = _load(options)
    clip = generator.generate(script, options.seed, options.loop)
    print(f"# Steps by: {author}")
    for number, span in enumerate(clip.spans, start=1):
        print(_step_line(number, span.step, span.end_s - span.start_s))
    for doubt in generator.doubts(script).values():
        _say(f"warning: {doubt}")
    export(clip, options.output)
    length = "part of " * bool(options.only_steps) + f"{clip.seconds:.1f} s"
    _say(f"Wrote {options.output} ({length}, seed {options.seed}, {generator.device})")


def _batch(options: Namespace) -> int:
    suffix = "." + (options.format or PRESETS[options.preset].suffix).lower().lstrip(".")
    export = exporting.prepare(Path("*" + suffix), options, made_to_loop=options.loop)
    shots, problems = read_shots(options.shots)
    for problem in problems:
        _say(f"finemotion: {options.shots}, {problem}")
    if not shots:
        return 1
    planner, written = _planner(options), 0
    if any(shot.steps is None for shot in shots):
        _say(f"Shots with no steps are planned by: {planner.name}")
    generator = _load(options)

    def written_out(shot: Shot) -> Script | None:
        with suppress(FineMotionError):
            return Script(shot.description, shot.steps or ())
        return None

    def make(shot: Shot) -> tuple[bool, list[str]]:
        try:
            given = shot.steps and Script(shot.description, shot.steps)
            script = given or planner.plan(shot.description)
            clip = generator.generate(script, shot.seed or 0, options.loop)
            doubts = generator.doubts(script).values()
            export(clip, options.out_dir / (shot.name + suffix))
        except FineMotionError as error:
            return False, [f"finemotion: {options.shots}, line {shot.line}: {error}"]
        return True, [f"warning: line {shot.line}: {doubt}" for doubt in doubts]

    with closing(each_made(generator, shots, written_out, make)) as results:
        for done, lines in results:
            written += done
            for line in lines:
                _say(line)
    total = len(shots) + len(problems)
    _say(f"Wrote {written} of {total} shots to {options.out_dir}")
    return int(written < total)


@_lasting()
def _convert(options: Namespace) -> None:
    if any(same_file(options.output, path) for path in options.inputs):
        raise FineMotionError("the output would replace the input; give it another name")
    export = exporting.prepare(options.output, options, takes=len(options.inputs))
    clips = [load(path) for path in options.inputs]
    names = distinct([path.stem for path in options.inputs])
    export(dict(zip(names, clips, strict=True)) if clips[1:] else clips[0], options.output)


def _bones(options: Namespace) -> None:
    character = exporting.character(options)
    print(json.dumps({joint: character.mapping.get(joint, "") for joint in NAMES}, indent=2))
    spare = [name for name in character.bone_names if name not in character.mapping.values()]
    _say(f"Other bones: {', '.join(spare) or 'none'}")
    character.check()


def add_commands(commands: Any) -> None:
    planning, making, saving, output = (ArgumentParser(add_help=False) for _ in range(4))
    planning.add_argument(
        "--planner",
        choices=("auto", "builtin", "gpt"),
        default="auto",
        help="auto is GPT when a key or a base URL is set, and otherwise built in",
    )
    planning.add_argument("--planner-model", metavar="NAME", help="the model that writes steps")
    planning.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    making.add_argument("--device", help="cpu, cuda, cuda:N or mps; by default the best there is")
    making.add_argument("--model", type=Path, metavar="FILE", help="weights of your own")
    exporting.add_options(saving)
    suffixes = ".bvh, .fbx, .glb, .gltf, .npz, .smpl.npz, .mp4, .gif or .png"
    output.add_argument("-o", "--output", type=Path, required=True, help=suffixes)

    plan = commands.add_parser("plan", parents=[planning], help="print the steps of a description")
    plan.add_argument("text")
    plan.add_argument("--json", action="store_true")
    plan.set_defaults(run=_plan)

    parents = [planning, making, saving]
    generate = commands.add_parser("generate", parents=[output, *parents], help="make one motion")
    generate.add_argument("text", nargs="?", help="a description")
    generate.add_argument("--steps", type=Path, metavar="FILE", help="steps in .txt, .json or .csv")
    generate.add_argument("--seed", type=int, default=0, help="another number gives another take")
    generate.set_defaults(run=_generate)

    batch = commands.add_parser("batch", parents=parents, help="make a motion for each shot")
    batch.add_argument("shots", type=Path, metavar="SHOTS.jsonl")
    batch.add_argument("--out-dir", type=Path, required=True, metavar="DIR")
    batch.add_argument("--format", help=f"{suffixes}; by default bvh, or the preset's")
    batch.set_defaults(run=_batch)

    convert = commands.add_parser(
        "convert", parents=[output, saving], help="export any humanoid BVH or HumanML3D .npy"
    )
    convert.add_argument("inputs", type=Path, nargs="+", metavar="IN", help="each is a take")
    convert.set_defaults(run=_convert)

    bones = commands.add_parser("bones", help="print how a character's bones are mapped")
    bones.add_argument("character", type=Path)
    exporting.add_mapping_options(bones)
    bones.set_defaults(run=_bones)
