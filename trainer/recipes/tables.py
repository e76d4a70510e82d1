"""Scoring Tables 3 and 4. The figures of each set of motions are kept once they are measured."""

import json
import zlib
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from engine.evaluation.report import markdown, write_report
from engine.evaluation.scoring import Bench, Figures
from engine.files import read_text, write_bytes
from engine.training import checkpoints
from trainer.recipes.config import TABLES, variants_of
from trainer.recipes.published import published
from trainer.recipes.workshop import Workshop


def _kept(stem: Path, draw: int, measure: Callable[[], list[Figures]]) -> list[Figures]:
    if not (path := stem.with_name(f"{stem.name}-{draw}.json")).exists():
        write_bytes(path, json.dumps(measure()).encode())
    return json.loads(read_text(path, 10**7))


def score_table(shop: Workshop, name: str) -> str:
    """Its variants must have been trained. Returns ours and the paper's, in Markdown."""
    ablation, protocol = name == "table4", shop.size.protocols[name]
    samples = shop.samples("test", ablation)
    bench = Bench(shop.evaluator(), samples, protocol)
    table = bench.references()
    for title, method in TABLES[name].items():
        print(f"Scoring {title}", flush=True)
        key = zlib.crc32(repr((method, protocol, len(samples))).encode())
        stem = shop.run_folder(method.variant, ablation) / f"scores-{key:08x}"
        table[title] = bench.score(shop.maker(method, ablation), partial(_kept, stem))
    trained = {
        variant: checkpoints.read(shop.run_folder(variant, ablation)).step
        for variant in variants_of(TABLES[name].values())
    }
    method_used = shop.settings | asdict(protocol) | {"test_motions": len(samples)}
    write_report(shop.folder / name, table, method_used | {"training_steps": trained})
    return (
        f"{markdown(table)}\nAs published, with other data and another evaluator:\n\n"
        + markdown(published(name))
    )
