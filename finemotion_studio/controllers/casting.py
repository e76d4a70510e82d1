"""The character that performs the motion."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from finemotion_studio.settings import Settings
from finemotion_studio.worker import Worker
lazy from engine.characters import Character, load_character


class Casting(QObject):
    changed = Signal()

    def __init__(self, settings: Settings, worker: Worker) -> None:
        super().__init__()
        self._settings, self._worker = settings, worker
        self.character: Character | None = None

    def use(self, path: Path | None, then: Callable[[], None] = lambda: None) -> None:
        """None is the mannequin. The choice is remembered, as is any correction to its bones."""
        name = str(path.resolve()) if path else ""
        mapping = self._settings.mappings.get(name)

        def job() -> Character | None:
            return load_character(path, mapping) if path else None

        def done(character: Character | None) -> None:
            self.character, self._settings.character = character, name
            self.changed.emit()
            then()

        def failed(message: str) -> None:
            if name == self._settings.character:
                self._settings.character = ""
            self._worker.failed.emit(message)

        self._worker.submit(job, done, failed)

    def map_bones(self, mapping: dict[str, str] | None) -> None:
        """None goes back to the automatic mapping."""
        name = self._settings.character
        others = {key: each for key, each in self._settings.mappings.items() if key != name}
        self._settings.mappings = others if mapping is None else others | {name: mapping}
        self.use(Path(name))
