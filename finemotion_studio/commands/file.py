"""The File menu, and files that are dropped on the window."""

from collections.abc import Callable
from pathlib import Path

from engine import step_files, study
from engine.errors import FineMotionError
from finemotion_studio.commands import Command, Menu
from finemotion_studio.commands.study import open_study
from finemotion_studio.project import edits, files
from finemotion_studio.project.importing import imported
from finemotion_studio.project.state import Motion, State
from finemotion_studio.views import dialogs
lazy from finemotion_studio.views.bones_dialog import BonesDialog
lazy from finemotion_studio.views.export_dialog import ExportDialog
lazy from finemotion_studio.views.window import Window

_PROJECTS = {"FineMotion project": (files.SUFFIX,)}
_IMPORTS = {"Motion": (".bvh", ".npy"), "Steps": step_files.SUFFIXES}
_CHARACTERS = {"Character": (".glb", ".gltf", ".vrm", ".bvh"), "SMPL body": (".npz", ".pkl")}


class FileCommands:
    def __init__(self, window: Window) -> None:
        self._window, self._session, self._document = (
            window,
            window.session,
            window.session.document,
        )

    def _near(self, suffix: str) -> Path:
        """A name beside the project, for a dialog to start from."""
        recent = self._session.settings.recent
        untitled = (Path(recent[0]).parent if recent else Path.cwd()) / "motion"
        return (self._document.path or untitled).with_suffix(suffix)

    def when_safe(self, then: Callable[[], object]) -> None:
        """Run `then` once unsaved work has been saved or given up."""
        self._window.script.table.finish_editing()
        keep = dialogs.ask_to_save(self._window) if self._document.is_modified else False
        if keep:
            self.save(then=lambda: self.when_safe(then))
        elif keep is False:
            then()

    def save(self, ask: bool = False, then: Callable[[], object] = lambda: None) -> None:
        path = self._document.path
        if ask or not path:
            path = dialogs.ask_save_path(
                self._window, "Save project", self._near(files.SUFFIX), _PROJECTS
            )

        def done() -> None:
            self._session.said.emit(f"Saved {path}")
            then()

        if path:
            self._session.storage.save(path, done)

    def _leave(self) -> None:
        """Answers that are on their way belong to the project that is being left."""
        self._session.planning.cancel()
        self._session.generating.cancel()
        self._session.playback.set_range(None)

    def _new(self) -> None:
        self._leave()
        self._document.open(State(), None)
        self._window.script.description.setFocus()

    def open(self, path: Path) -> None:
        """A project replaces the open one. Anything else is added to it, and can be undone."""
        suffix, session = path.suffix.lower(), self._session
        if suffix == files.SUFFIX:
            self.when_safe(lambda: session.storage.open(path, self._leave))
        elif suffix in step_files.SUFFIXES:
            script = step_files.read_script(path)
            session.document.edit(
                edits.planned(self._document.plan, script, path.name, script.description)
            )
        elif suffix == study.SUFFIX:
            open_study(self._window, path)
        elif suffix in _IMPORTS["Motion"]:
            self._import(path)
        elif suffix in _CHARACTERS["Character"]:
            self.use_character(path)
        else:
            raise FineMotionError(
                f"{path.name} is not a project, a step file, a motion, a character or a study"
            )

    def _import(self, path: Path) -> None:
        opened = self._document.opened

        def done(motion: Motion) -> None:
            if opened == self._document.opened:
                self._document.add_take(motion, with_plan=True)

        self._session.worker.submit(lambda: imported(path), done)

    def _choose(self, title: str, kinds: dialogs.Kinds, then: Callable[[Path], None]) -> None:
        if path := dialogs.ask_open_path(
            self._window, title, self._near(files.SUFFIX).parent, kinds
        ):
            then(path)

    def _save_steps(self) -> None:
        if path := dialogs.ask_save_path(
            self._window, "Export steps", self._near(".json"), {"Step file": (".json",)}
        ):
            step_files.write_script(self._document.plan.script(), path)
            self._session.said.emit(f"Saved {path}")

    def _export(self) -> None:
        ExportDialog(self._window, self._session, self._near(".bvh")).open()

    def use_character(self, path: Path | None) -> None:
        def loaded() -> None:
            if self._session.casting.character and self._session.casting.character.problem:
                self._map_bones()

        self._session.casting.use(path, loaded)

    def _map_bones(self) -> None:
        BonesDialog(self._window, self._session).show()

    def menu(self) -> Menu:
        document, session = self._document, self._session
        return [
            [
                Command("new", "&New", "Ctrl+N", lambda: self.when_safe(self._new)),
                Command(
                    "open",
                    "&Open…",
                    "Ctrl+O",
                    lambda: self._choose("Open project", _PROJECTS, self.open),
                ),
            ],
            [
                Command("save", "&Save", "Ctrl+S", self.save),
                Command("save_as", "Save &as…", "Ctrl+Shift+S", lambda: self.save(ask=True)),
            ],
            [
                Command(
                    "import",
                    "&Import motion or steps…",
                    "Ctrl+I",
                    lambda: self._choose("Import", _IMPORTS, self.open),
                ),
                Command(
                    "export", "&Export…", "Ctrl+E", self._export, lambda: document.state.motion
                ),
                Command(
                    "export_steps",
                    "Export s&teps…",
                    "",
                    self._save_steps,
                    lambda: document.plan.active,
                ),
            ],
            [
                Command(
                    "character",
                    "Use a &character…",
                    "",
                    lambda: self._choose("Use a character", _CHARACTERS, self.use_character),
                ),
                Command(
                    "bones",
                    "Map its &bones…",
                    "",
                    self._map_bones,
                    lambda: session.casting.character,
                ),
                Command(
                    "mannequin",
                    "Use the &mannequin",
                    "",
                    lambda: self.use_character(None),
                    lambda: session.casting.character,
                ),
            ],
            [Command("quit", "&Quit", "Ctrl+Q", self._window.close)],
        ]
