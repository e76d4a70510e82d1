"""The command that teaches the shipped model a folder of BVH files and captions."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

lazy import torch

from engine.errors import FineMotionError
from finemotion_studio.cli.settings import add_settings, given_settings
from finemotion_studio.cli.training import carry_out
from trainer.finetuning.config import FinetuningConfig
lazy from engine.devices import choose_device
lazy from engine.model import text, weights
lazy from engine.model.language import Language
lazy from engine.model.network import Network
lazy from engine.training import checkpoints
lazy from engine.training.loop import Run
lazy from trainer.finetuning import report
lazy from trainer.finetuning.lessons import read_folder
lazy from trainer.finetuning.packing import make_pack
lazy from trainer.finetuning.task import PACK, START, FinetuningTask, begin


def _say(kind: str, lines: list[str]) -> None:
    for line in lines:
        print(f"{kind}: {line}", file=sys.stderr)


def _start(options: Namespace, device: torch.device) -> Run:
    config, folder = FinetuningConfig(**given_settings(options, FinetuningConfig)), options.output
    holds_pack = (folder / PACK).exists() and not (folder / START).exists()
    if checkpoints.exists(folder) or (folder / FinetuningTask.weights_name).exists():
        raise FineMotionError(f"{folder} already holds a run; add --resume or choose another")
    if holds_pack:
        raise FineMotionError(f"{folder / PACK} would be replaced; choose another folder")
    shipped = weights.load_weights(weights.SHIPPED)
    found = read_folder(options.folder, shipped.config.vocabulary.habits)
    _say("skipped" if options.skip_bad else "finemotion", found.problems)
    if not found.lessons:
        raise FineMotionError(f"{options.folder} has no usable take with a caption")
    if found.problems and not options.skip_bad:
        raise FineMotionError("nothing was trained; mend the above, or add --skip-bad")
    _say("warning", found.warnings)

    encoder = text.TextEncoder(device)
    before = Language(shipped, encoder)
    print(*(report.summary(lesson, before) for lesson in found.lessons), sep="\n")
    print("Learning the captions, and rehearsing the known actions.", flush=True)
    pack = make_pack(found.lessons, shipped, encoder.encode_all)
    after = Language(begin(pack, shipped, config.training, folder), encoder)
    _say("warning", [line for each in found.lessons for line in report.misreadings(each, after)])
    return Run(FinetuningTask(folder), folder, config.training, device)


def _resume(options: Namespace, device: torch.device) -> Run:
    if given_settings(options, FinetuningConfig):
        raise FineMotionError("a resumed run keeps its settings")
    saved = checkpoints.read(folder := options.output)
    if not (isinstance(saved.network, Network) and (folder / START).exists()):
        raise FineMotionError(f"{folder} was not made by `finemotion finetune`")
    print(f"Going on with the takes as they were when {folder} began.")
    return Run.resume(FinetuningTask(folder, saved.network), folder, saved, device)


def _finetune(options: Namespace) -> None:
    carry_out((_resume if options.resume else _start)(options, choose_device(options.device)))


def add_commands(commands: Any) -> None:
    finetune = commands.add_parser("finetune", help="teach the model your own BVH files")
    finetune.add_argument(
        "folder", type=Path, help="BVH files, with a captions.csv or a NAME.txt beside each"
    )
    finetune.add_argument("-o", "--output", type=Path, required=True, metavar="RUN_FOLDER")
    finetune.add_argument("--resume", action="store_true", help="go on from its checkpoint")
    finetune.add_argument(
        "--skip-bad", action="store_true", help="list bad files and captions, and go on without"
    )
    finetune.add_argument("--device", help="cpu, cuda or cuda:N; by default the best there is")
    add_settings(finetune, FinetuningConfig)
    finetune.set_defaults(run=_finetune)
