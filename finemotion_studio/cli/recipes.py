"""`finemotion recipe`: the paper's experiments."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy import torch

from engine.errors import FineMotionError
from engine.training.config import TrainingConfig, preset_with
from finemotion_studio.cli.settings import add_settings, given_settings
from trainer.recipes.config import COMPARED, FULL, SMALL, TABLES, variants_of
lazy from engine.devices import choose_device
lazy from engine.training import team
lazy from trainer.recipes import motions, tables
lazy from trainer.recipes.workshop import Workshop


def _recipe(options: Namespace) -> None:
    size = SMALL if options.small else FULL
    size = replace(size, training=preset_with(size.preset, given_settings(options, TrainingConfig)))
    needed = variants_of(TABLES.get(options.name, COMPARED).values())
    if options.only and options.only not in needed:
        raise FineMotionError(f"{options.name} trains {', '.join(needed)}; not {options.only}")
    if options.prompts and options.name in TABLES:
        raise FineMotionError("--prompts is for the recipe called motions")

    entries = motions.read_entries(options.prompts)
    if size.training.clock == "cpu":
        torch.set_num_threads(1)  # threads that wait for each other would spend the budget
    with team.joined(choose_device(options.device)) as device:
        shop = Workshop(options.output, options.data, options.fine, size, device)
        for variant in [options.only] if options.only else needed:
            shop.train(variant, ablation=options.name == "table4")
        if options.only or team.rank():
            return
    if options.name in TABLES:
        print(tables.score_table(shop, options.name))
        print(f"Wrote scores.json, scores.md and scores.png to {options.output / options.name}")
    else:
        if options.fine and not options.prompts:
            print("warning: these step lists are built in, unlike those of --fine; see --prompts")
        print(motions.figures(shop, entries), motions.table5(shop, entries), sep="\n")


def add_commands(commands: Any) -> None:
    recipe = commands.add_parser("recipe", help="redo one of the paper's experiments")
    add = recipe.add_argument
    add("name", choices=[*TABLES, "motions"], help="motions are those of Table 5 and Figures 4, 5")
    add("data", type=Path, metavar="DATA", help="a folder in HumanML3D's layout")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="run again to go on")
    add("--fine", type=Path, metavar="TEXTS", help="step lists; without them, built-in ones")
    add("--small", action="store_true", help="the size for a CPU and a few thousand motions")
    add("--only", metavar="VARIANT", help="train this one and stop, so that several run at once")
    add("--prompts", type=Path, metavar="FILE", help="captions and steps for the motions")
    add("--device", help="cpu, cuda or cuda:N; by default the best there is")
    group = recipe.add_argument_group("training; the defaults are the recipe's own")
    add_settings(group, TrainingConfig, only=("minutes", "steps", "batch", "piece", "seed"))
    recipe.set_defaults(run=_recipe)
