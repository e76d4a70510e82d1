"""Choosing what to export, and how."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QWidget

from engine.characters import Character
from engine.errors import FineMotionError
from engine.export import export
from engine.export.looping import resampled_whole
from engine.export.options import PRESETS, ROOT_MOTIONS, UNITS, UP_AXES, ExportOptions
from engine.export.staging import check
from engine.formats import FORMATS
from engine.motion.clip import Clip
from finemotion_studio.project.state import Take
from finemotion_studio.session import Session
from finemotion_studio.views import dialogs, theme
from finemotion_studio.views.labels import plain_label, sentence

_RATES = ("23.976", "24", "25", "29.97", "30", "48", "50", "60", "120")
_SWITCHES = {
    "loop": "Seamless &loop",
    "mirror": "&Mirror",
    "t_pose": "T-pose on frame &0",
    "mesh": "With the ma&nnequin",
}
_USUAL = {None: "As the preset or format has it"}


def _combo(choices: dict[Any, str], chosen: object) -> QComboBox:
    box = QComboBox()
    for value, title in choices.items():
        box.addItem(title, value)
    box.setCurrentIndex(list(choices).index(chosen) if chosen in list(choices) else 0)
    return box


def _are_loops(takes: list[Take], options: ExportOptions) -> bool:
    return not options.steps and all(take.motion.plan.loop for take in takes)


def _clip(take: Take, options: ExportOptions) -> Clip:
    """A loop keeps its last pose at any frame rate, or it would no longer close."""
    clip = take.motion.clip
    return resampled_whole(clip, options.fps or clip.fps) if _are_loops([take], options) else clip


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, start: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._session, self._start, state, last = (
            session,
            start,
            session.document.state,
            session.settings.export,
        )
        starred = sum(take.starred for take in state.takes)
        scopes = {"take": "The take on show"}
        if self._selected_steps():
            scopes["steps"] = "Its steps {} to {}".format(
                *(n + 1 for n in self._selected_steps() or ())
            )
        if starred:
            scopes |= {
                "each": f"All {starred} starred takes, a file each",
                "several": f"All {starred} starred takes, in one file",
            }
        self.scope = _combo(scopes, "take")
        self.format = _combo(
            {s: f"{f.title} ({s})" for s, f in FORMATS.items()}, last.get("suffix")
        )
        choices: dict[str, dict[Any, str]] = {
            "preset": {name: preset.title for name, preset in PRESETS.items()},
            "units": _USUAL | {unit: unit for unit in UNITS},
            "up": _USUAL | UP_AXES,
            "root_motion": ROOT_MOTIONS,
        }
        self.fields = {name: _combo(each, last.get(name)) for name, each in choices.items()}
        self.fps = QComboBox(editable=True)
        self.fps.addItems(_RATES)
        self.fps.setCurrentText(f"{last['fps']:g}" if isinstance(last.get("fps"), float) else "30")
        self.switches = {name: QCheckBox(title) for name, title in _SWITCHES.items()}
        if session.casting.character:
            self.switches["character"] = QCheckBox("On the &character")
        for name, box in self.switches.items():
            box.setChecked(bool(last.get(name, name == "character")))
        self.problem = plain_label(style=f"color: {theme.WARNING}")

        form, fields = QFormLayout(self), self.fields
        rows = {
            "&What": self.scope,
            "&Preset": fields["preset"],
            "&Format": self.format,
            "Frame &rate": self.fps,
        }
        rows |= {
            "&Units": fields["units"],
            "Up &axis": fields["up"],
            "R&oot motion": fields["root_motion"],
        }
        for title, field in [*rows.items(), *(("", box) for box in self.switches.values())]:
            form.addRow(title, field)
        form.addRow(self.problem)
        form.addRow(dialogs.ok_or_cancel(self, "Export…"))
        fields["preset"].activated.connect(self._preset_chosen)
        self.format.currentIndexChanged.connect(self._refresh)
        self._refresh()

    def _selected_steps(self) -> tuple[int, int] | None:
        motion, chosen = self._session.document.state.motion, self._session.selection
        places = [
            n for n, step in enumerate(motion.plan.active if motion else ()) if step.id in chosen
        ]
        return (places[0], places[-1]) if places else None

    def _preset_chosen(self) -> None:
        self.format.setCurrentIndex(
            self.format.findData(PRESETS[self.fields["preset"].currentData()].suffix)
        )

    def _refresh(self) -> None:
        takes = FORMATS[self.format.currentData()].takes
        for name, field in {**self.fields, **self.switches, "fps": self.fps}.items():
            field.setEnabled(name in takes or name == "preset")

    def _options(self) -> ExportOptions:
        try:
            fps = float(self.fps.currentText().replace(",", ".").lower().removesuffix("fps"))
        except ValueError:
            raise FineMotionError("the frame rate must be a number") from None
        scope, suffix = self.scope.currentData(), self.format.currentData()
        if scope == "several" and "several" not in FORMATS[suffix].takes:
            raise FineMotionError(f"a {suffix} file holds only one take")
        values = {name: field.currentData() for name, field in self.fields.items()}
        values |= {name: self.switches[name].isChecked() for name in _SWITCHES}
        return ExportOptions(
            fps=fps,
            steps=self._selected_steps() if scope == "steps" else None,
            **values,
        )

    def _character(self) -> Character | None:
        switch = self.switches.get("character")
        wanted = switch and switch.isChecked() and switch.isEnabled()
        return self._session.casting.character if wanted else None

    def _files(self, path: Path, suffix: str) -> dict[Path, list[Take]]:
        state, scope = self._session.document.state, self.scope.currentData()
        if scope in ("take", "steps"):
            return {path: [take for take in state.takes if take.number == state.shown]}
        starred, stem = [take for take in state.takes if take.starred], path.name[: -len(suffix)]
        if scope == "several":
            return {path: starred}
        return {path.with_name(f"{stem}-{take.number}{suffix}"): [take] for take in starred}

    def accept(self) -> None:
        session, suffix = self._session, self.format.currentData()
        try:
            options, character = self._options(), self._character()
            check(Path("*" + suffix), options, character)
        except FineMotionError as error:
            self.problem.setText(sentence(str(error)))
            return
        folder = Path(str(session.settings.export.get("folder", self._start.parent)))
        path = dialogs.ask_save_path(
            self, "Export", folder / (self._start.stem + suffix), {FORMATS[suffix].title: (suffix,)}
        )
        files = self._files(path, suffix) if path else {}
        if not path or not dialogs.ask_to_replace(self, [each for each in files if each != path]):
            return
        switch = self.switches.get("character")
        remembered = asdict(replace(options, steps=None)) | {
            "suffix": suffix,
            "folder": str(path.parent),
        }
        session.settings.export = remembered | ({"character": switch.isChecked()} if switch else {})

        def job() -> None:
            for each, takes in files.items():
                clips = {take.title: _clip(take, options) for take in takes}
                # A take that the model made as a loop is seamless already.
                own = replace(options, loop=False) if _are_loops(takes, options) else options
                export(clips if len(clips) > 1 else clips[takes[0].title], each, own, character)

        said = (
            f"Exported {path}" if path in files else f"Exported {len(files)} files to {path.parent}"
        )
        session.said.emit("Exporting…")
        session.worker.submit(job, lambda _: session.said.emit(said))
        super().accept()
