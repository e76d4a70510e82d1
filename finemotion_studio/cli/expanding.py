"""The data set builder's commands: expand and texts."""

from argparse import Namespace
from math import inf
from pathlib import Path
from typing import Any

from engine.errors import FineMotionError
from engine.planning import DEFAULT_MODEL
from finemotion_studio.cli.settings import add_settings, given_settings
from trainer.expanding.config import AskingConfig
lazy from engine.humanml3d.texts import read_texts
lazy from engine.planning.chat import Chat
lazy from engine.planning.server import find_server
lazy from trainer.expanding import building
lazy from trainer.expanding.asking import Asker
lazy from trainer.expanding.costs import Price, likely_tokens
lazy from trainer.expanding.journal import REPLIES, Journal
lazy from trainer.expanding.prompts import find_prompt
lazy from trainer.expanding.statistics import table


def _expand(options: Namespace) -> None:
    config, cap = AskingConfig(**given_settings(options, AskingConfig)), options.max_cost
    price = Price(*options.price) if options.price else None
    if cap is not None and not (price and 0 <= cap < inf):
        raise FineMotionError("--max-cost must be from 0 up, and needs --price")
    prompt, coarse = find_prompt(options.prompt), read_texts(options.texts)
    captions = building.captions_to_ask(coarse, options.sample)
    folder = options.output / prompt.design
    if folder.exists() and not (options.output / REPLIES).exists():
        raise FineMotionError(f"{folder} was not made by this command; choose another folder")

    with building.sole_use(options.output):
        journal, problem = Journal(options.output, prompt, options.model), ""
        waiting = [caption for caption in captions if caption not in journal.replies]
        read, written = likely_tokens(prompt, waiting)
        print(f"{len(captions):,} distinct captions, of which {len(waiting):,} are still to ask.")
        likely = f", or ${price.of(read, written):,.2f}" if price else ""
        print(f"Estimate: {read:,} tokens in and {written:,} out{likely}.", flush=True)
        if waiting:
            if not price or (cap is None and price != Price(0, 0)):
                print(
                    "Nothing was sent. Give --price and --max-cost, or --price 0 0 if it is free."
                )
                return
            if not (server := find_server(options.base_url)):
                raise FineMotionError("set OPENAI_API_KEY, or give --base-url for another server")
            chat = Chat(server, options.model)
            problem = Asker(chat, prompt, journal, price, cap or 0, config).run(waiting)
        built = building.build(coarse, journal.replies, prompt.marked)
        building.write_texts(built.texts, folder)

    print(f"{len(journal.replies):,} replies are in {options.output / REPLIES}.")
    print(f"Spent in this folder: ${journal.spent:,.2f}")
    for reason, count in built.invalid.most_common():
        print(f"Invalid, and left blank: {count:,} {reason}")
    print(f"Wrote {len(built.texts):,} of {len(coarse):,} motions to {folder}")
    print(table({"coarse": coarse, prompt.design: built.texts}))
    if problem:
        raise FineMotionError(f"stopped early, and a new run goes on from here: {problem}")


def _texts(options: Namespace) -> None:
    print(table({str(path): read_texts(path) for path in options.paths}))


def add_commands(commands: Any) -> None:
    expand = commands.add_parser("expand", help="turn HumanML3D's captions into step lists")
    add = expand.add_argument
    add("texts", type=Path, metavar="TEXTS", help="HumanML3D's texts, as a folder or a zip")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add("--prompt", default="P8", metavar="DESIGN", help="P1 to P8, or a .toml or .txt file (P8)")
    add("--model", default=DEFAULT_MODEL, metavar="NAME", help=f"the chat model ({DEFAULT_MODEL})")
    add("--base-url", metavar="URL", help="an OpenAI-compatible server")
    add("--price", type=float, nargs=2, metavar=("IN", "OUT"), help="dollars a million tokens")
    add("--max-cost", type=float, metavar="DOLLARS", help="for all runs in the folder together")
    add("--sample", type=int, metavar="N", help="only this many captions, for a prompt study")
    add_settings(expand, AskingConfig)
    expand.set_defaults(run=_expand)

    texts = commands.add_parser("texts", help="count the motions and words of text folders")
    texts.add_argument("paths", type=Path, nargs="+", metavar="TEXTS", help="a folder or a zip")
    texts.set_defaults(run=_texts)
