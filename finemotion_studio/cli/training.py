"""`finemotion train`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import FineMotionError
from engine.paper.config import SIZES, VARIANTS, PaperConfig, variant
from engine.training.config import PRESETS, TrainingConfig, preset_with
from finemotion_studio.cli.settings import add_settings, given_settings
lazy from engine.devices import choose_device
lazy from engine.humanml3d.dataset import Dataset, Statistics
lazy from engine.model.network import NetworkConfig
lazy from engine.model.text import TextEncoder
lazy from engine.model.weights import SHIPPED, load_weights
lazy from engine.paper.network import PaperNetwork
lazy from engine.paper.prompts import Prompter
lazy from engine.training import checkpoints, team
lazy from engine.training.loop import Run
lazy from engine.training.pack import load_pack
lazy from engine.training.paper import PaperTask, new_network
lazy from engine.training.reading import held_out_accuracy
lazy from engine.training.stopping import asked_to_stop
lazy from engine.training.studio import StudioTask
lazy from engine.training.task import Task


def _studio_task(options: Namespace, config: TrainingConfig, network: Any) -> Task:
    if options.fine or options.variant or given_settings(options, PaperConfig):
        raise FineMotionError("--fine, --variant and the model's settings need a paper --preset")
    if options.data.is_dir():
        raise FineMotionError(f"{options.data} is a folder: give a pack, or a paper --preset")
    if network:
        task = StudioTask(load_pack(options.data), network)
    else:
        start = NetworkConfig() if options.from_scratch else load_weights(options.start or SHIPPED)
        task = StudioTask.start(load_pack(options.data), start, config)
    _say(f"Held-out wording read right: {held_out_accuracy(task.network, task.pack):.1%}")
    return task


def _paper_task(options: Namespace, config: TrainingConfig, network: Any, device: Any) -> Task:
    if options.start:
        raise FineMotionError("a paper model starts from random weights; leave out --start")
    if network:
        model = network.config
    else:
        model = variant(options.preset, options.variant or next(iter(VARIANTS)))
        model = replace(model, **given_settings(options, PaperConfig))
    splits = Dataset(options.data, options.fine).splits("train")
    _say("\n".join(map(str, splits)))
    prompter = Prompter(lambda: TextEncoder(device), model.thawed)
    network = network or new_network(model, Statistics.read(options.data), prompter, config.seed)
    return PaperTask({split.name: split.samples for split in splits}, network, prompter)


def _say(line: str) -> None:
    if team.rank() == 0:
        print(line, flush=True)


def carry_out(run: Run) -> None:
    _say(f"Training on {run.device}" + f", in {team.size()} processes" * (team.size() > 1))
    with asked_to_stop() as stop:
        run.train(stop)
    state = "Stopped; --resume goes on" if run.progress < 1 else "Finished"
    _say(f"{state} at step {run.step}. The weights, for --model, are {run.weights}")


def _train(options: Namespace) -> None:
    given, folder = given_settings(options, TrainingConfig), options.output
    config = preset_with(options.preset or "studio", given)
    if options.resume and (
        given.keys() - {"piece", "workers"}
        or options.preset
        or options.variant
        or given_settings(options, PaperConfig)
    ):
        raise FineMotionError("a resumed run keeps its settings; use --start for new ones")

    saved = checkpoints.read(folder) if options.resume else None
    if not saved and checkpoints.holds_a_run(folder):
        raise FineMotionError(
            f"{folder} already holds a run; add --resume or choose another folder"
        )
    saved = saved and replace(saved, config=replace(saved.config, **given))
    network = saved.network if saved else None
    with team.joined(choose_device(options.device)) as device:
        if options.preset in SIZES or isinstance(network, PaperNetwork):
            task = _paper_task(options, config, network, device)
        else:
            task = _studio_task(options, config, network)
        run = (
            Run.resume(task, folder, saved, device) if saved else Run(task, folder, config, device)
        )
        carry_out(run)


def add_commands(commands: Any) -> None:
    train = commands.add_parser("train", help="train a motion model")
    train.add_argument(
        "data", type=Path, help="a pack; for a paper preset, a folder in HumanML3D's layout"
    )
    train.add_argument("--preset", choices=PRESETS, help="the defaults shown are studio's")
    train.add_argument("-o", "--output", type=Path, required=True, metavar="RUN_FOLDER")
    origin = train.add_mutually_exclusive_group()
    origin.add_argument("--start", type=Path, metavar="WEIGHTS", help="instead of the shipped ones")
    origin.add_argument("--from-scratch", action="store_true", help="start from random weights")
    origin.add_argument("--resume", action="store_true", help="go on from the folder's checkpoint")
    train.add_argument("--device", help="cpu, cuda or cuda:N; by default the best there is")
    add_settings(train, TrainingConfig)
    paper = train.add_argument_group("paper presets")
    paper.add_argument("--fine", type=Path, metavar="TEXTS", help="FineHumanML3D's step lists")
    paper.add_argument("--variant", choices=VARIANTS, metavar="NAME", help=", ".join(VARIANTS))
    add_settings(paper, PaperConfig)
    train.set_defaults(run=_train)
