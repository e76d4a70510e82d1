"""Preparing data, training steps and evaluation, on made-up motion."""

import zipfile
from dataclasses import replace
from functools import partial

from benchmarks.speed.exports import swaying
from benchmarks.speed.timing import TEXTS, command, report


def data_folder(folder, takes):
    """Of eight seconds each. Half are for testing."""
    from engine.formats import bvh

    folder.mkdir()
    rows, captions = ["source,take,split,bvh"], ["source,take,start_s,end_s,caption"]
    with zipfile.ZipFile(folder / "bvh.zip", "w") as archive:
        for n in range(takes):
            archive.writestr(f"{n}.bvh", bvh.encode(swaying(8, n)))
            rows.append(f"made,{n},{('train', 'test')[n % 2]},{n}.bvh")
            captions.append(f"made,{n},0,8,a person {TEXTS[n % 6]} and {TEXTS[n // 6 % 6]}")
    (folder / "takes.csv").write_text("\n".join(rows))
    (folder / "captions.csv").write_text("\n".join(captions))
    return folder


def main(folder, options):
    from engine.devices import choose_device
    from engine.evaluation.config import EvaluatorConfig, Protocol
    from engine.evaluation.fitting import train_evaluator
    from engine.evaluation.paper import PaperMaker
    from engine.evaluation.scoring import Bench
    from engine.humanml3d.dataset import Dataset, Statistics
    from engine.model.text import TextEncoder
    from engine.model.weights import SHIPPED, load_weights
    from engine.paper.config import SIZES
    from engine.paper.prompts import Prompter
    from engine.training.config import PRESETS
    from engine.training.loop import Run
    from engine.training.pack import load_pack
    from engine.training.paper import PaperTask, new_network
    from engine.training.studio import StudioTask
    from trainer.recipes.step_lists import write_step_lists

    device = choose_device()
    for takes in (8, 64):
        source, data = data_folder(folder / f"takes{takes}", takes), folder / f"data{takes}"
        report(
            f"finemotion data, {takes} takes", command("data", source, "--humanml3d", "-o", data), 1
        )
    write_step_lists(Dataset(data).coarse, data / "fine")
    train, test = (each.samples for each in Dataset(data, data / "fine").splits("train", "test"))
    statistics, prompter = Statistics.read(data), Prompter(partial(TextEncoder, device), 0)
    prompter([each.texts[0] for each in train + test], SIZES["paper"])

    if options.pack:
        task = StudioTask(load_pack(options.pack), load_weights(SHIPPED))
        report("studio step of 64 windows", Run(task, folder, PRESETS["studio"], device).train_step)
    for preset, batch in (("paper", 8), ("paper-small", 32)):
        network = new_network(SIZES[preset], statistics, prompter, 0)
        task, config = PaperTask({"train": train}, network, prompter), PRESETS[preset]
        run = Run(task, folder, replace(config, batch=batch), device)
        report(f"{preset} step of {batch} motions", run.train_step, 3)

    fit = partial(train_evaluator, train, statistics, EvaluatorConfig(width=64, steps=10), device)
    report("ten steps of a 64-wide evaluator", fit, 1)
    bench = Bench(fit(), test, Protocol(draws=1, mm_texts=0))
    maker = PaperMaker(network.eval(), prompter, network.config)
    report(f"make and score {len(test)} paper-small motions", partial(bench.score, maker), 1)
