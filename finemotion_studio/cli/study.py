"""`finemotion study`: blind human evaluation, from set-up to results."""

from argparse import Namespace
from functools import lru_cache
from pathlib import Path
from typing import Any

lazy from tqdm import tqdm

from engine.errors import FineMotionError
from engine.study.methods import MODES, Checkpoint, Folder
from engine.study.questions import MOTION_KINDS
lazy from engine import Clip, Generator, Script
lazy from engine.study import report
lazy from engine.study.building import Setup, build_motion_study, build_prompt_study
lazy from engine.study.merging import merge
lazy from engine.study.results import Results
lazy from engine.study.sources import example_prompts
lazy from engine.study.store import Study
lazy from finemotion_studio.rating.launch import open_panel, open_results, run_alone

_SHIPPED = "shipped"


def _setup(options: Namespace) -> Setup:
    return Setup(options.output, options.title, options.instructions, options.sample)


def _method(words: list[str]) -> Checkpoint | Folder:
    if len(words) not in (2, 3):
        raise FineMotionError("--method takes a name, a source and perhaps an input mode")
    name, source, *mode = words
    if source == _SHIPPED or not Path(source).is_dir():
        return Checkpoint(name, None if source == _SHIPPED else Path(source), *mode)
    if mode:
        raise FineMotionError(f"{source} is a folder of motions, which takes no input mode")
    return Folder(name, Path(source))


def _create(options: Namespace) -> None:

    @lru_cache(1)
    def load(weights: Path | None) -> Generator:
        return Generator.load(options.device, weights)

    def generate(weights: Path | None, script: Script, seed: int) -> Clip:
        return load(weights).generate(script, seed)

    def progress(made: int, wanted: int) -> None:
        bar.total = wanted
        bar.update(made - bar.n)

    choices = list(map(_method, options.method)), options.ask, options.seeds
    with tqdm(unit=" motions", disable=None, leave=False) as bar:
        summary = build_motion_study(_setup(options), options.prompts, *choices, generate, progress)
    print(summary)


def _create_levels(options: Namespace) -> None:
    print(build_prompt_study(_setup(options), options.replies))


def _example(_: Namespace) -> None:
    print(example_prompts(), end="")


def _share(options: Namespace) -> None:
    with Study(options.study) as study:
        study.write_blind_copy(options.output)
    print(f"Wrote {options.output}, with no method names and no answers")


def _rate(options: Namespace) -> int:
    return run_alone(lambda: open_panel(options.study, rater=options.rater))


def _merge(options: Namespace) -> None:
    with Study(options.study) as study:
        print(*merge(study, options.files), sep="\n")


def _results(options: Namespace) -> int:
    if options.window and options.without:
        raise FineMotionError("the window shows every rater; use --without with --out-dir")
    if options.window:
        return run_alone(lambda: open_results(options.study))

    with Study(options.study) as study:
        results = Results(study, options.without)
    tables = results.tables()
    print(*(report.as_text(table) for table in tables if table.rows), sep="\n\n")
    if results.left_out:
        print(f"\nLeft out: {', '.join(results.left_out)}")
    if options.out_dir:
        files = report.report_files(results.design.title, tables, results.answers())
        print(f"\n{report.write_report(options.out_dir, files)}")
    return 0


def add_commands(commands: Any) -> None:
    study = commands.add_parser("study", help="set up, rate and report a blind human evaluation")
    actions = study.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, run: object, summary: str, opens: bool = False) -> Any:
        parser = actions.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        if opens:
            parser.add_argument("study", type=Path, metavar="STUDY")
        return parser

    create = action("create", _create, "make a study of motions")
    create.add_argument("--prompts", type=Path, metavar="FILE", help="instead of the example set")
    create.add_argument(
        "--method",
        nargs="+",
        action="append",
        required=True,
        metavar=("NAME SOURCE", "MODE"),
        help=f"SOURCE is '{_SHIPPED}', a weights file, or a folder of .bvh or .npy files. MODE is "
        + ", ".join(f"{mode} ({meaning})" for mode, meaning in MODES.items()),
    )
    create.add_argument(
        "--ask", nargs="+", choices=MOTION_KINDS, default=["score"], help="by default, score"
    )
    create.add_argument("--seeds", nargs="+", type=int, default=[0], metavar="N")
    create.add_argument("--device", help="cpu, cuda or cuda:N; by default the best there is")
    levels = action("create-levels", _create_levels, "make a study of prompt designs")
    levels.add_argument("replies", type=Path, metavar="REPLIES.jsonl")
    action("example", _example, "print the example prompts, as a table to start from")
    share = action("share", _share, "write a copy for raters", opens=True)
    for parser in (create, levels, share):
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="NEW.fmstudy")
    for parser in (create, levels):
        parser.add_argument("--title", default="", help="raters see it")
        parser.add_argument("--instructions", default="", help="shown before the usual ones")
        parser.add_argument("--sample", type=int, default=0, metavar="N", help="draw N prompts")

    rate = action("rate", _rate, "open the rating panel", opens=True)
    rate.add_argument("--rater", default="", metavar="NAME")
    merge = action("merge", _merge, "add the answers in raters' files to a study", opens=True)
    merge.add_argument("files", nargs="+", type=Path, metavar="FILE")
    results = action("results", _results, "print the tables", opens=True)
    results.add_argument(
        "--without", action="append", default=[], metavar="RATER", help="leave a rater out"
    )
    where = results.add_mutually_exclusive_group()
    where.add_argument("--out-dir", type=Path, metavar="DIR", help="also write CSV and HTML here")
    where.add_argument("--window", action="store_true", help="open the organiser's window")
