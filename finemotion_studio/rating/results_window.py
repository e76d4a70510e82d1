"""The organiser's window: tables and plots, raters' copies, merging and export."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QHBoxLayout,
    QListWidget,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.study import SUFFIX, report
from engine.study.merging import merge
from engine.study.results import Results, Table
from engine.study.store import Study
from finemotion_studio.rating import parts
from finemotion_studio.rating.launch import STUDIES, open_panel
from finemotion_studio.views import dialogs, theme
from finemotion_studio.views.labels import plain_label
from finemotion_studio.worker import Worker


class ResultsWindow(QWidget):
    def __init__(self, path: Path, parent: QWidget | None = None) -> None:
        with Study(path) as study:
            results = Results(study)
        super().__init__(parent, Qt.WindowType.Window)
        self._path, self._results = path, results
        self.tables: list[Table] = []
        self.worker, self.message = Worker(self), parts.Message()
        self.names, self.grid = QListWidget(), QTableWidget()
        self._title, self._note = plain_label("", parts.HEADING), plain_label("", parts.FAINT)
        self.plot = pg.PlotWidget(background=theme.BASE, enableMenu=False)
        self._key = plain_label()
        self._key.setTextFormat(Qt.TextFormat.RichText)  # of our own column names only
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{results.design.title} - FineMotion results")
        self.setAcceptDrops(True)
        self._lay_out()
        self.names.currentRowChanged.connect(self._show)
        self.worker.failed.connect(self.message.warn)
        self._work_out()

    def _lay_out(self) -> None:
        actions: dict[str, Callable[[], object]] = {
            "&Copy for raters…": self._share,
            "R&ate…": lambda: open_panel(self._path, self),
            "&Merge raters' files…": self._choose_files,
            "&Refresh": self._reread,
            "&Export report…": self._export,
        }
        self.buttons = {t: parts.button(t, partial(self._do, run)) for t, run in actions.items()}
        self.setStyleSheet(parts.STYLE + "QListWidget::item { padding: 5px }")
        self.names.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 34)
        self.grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.grid.setAlternatingRowColors(True)
        self.grid.setShowGrid(False)
        self.grid.verticalHeader().hide()
        header = self.grid.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setMaximumSectionSize(420)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.invertY()
        self.plot.showGrid(x=True, alpha=0.25)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setTextPen(theme.TEXT)
        whole, middle, right = QVBoxLayout(self), QHBoxLayout(), QVBoxLayout()
        shown = ((self._title, 0), (self._note, 0), (self.grid, 2), (self._key, 0), (self.plot, 3))
        for widget, stretch in shown:
            right.addWidget(widget, stretch)
        middle.setSpacing(10)
        middle.addWidget(self.names)
        middle.addLayout(right, 1)
        whole.addLayout(parts.row(*self.buttons.values(), None))
        whole.addLayout(middle, 1)
        whole.addWidget(self.message)
        self.resize(QSize(1180, 660).boundedTo(self.screen().availableSize()))

    def _do(self, action: Callable[[], object]) -> None:
        self.message.say()
        with self.message.catching():
            action()

    def _reread(self) -> None:
        with Study(self._path) as study:
            self._results = Results(study)
        self._work_out()

    def _work_out(self) -> None:
        def worked_out(tables: list[Table]) -> None:
            title = self._title.text()
            self.tables = [table for table in tables if table.rows]
            titles = [table.title for table in self.tables]
            self.names.clear()
            self.names.addItems(titles)
            self.names.setCurrentRow(titles.index(title) if title in titles else 0)

        self._note.setText("Working out the figures…")
        self.worker.submit(self._results.tables, worked_out)

    def _show(self, place: int) -> None:
        if place < 0:
            return
        table = self.tables[place]
        self._title.setText(table.title)
        self._note.setText(table.note)
        self.grid.setRowCount(len(table.rows))
        self.grid.setColumnCount(len(table.columns))
        self.grid.setHorizontalHeaderLabels(list(table.columns))
        for line, cells in enumerate(table.rows):
            for column, cell in enumerate(cells):
                self.grid.setItem(line, column, QTableWidgetItem(report.shown(cell)))
        self.grid.resizeColumnsToContents()
        for column in range(len(table.columns)):
            self.grid.setColumnWidth(column, self.grid.columnWidth(column) + 18)
        self.grid.resizeRowsToContents()
        self._draw(table)

    def _draw(self, table: Table) -> None:
        self.plot.clear()
        for widget in (self.plot, self._key):
            widget.setVisible(bool(table.plot))
        if not table.plot:
            return
        for series, y, (value, low, high) in report.marks(table, table.plot):
            colour = report.COLOURS[series]
            if low is not None:
                self.plot.plot([low, high], [y, y], pen=pg.mkPen(colour, width=2))
            dot = {"symbol": "o", "symbolSize": 9, "symbolBrush": colour, "symbolPen": None}
            self.plot.plot([value], [y], antialias=True, **dot)
        names = [(place + 0.5, report.shown(row[0])[:26]) for place, row in enumerate(table.rows)]
        self.plot.getAxis("left").setTicks([names, []])
        self.plot.getAxis("left").setWidth(
            20 + max(self.fontMetrics().horizontalAdvance(name) for _, name in names)
        )
        self.plot.setXRange(table.plot.low, table.plot.high, padding=0.03)
        self.plot.setYRange(0, len(names), padding=0)
        keyed = zip(table.plot.columns, report.COLOURS, strict=False)
        self._key.setText(
            " &nbsp; ".join(f"<font color='{c}'>●</font> {table.columns[n]}" for n, c in keyed)
        )

    def _share(self) -> None:
        start = self._path.with_stem(f"{self._path.stem} for raters")
        if path := dialogs.ask_save_path(self, "Copy for raters", start, STUDIES):
            with Study(self._path) as study:
                study.write_blind_copy(path)
            self.message.say(f"Send {path} to your raters. It has no method names and no answers.")

    def _choose_files(self) -> None:
        folder, kind = str(self._path.parent), f"FineMotion study (*{SUFFIX})"
        if names := QFileDialog.getOpenFileNames(self, "Merge raters' files", folder, kind)[0]:
            self._merge(names)

    def _merge(self, names: list[str]) -> None:
        with Study(self._path) as study:
            notes = merge(study, list(map(Path, names)))
        self.message.say("; ".join(notes))
        self._reread()

    def _export(self) -> None:
        name = QFileDialog.getExistingDirectory(self, "Export report", str(self._path.parent))
        results, folder = self._results, Path(name)

        def write(files: dict[str, bytes]) -> None:
            if dialogs.ask_to_replace(self, [folder / each for each in files]):
                self.message.say(report.write_report(folder, files))

        if name:
            title = results.design.title
            self.worker.submit(
                lambda: report.report_files(title, results.tables(), results.answers()), write
            )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        names = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self._do(partial(self._merge, names))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.worker.close(0)
        event.accept()
