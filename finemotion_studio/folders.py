"""Where the Studio keeps its own files: in the folders that each system sets aside for them."""

from pathlib import Path

import platformdirs

NAME = "FineMotion Studio"


def settings_file() -> Path:
    return platformdirs.user_config_path(NAME, False) / "settings.ini"


def autosaves() -> Path:
    return platformdirs.user_state_path(NAME, False) / "autosave"
