"""The animator's commands: plan, generate, batch and convert."""

import gc
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine import repeats
from engine.errors import FineMotionError
from engine.planning import Planner, choose_planner
from engine.script import Script, Step
from engine.shots import read_shots
from engine.step_files import read_script, script_to_json

if TYPE_CHECKING:
    from engine import Clip, Generator


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def _planner(options: Namespace) -> Planner:
    return choose_planner(options.planner, options.planner_model, options.base_url)


def _step_line(number: int, step: Step, seconds: float | None) -> str:
    """In the form that a .txt step file takes."""
    name, time = f"{step.name}: " * bool(step.name), f" ({seconds:.3g} s)" if seconds else ""
    return f"{number}. {name}{step.text}{time}"


def _check_output(path: Path, options: Namespace) -> None:
    """Refuse a bad suffix or frame rate before any slow work."""
    from engine.formats import format_of
    from engine.motion.clip import check_fps

    format_of(path)
    if options.fps is not None:
        check_fps(options.fps)


def _export(clip: "Clip", path: Path, options: Namespace) -> None:
    clip = clip.resampled(options.fps or clip.fps)
    (clip.in_place() if options.in_place else clip).save(path)


def _load(options: Namespace) -> "Generator":
    """torch's many objects live to the end; searching them for garbage slows start and exit."""
    gc.disable()
    try:
        from engine import Generator

        return Generator.load(options.device, options.model)
    finally:
        gc.freeze()
        gc.enable()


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
    _check_output(options.output, options)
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
    _export(clip, options.output, options)
    _say(f"Wrote {options.output} ({clip.seconds:.1f} s, seed {options.seed}, {generator.device})")


def _batch(options: Namespace) -> int:
    suffix = "." + options.format.lower().lstrip(".")
    _check_output(Path("shot" + suffix), options)
    shots, problems = read_shots(options.shots)
    for problem in problems:
        _say(f"finemotion: {options.shots}, {problem}")
    if not shots:
        return 1
    planner, written = _planner(options), 0
    if any(shot.steps is None for shot in shots):
        _say(f"Shots with no steps are planned by: {planner.name}")
    generator = _load(options)
    for shot in shots:
        try:
            script = (
                Script(shot.description, shot.steps)
                if shot.steps
                else planner.plan(shot.description)
            )
            clip = generator.generate(script, shot.seed or 0, options.loop)
            for doubt in generator.doubts(script).values():
                _say(f"warning: line {shot.line}: {doubt}")
            _export(clip, options.out_dir / (shot.name + suffix), options)
            written += 1
        except FineMotionError as error:
            _say(f"finemotion: {options.shots}, line {shot.line}: {error}")
    total = len(shots) + len(problems)
    _say(f"Wrote {written} of {total} shots to {options.out_dir}")
    return int(written < total)


def _convert(options: Namespace) -> None:
    from engine.formats import load

    _check_output(options.output, options)
    if options.output.resolve() == options.input.resolve():
        raise FineMotionError("the output would replace the input; give it another name")
    _export(load(options.input), options.output, options)


def add_commands(commands: Any) -> None:
    planning, making, exporting, output = (ArgumentParser(add_help=False) for _ in range(4))
    planning.add_argument(
        "--planner",
        choices=("auto", "builtin", "gpt"),
        default="auto",
        help="auto is GPT when a key or a base URL is set, and otherwise built in",
    )
    planning.add_argument("--planner-model", metavar="NAME", help="the model that writes steps")
    planning.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    making.add_argument("--loop", action="store_true", help="make the end run on into the start")
    making.add_argument("--device", help="cpu, cuda, cuda:N or mps; by default the best there is")
    making.add_argument("--model", type=Path, metavar="FILE", help="weights of your own")
    exporting.add_argument("--fps", type=float, help="30, or for convert the input's own")
    exporting.add_argument("--in-place", action="store_true", help="keep the hips over the origin")
    output.add_argument("-o", "--output", type=Path, required=True, help=".bvh, .fbx, .glb or .png")

    plan = commands.add_parser("plan", parents=[planning], help="print the steps of a description")
    plan.add_argument("text")
    plan.add_argument("--json", action="store_true")
    plan.set_defaults(run=_plan)

    parents = [planning, making, exporting]
    generate = commands.add_parser("generate", parents=[output, *parents], help="make one motion")
    generate.add_argument("text", nargs="?", help="a description")
    generate.add_argument("--steps", type=Path, metavar="FILE", help="steps in .txt, .json or .csv")
    generate.add_argument("--seed", type=int, default=0, help="another number gives another take")
    generate.set_defaults(run=_generate)

    batch = commands.add_parser("batch", parents=parents, help="make a motion for each shot")
    batch.add_argument("shots", type=Path, metavar="SHOTS.jsonl")
    batch.add_argument("--out-dir", type=Path, required=True, metavar="DIR")
    batch.add_argument("--format", default="bvh", help="bvh (the default), fbx, glb or png")
    batch.set_defaults(run=_batch)

    convert = commands.add_parser(
        "convert", parents=[output, exporting], help="put any humanoid BVH on our skeleton"
    )
    convert.add_argument("input", type=Path)
    convert.set_defaults(run=_convert)
