"""The commands that prepare training data: data and sheets."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from engine.errors import FineMotionError
lazy from engine.devices import choose_device
lazy from engine.model.text import TextEncoder
lazy from engine.training.pack import load_pack, save_pack
lazy from trainer.data.build import build_pack
lazy from trainer.data.humanml3d_export import export
lazy from trainer.data.humanml3d_index import join
lazy from trainer.labels.segment import MEASURED, REVIEWED, read_segments, write_segments
lazy from trainer.labels.sheets import write_sheets


def _data(options: Namespace) -> None:
    joining = bool(options.index or options.texts)
    if joining + options.humanml3d + bool(options.labels or options.remeasure) > 1:
        raise FineMotionError("--index, --humanml3d and the label options are separate steps")
    (_join if joining else _humanml3d if options.humanml3d else _pack)(options)


def _join(options: Namespace) -> None:
    if not (options.index and options.texts):
        raise FineMotionError("--index and --texts go together")
    print(*join(options.folder, options.index, options.texts, options.output), sep="\n")
    print(f"Wrote the data folder {options.output}")


def _humanml3d(options: Namespace) -> None:
    print(*export(options.folder, options.output), sep="\n")
    print(f"Wrote {options.output} in HumanML3D's layout")


def _pack(options: Namespace) -> None:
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
    count = write_sheets(load_pack(options.pack), options.names, options.out_dir)
    print(f"Wrote {count} sheets to {options.out_dir}")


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
    data.add_argument("--device", help="cpu, cuda or cuda:N; by default the best there is")
    data.set_defaults(run=_data)

    sheets = commands.add_parser("sheets", help="draw a pack's actions or takes, to check labels")
    sheets.add_argument("pack", type=Path)
    sheets.add_argument("names", nargs="+", metavar="NAME", help="an action, or a take: cmu/86_01")
    sheets.add_argument("--out-dir", type=Path, required=True, metavar="DIR")
    sheets.set_defaults(run=_sheets)
