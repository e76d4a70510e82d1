"""What the Studio remembers between runs. Never a key: those are in `keys`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from finemotion_studio import keys

_MOST_RECENT = 8


class _Setting[Value]:
    """Kept as JSON, so that its type comes back with it."""

    def __init__(self, default: Value) -> None:
        self._default = default

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, settings: Settings, _: type) -> Value:
        try:
            value = json.loads(str(settings.store.value(self._name)))
        except ValueError:
            return self._default
        return value if type(value) is type(self._default) else self._default

    def __set__(self, settings: Settings, value: Value) -> None:
        settings.store.setValue(self._name, json.dumps(value))


class Settings:
    live = _Setting(True)
    weights = _Setting("")
    planner = _Setting("auto")
    planner_model = _Setting("")
    base_url = _Setting("")
    key_stored = _Setting(False)  # the keyring may ask to be unlocked, so it is not asked idly
    recent = _Setting[list[str]]([])
    export = _Setting[dict[str, Any]]({})
    character = _Setting("")
    mappings = _Setting[dict[str, dict[str, str]]]({})  # corrected bone maps, by character file

    def __init__(self, path: Path) -> None:
        self.store = QSettings(str(path), QSettings.Format.IniFormat)

    def remember(self, path: Path) -> None:
        self.recent = list(dict.fromkeys([str(path.resolve()), *self.recent]))[:_MOST_RECENT]

    def planner_choice(self) -> tuple[Any, str | None, str | None, Callable[[str], str] | None]:
        """The arguments of `choose_planner`."""
        stored = keys.stored if self.key_stored else None
        return self.planner, self.planner_model or None, self.base_url or None, stored
