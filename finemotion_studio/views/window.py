"""The main window: the viewport, with dockable panels around it."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QMenu,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from finemotion_studio.commands import Command, Menu, motion, steps, study, view
from finemotion_studio.commands.file import FileCommands
from finemotion_studio.session import Session
from finemotion_studio.viewer.viewport import Viewport
from finemotion_studio.views import theme
from finemotion_studio.views.script_panel import ScriptPanel
from finemotion_studio.views.status import Notice, StatusBar
from finemotion_studio.views.takes import TakeList
from finemotion_studio.views.timeline import Timeline
from finemotion_studio.views.transport import Transport
lazy from finemotion_studio.views.curves import Curves

_Area = Qt.DockWidgetArea
_PLACES = {
    "script": _Area.LeftDockWidgetArea,
    "takes": _Area.RightDockWidgetArea,
    "timeline": _Area.BottomDockWidgetArea,
    "curves": _Area.BottomDockWidgetArea,
}
_MAIN_BAR = "new open save | undo redo | +another +regenerate +vary | +live loop | +export"
_STEP_BAR = "add duplicate delete | split merge | up down | rewrite plan"
_VIEW_BAR = "perspective front side top | follow fit | skeleton onions trail | draw pin"
_PLAY_BAR = "start back play forward end | range curves"


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._closing = session, False
        self.script, self.viewport, self.notice = (
            ScriptPanel(session),
            Viewport(session),
            Notice(session),
        )
        self.takes, self.timeline = TakeList(session), Timeline(session)
        self.docks = {name: QDockWidget(name.title(), self) for name in _PLACES}
        self.files = FileCommands(self)
        self._commands: list[Command] = []
        self.commands: dict[str, QAction] = {}
        self.recent = QMenu("Open &recent", self)
        self._add_menus(
            {
                "&File": self.files.menu(),
                "&Edit": steps.edit_menu(self),
                "&Step": steps.step_menu(self),
                "&Motion": motion.motion_menu(self),
                "&Take": motion.take_menu(self),
                "P&lay": view.play_menu(self),
                "St&udy": study.study_menu(self),
                "&View": view.view_menu(self),
            }
        )
        self._lay_out()
        self.setAcceptDrops(True)

        self.takes.doubleClicked.connect(self.commands["note"].trigger)
        self.script.entered.connect(self._entered)
        self.docks["curves"].visibilityChanged.connect(self._make_curves)
        session.storage.snapshot = self.script.table.with_typing
        session.document.subscribe(self._refresh)
        changes = [
            session.looked,
            session.generating.changed,
            session.playback.changed,
            self.viewport.changed,
        ]
        changes += [each.busy_changed for each in session.workers]
        for signal in (*changes, *(dock.visibilityChanged for dock in self.docks.values())):
            signal.connect(self._refresh)
        session.entered_step.connect(self._refresh)
        self._refresh()
        self.script.description.setFocus()

    def _add_menus(self, menus: dict[str, Menu]) -> None:
        for title, groups in menus.items():
            menu = self.menuBar().addMenu(title)
            for command in chain.from_iterable((*group, None) for group in groups):
                menu.addAction(self._action(command)) if command else menu.addSeparator()
                if command and command.name == "open":
                    menu.addMenu(self.recent)
        self.recent.aboutToShow.connect(self._list_recent)

    def _action(self, command: Command) -> QAction:
        action = self.commands[command.name] = QAction(command.title, self)
        self._commands.append(command)
        action.setShortcuts([QKeySequence(keys) for keys in command.shortcuts.split()])
        action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.iconText() + f" ({keys})" * bool(keys))
        action.setCheckable(command.checked is not None)
        if theme.has_icon(command.name):
            action.setIcon(theme.icon(command.name))
            action.setIconVisibleInMenu(command.checked is None)
        action.triggered.connect(lambda: self._run(command.run, command.enabled))
        return action

    def _run(self, run: Callable[[], object], enabled: Callable[[], object] = lambda: True) -> None:
        self.notice.show_error()
        self.script.table.finish_editing()
        if enabled():
            self.session.attempt(run)
        self._refresh()

    def _entered(self) -> None:
        """The keys go to the steps, where Space plays and Del deletes."""
        self.commands["generate"].trigger()
        self.viewport.setFocus()

    def _list_recent(self) -> None:
        self.recent.clear()
        for name in self.session.settings.recent:
            action = self.recent.addAction(name.replace("&", "&&"))
            action.triggered.connect(lambda _=False, path=Path(name): self.open(path))

    def open(self, path: Path) -> None:
        self._run(partial(self.files.open, path))

    def _bar(self, names: str) -> QToolBar:
        """A "|" is a line, and a "+" shows the title beside the icon."""
        bar = QToolBar(movable=False, iconSize=QSize(18, 18))
        for name in names.split():
            action = bar.addSeparator() if name == "|" else self.commands[name.lstrip("+")]
            bar.addAction(action)
            if isinstance(button := bar.widgetForAction(action), QToolButton) and name[0] == "+":
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return bar

    def _lay_out(self) -> None:
        generate = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        generate.setObjectName("generate")
        generate.setDefaultAction(self.commands["generate"])
        self.script.top.addWidget(generate)
        self.script.bottom.addWidget(self._bar(_STEP_BAR))
        self.addToolBar(bar := self._bar(_MAIN_BAR))
        bar.setObjectName("main")
        bar.toggleViewAction().setVisible(False)
        self.setStatusBar(StatusBar(self.session, self.commands["weights"]))
        self.setCentralWidget(middle := QWidget())
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget, stretch in ((self._bar(_VIEW_BAR), 0), (self.notice, 0), (self.viewport, 1)):
            column.addWidget(widget, stretch)
        self.transport = Transport(
            self.session.playback, self.timeline, self._bar(_PLAY_BAR), self.commands
        )
        for name, panel in (
            ("script", self.script),
            ("takes", self.takes),
            ("timeline", self.transport),
        ):
            self.docks[name].setWidget(panel)
        self.resize(QSize(1340, 700).boundedTo(self.screen().availableSize()))
        self.reset_layout()
        store = self.session.settings.store
        self.restoreGeometry(QByteArray(store.value("geometry") or b""))
        self.restoreState(QByteArray(store.value("layout") or b""))

    def reset_layout(self) -> None:
        for name, dock in self.docks.items():
            dock.setObjectName(name)
            dock.setFloating(False)
            self.addDockWidget(_PLACES[name], dock, Qt.Orientation.Vertical)
            dock.setVisible(name != "curves")
        self.resizeDocks(
            [self.docks["script"], self.docks["takes"]], [490, 225], Qt.Orientation.Horizontal
        )

    def _make_curves(self, visible: bool) -> None:
        """pyqtgraph is slow to import, so this waits until it is wanted."""
        if visible and not self.docks["curves"].widget():
            self.docks["curves"].setWidget(Curves(self.session, self.timeline))
            self.resizeDocks(
                [self.docks["timeline"], self.docks["curves"]], [140, 170], Qt.Orientation.Vertical
            )

    def _refresh(self) -> None:
        document = self.session.document
        name = document.path.stem if document.path else "Untitled"
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] - FineMotion Studio")
        self.setWindowModified(document.is_modified)
        author = document.plan.author.replace("&", "&&")
        self.docks["script"].setWindowTitle("Script" + f"  ·  steps by: {author}" * bool(author))
        self.recent.setEnabled(bool(self.session.settings.recent))
        for command in self._commands:
            action = self.commands[command.name]
            action.setEnabled(bool(command.enabled()))
            if command.checked:
                action.setChecked(bool(command.checked()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.open(Path(url.toLocalFile()))

    def _close_now(self) -> None:
        self._closing = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Saving is done in the background, and closes the window again when it has succeeded."""
        if not self._closing:
            self.files.when_safe(self._close_now)
        event.setAccepted(self._closing)
        if self._closing:
            self.session.settings.store.setValue("geometry", self.saveGeometry())
            self.session.settings.store.setValue("layout", self.saveState())
