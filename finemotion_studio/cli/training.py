"""The researcher's commands: data, sheets and train."""

import signal
from argparse import Namespace
from pathlib import Path
from threading import Event
from typing import Any

from engine.errors import FineMotionError
from engine.training.config import TrainingConfig
from finemotion_studio.cli.settings import add_settings, given_settings


def _data(options: Namespace) -> None:
    joining = bool(options.index or options.texts)
    if joining + options.humanml3d + bool(options.labels or options.remeasure) > 1:
        raise FineMotionError("--index, --humanml3d and the label options are separate steps")
    (_join if joining else _humanml3d if options.humanml3d else _pack)(options)


def _join(options: Namespace) -> None:
    from trainer.data.humanml3d_index import join

    if not (options.index and options.texts):
        raise FineMotionError("--index and --texts go together")
    print(*join(options.folder, options.index, options.texts, options.output), sep="\n")
    print(f"Wrote the data folder {options.output}")


def _humanml3d(options: Namespace) -> None:
    from trainer.data.humanml3d_export import export

    print(*export(options.folder, options.output), sep="\n")
    print(f"Wrote {options.output} in HumanML3D's layout")


def _pack(options: Namespace) -> None:
    from engine.devices import choose_device
    from engine.model.text import TextEncoder
    from engine.training.pack import save_pack
    from trainer.data.build import build_pack
    from trainer.labels.segment import MEASURED, REVIEWED, read_segments, write_segments

    measured = [] if options.remeasure else read_segments(MEASURED)
    reviews = [each for path in (REVIEWED, *options.labels) for each in read_segments(path)]
    encoder = TextEncoder(choose_device(options.device))
    built = build_pack(options.folder, measured, reviews, encoder.encode_all)
    save_pack(built.pack, options.output)
    if options.remeasure:
        write_segments(built.measured, options.remeasure)
    print(*built.report, sep="\n")
    print(f"Wrote {options.output} ({options.output.stat().st_size / 1e6:.1f} MB)")


def _sheets(options: Namespace) -> None:
    from engine.training.pack import load_pack
    from trainer.labels.sheets import write_sheets

    count = write_sheets(load_pack(options.pack), options.names, options.out_dir)
    print(f"Wrote {count} sheets to {options.out_dir}")


def _train(options: Namespace) -> None:
    from engine.devices import choose_device
    from engine.model.network import NetworkConfig
    from engine.model.weights import SHIPPED, load_weights
    from engine.training.loop import CHECKPOINT, WEIGHTS, Run
    from engine.training.pack import load_pack

    given = given_settings(options, TrainingConfig)
    config, device, folder = TrainingConfig(**given), choose_device(options.device), options.output
    if options.resume:
        if given:
            raise FineMotionError("a resumed run keeps its settings; use --start for new ones")
        run = Run.resume(load_pack(options.pack), folder, device)
    elif (folder / CHECKPOINT).exists() or (folder / WEIGHTS).exists():
        raise FineMotionError(
            f"{folder} already holds a run; add --resume or choose another folder"
        )
    else:
        start = NetworkConfig() if options.from_scratch else load_weights(options.start or SHIPPED)
        run = Run.start(load_pack(options.pack), folder, config, start, device)
    print(f"Training on {device}. Held-out wording read right: {run.wording_accuracy:.1%}")

    # Finish the step in hand, so that the checkpoint is one that resumes exactly.
    stop = Event()
    signals = (signal.SIGINT, signal.SIGTERM)
    earlier = [signal.signal(number, lambda *_: stop.set()) for number in signals]
    try:
        run.train(stop.is_set)
    finally:
        for number, handler in zip(signals, earlier, strict=True):
            signal.signal(number, handler)
    state = "Stopped; --resume goes on" if run.progress < 1 else "Finished"
    print(f"{state} at step {run.step}. The weights are {folder / WEIGHTS}")


def add_commands(commands: Any) -> None:
    data = commands.add_parser("data", help="build a training pack from a folder of motion capture")
    data.add_argument("folder", type=Path)
    data.add_argument(
        "-o", "--output", type=Path, required=True, help="the pack, or else a new folder"
    )
    data.add_argument("--humanml3d", action="store_true", help="write HumanML3D's layout instead")
    data.add_argument(
        "--index",
        type=Path,
        metavar="CSV",
        help="HumanML3D's index.csv: make a data folder from a folder of CMU BVH files instead",
    )
    data.add_argument("--texts", type=Path, help="HumanML3D's texts, a folder or zip, for --index")
    data.add_argument(
        "--labels", type=Path, action="append", default=[], metavar="CSV", help="labels of your own"
    )
    data.add_argument(
        "--remeasure", type=Path, metavar="CSV", help="measure all labels anew, and save them here"
    )
    data.set_defaults(run=_data)

    sheets = commands.add_parser("sheets", help="draw a pack's actions or takes, to check labels")
    sheets.add_argument("pack", type=Path)
    sheets.add_argument("names", nargs="+", metavar="NAME", help="an action, or a take: cmu/86_01")
    sheets.add_argument("--out-dir", type=Path, required=True, metavar="DIR")
    sheets.set_defaults(run=_sheets)

    train = commands.add_parser("train", help="train the motion model on a pack")
    train.add_argument("pack", type=Path)
    train.add_argument("-o", "--output", type=Path, required=True, metavar="RUN_FOLDER")
    origin = train.add_mutually_exclusive_group()
    origin.add_argument("--start", type=Path, metavar="WEIGHTS", help="instead of the shipped ones")
    origin.add_argument("--from-scratch", action="store_true", help="start from random weights")
    origin.add_argument("--resume", action="store_true", help="go on from the folder's checkpoint")
    add_settings(train, TrainingConfig)
    train.set_defaults(run=_train)
    for command in (data, train):
        command.add_argument("--device", help="cpu, cuda or cuda:N; by default the best there is")
