"""Flags made from a dataclass of settings."""

from argparse import SUPPRESS, Namespace
from collections.abc import Collection
from dataclasses import fields
from typing import Any


def add_settings(parser: Any, config: Any, only: Collection[str] = ()) -> None:
    """With `only`, those flags alone, and with no default shown."""
    for setting in fields(config):
        if only and setting.name not in only:
            continue
        default = f" ({str(setting.default).removesuffix('.0')})" * (not only)
        assert callable(setting.type)
        parser.add_argument(
            "--" + setting.name.replace("_", "-"),
            type=setting.type,
            default=SUPPRESS,
            choices=setting.metadata.get("choices"),
            metavar=None if setting.type is str else "N",
            help=setting.metadata["help"] + default,
        )


def given_settings(options: Namespace, config: Any) -> dict[str, Any]:
    return {f.name: getattr(options, f.name) for f in fields(config) if f.name in options}
