"""Works a window with keys and clicks, as a user does."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

from finemotion_studio.worker import Worker

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, qtbot, window, monkeypatch):
        self.qtbot, self.window, self.monkeypatch = qtbot, window, monkeypatch
        self.session, self.table = window.session, window.script.table
        self.document, self.playback = self.session.document, self.session.playback
        self.asked = []
        qtbot.waitExposed(window)
        self.activate()

    def activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    @property
    def names(self):
        return [step.name for step in self.document.plan.steps]

    @property
    def motion(self):
        return self.document.state.motion

    @property
    def notice(self):
        return self.window.notice.label.text() * self.window.notice.isVisible()

    def _workers(self):
        return *self.session.workers, *self.window.findChildren(Worker)

    def settle(self):
        def idle():
            return self.session.generating.model and not any(w.busy for w in self._workers())

        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: bool(idle()), timeout=600_000)

    def keys(self, *sequences, settle=True):
        for each in sequences:
            target = QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
            QTest.keySequence(target, QKeySequence(each))
            if settle:
                self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(QApplication.activePopupWidget() or QApplication.focusWidget(), letter)

    def describe(self, text):
        self.keys("F5", "Ctrl+A", settle=False)
        self.type(text)
        self.keys("Return")

    def cell(self, row, column):
        return self.table.visualRect(self.table.steps.index(row, column)).center()

    def click(self, widget, at, modifier=PLAIN):
        QTest.mouseClick(widget, LEFT, modifier, QPoint(round(at.x()), round(at.y())))
        self.settle()

    def select(self, first, *more):
        self.table.setFocus()
        self.click(self.table.viewport(), self.cell(first, 2))
        for row in more:
            self.click(
                self.table.viewport(), self.cell(row, 2), Qt.KeyboardModifier.ControlModifier
            )

    def drag(self, widget, start, *through, modifier=PLAIN, button=LEFT):
        start, *through = (QPoint(round(at.x()), round(at.y())) for at in (start, *through))
        QTest.mousePress(widget, button, modifier, start)
        for at in through:
            QTest.mouseMove(widget, at)
        QTest.mouseRelease(widget, button, modifier, through[-1])
        self.settle()

    def retype(self, row, text, key="F2"):
        self.select(row)
        self.keys(key)
        self.type(text)
        self.keys("Return")

    def will_choose(self, path):
        for name in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    def will_type(self, text):
        self.monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))

    def will_answer(self, name):
        def answer(box):
            self.asked.append(box.text())
            return getattr(QMessageBox.StandardButton, name).value

        self.monkeypatch.setattr(QMessageBox, "exec", answer)

    def pixels(self, widget=None):
        """[height, width, 3]"""
        image = (widget or self.window.viewport).grab().toImage()
        image = image.convertToFormat(QImage.Format.Format_RGBA8888)
        rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
        return rows[..., :3].astype(int)

    def end(self):
        self.session.close()
        for worker in self.window.findChildren(Worker):
            worker.close(0)
        self.window.hide()
        self.window.deleteLater()
