"""Flags made from a dataclass of settings."""

from argparse import SUPPRESS, Namespace
from dataclasses import fields
from typing import Any


def add_settings(parser: Any, config: Any) -> None:
    for setting in fields(config):
        assert callable(setting.type)
        parser.add_argument(
            "--" + setting.name.replace("_", "-"),
            type=setting.type,
            default=SUPPRESS,
            choices=setting.metadata.get("choices"),
            metavar=None if setting.type is str else "N",
            help=f"{setting.metadata['help']} ({str(setting.default).removesuffix('.0')})",
        )


def given_settings(options: Namespace, config: Any) -> dict[str, Any]:
    return {f.name: getattr(options, f.name) for f in fields(config) if f.name in options}
