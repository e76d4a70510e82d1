"""The main window: description and steps on the left, the figure on the right."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMainWindow,
    QProgressBar,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.script import Step
from finemotion_studio.controller import Controller
from finemotion_studio.views.export_dialog import ask_export_path
from finemotion_studio.views.labels import plain_label
from finemotion_studio.views.player import Player
from finemotion_studio.views.step_table import TEXT, StepTable

_NOTICE = "background: {}; color: white; padding: 8px; border-radius: 4px"
_MOST_DOUBTS = 4


@dataclass(frozen=True)
class _Command:
    name: str
    menu: str
    title: str
    shortcut: str
    run: Callable[[], object]
    enabled: Callable[[], object] = lambda: True


class Window(QMainWindow):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setWindowTitle("FineMotion Studio")
        self.controller, self.document = controller, controller.document
        self.description = QLineEdit(self.document.description, clearButtonEnabled=True)
        self.description.setPlaceholderText("a person walks, then kicks with the left leg")
        self.description.setMinimumHeight(34)
        self.table, self.player = StepTable(self.document), Player(self.document)
        self.seed = QSpinBox(prefix="Seed ", maximum=999_999)
        self.author, self.notice, self.status = plain_label(), plain_label(), plain_label()
        self.progress, self.device = QProgressBar(), QLabel("Loading the model…")
        self._commands = self._list_commands()
        self.commands = self._make_actions()
        self._lay_out()

        self.description.textChanged.connect(self._described)
        self.description.returnPressed.connect(self.commands["generate"].trigger)
        self.table.steps.refused.connect(self._show_error)
        self.table.selectionModel().selectionChanged.connect(self._refresh)
        controller.said.connect(self.status.setText)
        controller.failed.connect(self._show_error)
        controller.doubted.connect(self._show_doubts)
        controller.downloaded.connect(self._show_download)
        controller.model_ready.connect(self._model_ready)
        controller.worker.busy_changed.connect(self._refresh)
        controller.loader.failed.connect(
            lambda: self.device.setText("Generate tries the model again")
        )
        self.document.subscribe(self._refresh)
        self._refresh()

    def _list_commands(self) -> list[_Command]:
        document, controller, table = self.document, self.controller, self.table

        def idle() -> bool:
            return not controller.worker.busy

        def can_plan() -> bool:
            return idle() and bool(document.description.strip())

        def can_generate() -> bool:
            return can_plan() or (idle() and bool(document.state.steps))

        def can_regenerate() -> bool:
            return idle() and bool(document.state.clip and (table.selected() or document.is_stale))

        def shift(name: str, title: str, shortcut: str, by: int) -> _Command:
            def possible() -> bool:
                rows = table.selected()
                return len(rows) == 1 and 0 <= rows[0] + by < len(document.state.steps)

            def run() -> None:
                table.move_step(table.selected()[0], table.selected()[0] + by)

            return _Command(name, "Edit", title, shortcut, run, possible)

        return [
            _Command(
                "export", "File", "Export…", "Ctrl+E", self._export, lambda: document.state.clip
            ),
            _Command("quit", "File", "Quit", "Ctrl+Q", self.close),
            _Command("undo", "Edit", "Undo", "Ctrl+Z", document.undo, lambda: document.can_undo),
            _Command(
                "redo", "Edit", "Redo", "Ctrl+Shift+Z", document.redo, lambda: document.can_redo
            ),
            _Command("add", "Edit", "Add step", "Ins", self._add_step),
            _Command(
                "delete",
                "Edit",
                "Delete",
                "Del",
                lambda: document.delete(table.selected()),
                table.selected,
            ),
            shift("up", "Move up", "Alt+Up", -1),
            shift("down", "Move down", "Alt+Down", 1),
            _Command("plan", "Motion", "Write steps", "Ctrl+P", controller.plan, can_plan),
            _Command("generate", "Motion", "Generate", "Ctrl+Return", self._generate, can_generate),
            _Command("another", "Motion", "Another take", "Ctrl+T", self._another, can_generate),
            _Command(
                "regenerate",
                "Motion",
                "Redo selected",
                "Ctrl+R",
                lambda: controller.regenerate(table.selected()),
                can_regenerate,
            ),
            _Command(
                "play",
                "Motion",
                "Play or pause",
                "Ctrl+Space",
                self.player.toggle,
                lambda: document.state.clip,
            ),
        ]

    def _make_actions(self) -> dict[str, QAction]:
        titles = dict.fromkeys(command.menu for command in self._commands)
        menus, actions = {title: self.menuBar().addMenu(f"&{title}") for title in titles}, {}
        for command in self._commands:
            action = actions[command.name] = menus[command.menu].addAction(command.title)
            action.setShortcut(command.shortcut)
            action.setToolTip(f"{command.title} ({command.shortcut})")
            action.triggered.connect(lambda _=False, command=command: self._run(command))
        return actions

    def _row(self, *items: str | QWidget) -> QHBoxLayout:
        row = QHBoxLayout()
        for item in items:
            if isinstance(item, str):
                button = QToolButton()
                button.setObjectName(item)
                button.setDefaultAction(self.commands[item])
                button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
                button.setMinimumHeight(30)
            row.addWidget(button if isinstance(item, str) else item)
        return row

    def _lay_out(self) -> None:
        editor = QWidget()
        column = QVBoxLayout(editor)
        column.addWidget(QLabel("Describe the motion and press Enter"))
        column.addWidget(self.description)
        column.addLayout(self._row("generate", "plan", "another", self.seed))
        column.addSpacing(8)
        column.addWidget(self.author)
        column.addWidget(self.table, 1)
        column.addWidget(self.notice)
        column.addLayout(self._row("add", "delete", "up", "down"))
        column.addLayout(self._row("regenerate", "export"))
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(editor)
        splitter.addWidget(self.player)
        splitter.setSizes([500, 700])
        self.setCentralWidget(splitter)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().addPermanentWidget(self.device)
        self.notice.hide()
        self.progress.hide()
        self.resize(1200, 680)

    def _run(self, command: _Command) -> None:
        self.notice.hide()
        self.table.finish_editing()
        command.run()

    def _refresh(self) -> None:
        author = self.document.state.author
        self.author.setText(f"Steps by: {author}" if author else "Steps")
        for command in self._commands:
            self.commands[command.name].setEnabled(bool(command.enabled()))

    def _described(self, text: str) -> None:
        self.document.description = text
        self._refresh()

    def _generate(self) -> None:
        self.controller.generate(self.seed.value())

    def _another(self) -> None:
        self.seed.setValue(random.randint(1, self.seed.maximum()))
        self._generate()

    def _add_step(self) -> None:
        place = max(self.table.selected(), default=len(self.document.state.steps) - 1) + 1
        self.document.insert(place, Step("", "A person stands still."))
        self.table.setCurrentIndex(self.table.steps.index(place, TEXT))
        self.table.edit(self.table.currentIndex())

    def _export(self) -> None:
        if path := ask_export_path(self):
            self.controller.export(path)

    def _notify(self, text: str, colour: str) -> None:
        self.notice.setStyleSheet(_NOTICE.format(colour))
        self.notice.setText(text[:1].upper() + text[1:])
        self.notice.setVisible(bool(text))

    def _show_error(self, message: str) -> None:
        self.status.clear()
        self.progress.hide()
        self._notify(message, "#8c2f2f")

    def _show_doubts(self, doubts: list[str]) -> None:
        self._notify(
            "\n".join(doubt[:1].upper() + doubt[1:] for doubt in doubts[:_MOST_DOUBTS]), "#76591a"
        )

    def _show_download(self, done: float, total: float) -> None:
        self.device.setText("Downloading the CLIP text model, once")
        self.progress.setRange(0, round(total / 1e6))
        self.progress.setValue(round(done / 1e6))
        self.progress.setFormat("%v of %m MB")
        self.progress.show()

    def _model_ready(self, device: str) -> None:
        self.progress.hide()
        self.device.setText(f"Model on {device}")
