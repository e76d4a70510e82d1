"""The main window: description and steps on the left, the figure on the right."""

from itertools import chain

from PySide6.QtGui import QAction, QCloseEvent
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

from finemotion_studio.controller import Controller
from finemotion_studio.views import dialogs
from finemotion_studio.views.commands import Command, menus
from finemotion_studio.views.labels import plain_label
from finemotion_studio.views.player import Player
from finemotion_studio.views.step_table import StepTable

_NOTICE = "background: {}; color: white; padding: 8px; border-radius: 4px"
_MOST_DOUBTS = 4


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
        self._menus = menus(self)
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
        self.document.subscribe(self.notice.hide)
        self.document.subscribe(self._refresh)
        self._refresh()

    def _make_actions(self) -> dict[str, QAction]:
        actions = {}
        for title, commands in self._menus.items():
            menu = self.menuBar().addMenu(title)
            for command in commands:
                action = actions[command.name] = menu.addAction(command.title)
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

    def _run(self, command: Command) -> None:
        self.notice.hide()
        self.table.finish_editing()
        command.run()

    def _refresh(self) -> None:
        author = self.document.state.author
        self.author.setText(f"Steps by: {author}" if author else "Steps")
        for command in chain(*self._menus.values()):
            self.commands[command.name].setEnabled(bool(command.enabled()))

    def _described(self, text: str) -> None:
        self.document.description = text
        self._refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.table.finish_editing()
        unsaved = self.document.unsaved
        event.setAccepted(not unsaved or dialogs.ask_to_discard(self, unsaved))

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
