"""Setting a study up. Its motions are made by a model process of its own."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from engine.errors import FineMotionError
from engine.motion.clip import Clip
from engine.script import Script
from engine.study import SUFFIX
from engine.study.building import Setup, build_motion_study, build_prompt_study
from engine.study.design import MOST_ITEMS
from engine.study.methods import MODES, Checkpoint, Folder
from engine.study.questions import KINDS, MOTION_KINDS
from engine.study.sources import PROMPT_SUFFIXES
from finemotion_studio.model_process import ModelProcess
from finemotion_studio.project.state import Plan
from finemotion_studio.rating import parts
from finemotion_studio.rating.launch import STUDIES
from finemotion_studio.views import dialogs
from finemotion_studio.views.labels import plain_label
from finemotion_studio.worker import Worker


class MethodTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, 3)
        self._paths: list[Path | None] = []
        self.setHorizontalHeaderLabels(["Name (raters never see it)", "Source", "Input"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)

    def add(self, name: str, path: Path | None, mode: str = "both") -> None:
        """`path` is that of weights or of a folder; None is the shipped model."""
        self.insertRow(line := self.rowCount())
        self._paths.append(path)
        self.setItem(line, 0, QTableWidgetItem(name))
        for column, text in ((1, path.name if path else "the shipped model"), (2, "")):
            self.setItem(line, column, fixed := QTableWidgetItem(text))
            fixed.setFlags(fixed.flags() & ~Qt.ItemFlag.ItemIsEditable)
        if not (path and path.is_dir()):
            self.setCellWidget(line, 2, modes := QComboBox())
            modes.addItems(list(MODES.values()))
            modes.setCurrentText(MODES[mode])

    def remove(self) -> None:
        if self._paths:
            line = self.currentRow() if self.currentRow() >= 0 else len(self._paths) - 1
            del self._paths[line]
            self.removeRow(line)

    def methods(self) -> list[Checkpoint | Folder]:
        found: list[Checkpoint | Folder] = []
        for line, path in enumerate(self._paths):
            name, modes = self.model().index(line, 0).data(), self.cellWidget(line, 2)
            if isinstance(modes, QComboBox):
                found.append(Checkpoint(name, path, list(MODES)[modes.currentIndex()]))
            elif path:
                found.append(Folder(name, path))
        return found


class CreateDialog(QDialog):
    created = Signal(Path)
    _advanced = Signal(int, int)

    def __init__(self, parent: QWidget | None, folder: Path) -> None:
        super().__init__(parent)
        self._folder, self._stopped, self._process = folder, Event(), ModelProcess()
        self.worker, self.message, self._bar = Worker(self), parts.Message(), QProgressBar()
        self.title, self.seeds = QLineEdit(placeholderText="Raters see this"), QLineEdit("0")
        self.instructions = QPlainTextEdit(placeholderText="Anything to add to the usual ones")
        self.prompts = QLineEdit(placeholderText="The example set: 9 basic and 21 composite")
        self.replies = QLineEdit(placeholderText="The replies.jsonl that finemotion expand wrote")
        self.most = QSpinBox(maximum=MOST_ITEMS, suffix=", drawn at random")
        self.most.setSpecialValueText("All")
        self.kinds = {kind: QCheckBox(KINDS[kind].title) for kind in MOTION_KINDS}
        self.kinds["score"].setChecked(True)
        self.table, self.tabs, self._fields = MethodTable(), QTabWidget(), QWidget()
        self.table.add("With steps", None)
        self.table.add("Description only", None, "description")
        self.create_button = parts.button("Create…", self._create, "main")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("New study")
        self._lay_out()
        self._advanced.connect(self._advance)

    def _lay_out(self) -> None:
        def browse(line: QLineEdit, title: str, suffixes: tuple[str, ...]) -> None:
            if path := dialogs.ask_open_path(self, title, self._folder, {title: suffixes}):
                line.setText(str(path))

        def chooser(line: QLineEdit, title: str, suffixes: tuple[str, ...]) -> QWidget:
            return parts.button("Choose…", partial(browse, line, title, suffixes))

        motions, replies = (QFormLayout(QWidget(self.tabs)) for _ in range(2))
        prompts = parts.row(self.prompts, chooser(self.prompts, "Prompts", PROMPT_SUFFIXES))
        motions.addRow("Prompts", prompts)
        motions.addRow("Methods", self.table)
        adders = (
            parts.button("Add shipped model", self._add_shipped),
            parts.button("Add checkpoint…", self._add_checkpoint),
            parts.button("Add folder of motions…", self._add_folder),
        )
        motions.addRow("", parts.row(*adders, None, parts.button("Remove", self.table.remove)))
        motions.addRow("&Seeds", self.seeds)
        motions.addRow("Questions", parts.row(*self.kinds.values(), None))
        files = parts.row(self.replies, chooser(self.replies, "Replies", (".jsonl",)))
        replies.addRow("Replies", files)
        note = "Raters grade each reply's description and pseudo-code from 1 to 3."
        replies.addRow("", plain_label(note, parts.FAINT))
        for page, title in ((motions, "&Motions"), (replies, "&Prompt designs")):
            if widget := page.parentWidget():
                self.tabs.addTab(widget, title)
        form, whole = QFormLayout(self._fields), QVBoxLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Title", self.title)
        form.addRow("&Instructions", self.instructions)
        form.addRow("Prompts to use", parts.row(self.most, None))
        form.addRow(self.tabs)
        self.instructions.setFixedHeight(60)
        self.instructions.setTabChangesFocus(True)
        self._bar.setFormat("%v of %m motions")
        for each in (self._fields, self._bar, self.message):
            whole.addWidget(each)
        whole.addLayout(parts.row(None, parts.button("Cancel", self.reject), self.create_button))
        self._bar.hide()
        self.setStyleSheet(parts.STYLE)
        self.resize(820, 560)

    def _add_shipped(self) -> None:
        self.table.add(f"Method {self.table.rowCount() + 1}", None)

    def _add_checkpoint(self) -> None:
        kinds = {"Weights": (".safetensors",)}
        if path := dialogs.ask_open_path(self, "Add checkpoint", self._folder, kinds):
            self.table.add(path.stem, path)

    def _add_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Add folder", str(self._folder)):
            self.table.add(Path(name).name, Path(name))

    def _builder(self) -> Callable[[Setup], str]:
        if self.tabs.currentIndex():
            if not self.replies.text().strip():
                raise FineMotionError("choose a file of replies")
            return partial(build_prompt_study, replies=Path(self.replies.text().strip()))
        words, prompts = re.findall(r"[^\s,;]+", self.seeds.text()), self.prompts.text().strip()
        if not all(re.fullmatch("[0-9]{1,19}", word) for word in words):
            raise FineMotionError("seeds are whole numbers, such as 0 1 2")
        return partial(
            build_motion_study,
            prompts=Path(prompts) if prompts else None,
            methods=self.table.methods(),
            kinds=[kind for kind, box in self.kinds.items() if box.isChecked()],
            seeds=list(map(int, words)),
            generate=self._generate,
            progress=self._progress,
        )

    def _create(self) -> None:
        self.create_button.setFocus()  # so that a name that is being typed is kept
        with self.message.catching():
            build, start = self._builder(), self._folder / f"study{SUFFIX}"
            if path := dialogs.ask_save_path(self, "Save study", start, STUDIES):
                words = self.title.text(), self.instructions.toPlainText()
                job = partial(self._build, build, Setup(path, *words, self.most.value()))
                self._set_busy(True)
                self.worker.submit(job, lambda _: self._built(path), self._failed)

    def _build(self, build: Callable[[Setup], str], setup: Setup) -> None:
        try:
            build(setup)
        finally:
            self._process.close()

    def _generate(self, weights: Path | None, script: Script, seed: int) -> Clip:
        self._process.load(weights)
        plan = Plan(script.description, script.steps)
        return self._process.call("make", plan, seed, None, ()).clip

    def _progress(self, made: int, wanted: int) -> None:
        if self._stopped.is_set():
            raise FineMotionError("it was cancelled")
        self._advanced.emit(made, wanted)

    def _advance(self, made: int, wanted: int) -> None:
        self._bar.setMaximum(wanted)
        self._bar.setValue(made)

    def _set_busy(self, busy: bool) -> None:
        self.message.say()
        self._advance(0, 0)
        self._bar.setVisible(busy)
        for widget in (self._fields, self.create_button):
            widget.setEnabled(not busy)

    def _failed(self, problem: str) -> None:
        self._set_busy(False)
        self.message.warn(problem)

    def _built(self, path: Path) -> None:
        self.accept()
        self.created.emit(path)

    def done(self, result: int) -> None:
        self._stopped.set()
        self.worker.close(0)
        self._process.close()
        super().done(result)
