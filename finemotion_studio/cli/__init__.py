"""The `finemotion` command. Each subcommand imports what it needs only when it runs."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from engine.errors import FineMotionError
from engine.study import SUFFIX as STUDY_SUFFIX
from finemotion_studio.cli import (
    data,
    doctor,
    evaluation,
    expanding,
    finetuning,
    motion,
    recipes,
    study,
    training,
)
lazy from finemotion_studio.app import run
lazy from finemotion_studio.rating import launch


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _open_studio(path: Path | None) -> int:
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise FineMotionError(f"cannot load Qt ({error}); run `finemotion doctor`") from error
    if path and path.suffix.lower() == STUDY_SUFFIX:
        return launch.run(path)

    return run(path)


def _dispatch(arguments: Sequence[str]) -> int:
    parser = _Parser(
        prog="finemotion",
        description="Text to character motion. With no command, or with only the path of a "
        "project, a step file or a study, the Studio opens.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    motion.add_commands(commands)
    data.add_commands(commands)
    training.add_commands(commands)
    finetuning.add_commands(commands)
    expanding.add_commands(commands)
    evaluation.add_commands(commands)
    recipes.add_commands(commands)
    study.add_commands(commands)
    doctor.add_commands(commands)
    if not arguments:
        return _open_studio(None)
    if len(arguments) == 1 and Path(arguments[0]).suffix and not arguments[0].startswith("-"):
        return _open_studio(Path(arguments[0]))
    options = parser.parse_args(arguments)
    return options.run(options) or 0


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return _dispatch(sys.argv[1:] if arguments is None else arguments)
    except FineMotionError as error:
        print(f"finemotion: {error}", file=sys.stderr)
        return 1
    except OSError as error:  # such as a full disk under redirected output
        print(f"finemotion: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("finemotion: interrupted", file=sys.stderr)
        return 130
