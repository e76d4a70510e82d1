"""The actions that labels may name; actions.toml explains each field."""

import tomllib
from pathlib import Path

from engine.training.labels import Action

ACTIONS = {
    name: Action(**entry)
    for name, entry in tomllib.loads(
        Path(__file__).with_name("actions.toml").read_text(encoding="utf-8")
    ).items()
}
