"""`finemotion evaluate`: train an evaluator, and score models with it."""

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from engine.errors import FineMotionError
from engine.evaluation.config import GROUP, EvaluatorConfig, Protocol
from engine.files import write_bytes
from finemotion_studio.cli.settings import add_settings, given_settings
lazy from engine.devices import choose_device
lazy from engine.evaluation.evaluator import Evaluator
lazy from engine.evaluation.fitting import train_evaluator
lazy from engine.evaluation.paper import PaperMaker
lazy from engine.evaluation.report import markdown, write_report
lazy from engine.evaluation.scoring import Bench, Maker
lazy from engine.evaluation.studio import StudioMaker
lazy from engine.generator import Generator
lazy from engine.humanml3d.dataset import Dataset, Statistics
lazy from engine.model import weights
lazy from engine.model.text import TextEncoder
lazy from engine.paper.network import PaperNetwork
lazy from engine.paper.prompts import Prompter

_SHIPPED = "studio"


def _train(options: Namespace) -> None:
    config = EvaluatorConfig(**given_settings(options, EvaluatorConfig))
    if options.output.exists():
        raise FineMotionError(f"{options.output} exists, and scores depend on it; name a new file")

    device, dataset = choose_device(options.device), Dataset(options.data, options.fine)
    statistics, split = Statistics.read(options.data), dataset.split(options.split)
    print(split, flush=True)
    train_evaluator(split.samples, statistics, config, device).save(options.output)
    print(f"Wrote {options.output}")


def _maker(name: str, device: Any, options: Namespace) -> Maker:
    network = weights.load_any(weights.SHIPPED if name == _SHIPPED else Path(name))
    if isinstance(network, PaperNetwork):
        prompter = Prompter(lambda: TextEncoder(device), network.config.thawed)
        config = network.config
        if options.ddim is not None:
            config = replace(config, sampler="ddim", sampler_steps=options.ddim)
        return PaperMaker(network.to(device), prompter, config)
    generator = Generator(network, TextEncoder(), device)
    return StudioMaker(generator, options.true_lengths, options.own_steps)


def _score(options: Namespace) -> None:
    protocol = Protocol(**given_settings(options, Protocol))

    device = choose_device(options.device)
    evaluator = Evaluator.load(options.evaluator).to(device)
    split = Dataset(options.data, options.fine).split(options.split)
    print(split, flush=True)
    bench = Bench(evaluator, split.samples, protocol)
    if len(split.samples) < 4 * evaluator.width:
        print("warning: these are too few motions for a steady FID at this evaluator's width")
    makers = {name: _maker(name, device, options) for name in options.model}
    refused = {name: m.refused for name, m in makers.items() if isinstance(m, StudioMaker)}
    write_bytes(probe := options.out_dir / ".writable", b"")  # before the long work
    probe.unlink()
    table = bench.table(makers)
    method = asdict(protocol) | {
        "data": str(options.data),
        "split": str(split),
        "evaluator": str(options.evaluator),
        "width": evaluator.width,
        "evaluator_reads": "steps" if evaluator.reads_steps else "captions",
        "group": GROUP,
        "steps_by": str(options.fine or "the built-in planner"),
        "ddim": options.ddim,
        "own_steps": options.own_steps,
        "true_lengths": options.true_lengths,
        "performed_as_one_step": {name: sorted(texts) for name, texts in refused.items()},
    }
    print(markdown(table))
    for name, texts in refused.items():
        if texts:
            print(f"{name}: {len(texts)} texts had unusable steps, and were one step each")
    write_report(options.out_dir, table, method)
    print(f"Wrote scores.json, scores.md and scores.png to {options.out_dir}")


def add_commands(commands: Any) -> None:
    evaluate = commands.add_parser("evaluate", help="measure FID, R-precision and the like")
    actions = evaluate.add_subparsers(required=True, metavar="ACTION")
    train = actions.add_parser("train", help="train the text and motion encoders that judge")
    score = actions.add_parser("score", help="score real motion, and any models")
    for action, split in ((train, "train"), (score, "test")):
        add = action.add_argument
        add("data", type=Path, metavar="DATA", help="a folder in HumanML3D's layout")
        add("--fine", type=Path, metavar="TEXTS", help="step lists in FineHumanML3D's layout")
        add("--split", default=split, metavar="NAME", help=f"the list of motions ({split})")
        add("--device", help="cpu, cuda or cuda:N; by default the best there is")

    train.add_argument("-o", "--output", type=Path, required=True, metavar="EVALUATOR")
    add_settings(train, EvaluatorConfig)
    train.set_defaults(run=_train)

    add = score.add_argument
    add("--evaluator", type=Path, required=True, metavar="FILE")
    add("--out-dir", type=Path, required=True, metavar="DIR")
    add(
        "--model",
        action="append",
        default=[],
        metavar="FILE",
        help=f"weights, or {_SHIPPED} for the shipped ones; each is a row",
    )
    add("--ddim", type=int, metavar="N", help="sample a paper model in this many DDIM steps")
    add("--own-steps", action="store_true", help="a studio model plans from the caption alone")
    add("--true-lengths", action="store_true", help="tell the model how long each motion is")
    add_settings(score, Protocol)
    score.set_defaults(run=_score)
