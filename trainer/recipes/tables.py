"""Scoring Tables 3 and 4. A row is kept once it is measured."""

import json
import zlib
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from engine.evaluation.metrics import Estimate
from engine.evaluation.report import markdown, write_report
from engine.evaluation.scoring import Bench, Maker, Row
from engine.files import read_text, write_bytes
from engine.training import checkpoints
from trainer.recipes.config import TABLES, variants_of
from trainer.recipes.published import published
from trainer.recipes.workshop import Workshop


def _kept_row(path: Path, bench: Bench, maker: Callable[[], Maker]) -> Row:
    if not path.exists():
        row = {metric: asdict(each) for metric, each in bench.score(maker()).items()}
        write_bytes(path, json.dumps(row).encode())
    return {metric: Estimate(**each) for metric, each in json.loads(read_text(path, 10**6)).items()}


def score_table(shop: Workshop, name: str) -> str:
    """Its variants must have been trained. Returns ours and the paper's, in Markdown."""
    ablation, protocol = name == "table4", shop.size.protocols[name]
    samples = shop.samples("test", ablation)
    bench = Bench(shop.evaluator(), samples, protocol)
    table = bench.references()
    for title, method in TABLES[name].items():
        print(f"Scoring {title}", flush=True)
        key = zlib.crc32(repr((method, protocol, len(samples))).encode())
        path = shop.run_folder(method.variant, ablation) / f"scores-{key:08x}.json"
        table[title] = _kept_row(path, bench, partial(shop.maker, method, ablation))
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
