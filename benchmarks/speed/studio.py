"""The Studio's real window. It keeps its settings and autosaves in a temporary folder."""

import itertools
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.speed.timing import TEXTS, new_text, say


def open_studio(folder):
    import platformdirs
    from PySide6.QtWidgets import QApplication

    from finemotion_studio import app
    from finemotion_studio.model_process import ModelProcess
    from finemotion_studio.views import theme

    platformdirs.user_config_path = platformdirs.user_state_path = lambda *_: folder
    theme.apply(QApplication([]))
    return app.open_window(None, ModelProcess())


class Watch:
    """Notes when the viewport is painted, and how long the window's thread goes unattended."""

    def __init__(self, window):
        from PySide6.QtCore import Qt, QTimer

        self.session, self.painted, self.beats = window.session, [], []
        paint = window.viewport.paintEvent

        def noted(event):
            paint(event)
            self.painted.append((time.perf_counter(), self.session.document.state.motion))

        window.viewport.paintEvent = noted
        self._pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(lambda: self.beats.append(time.perf_counter()))
        self._pulse.start()

    def until(self, condition):
        from PySide6.QtCore import QEventLoop, QTimer

        loop, timer = QEventLoop(), QTimer(interval=2)
        timer.timeout.connect(lambda: condition() and loop.quit())
        timer.start()
        loop.exec()

    def wait(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def settle(self):
        self.until(lambda: not any(worker.busy for worker in self.session.workers))

    def change(self, action):
        """Seconds until other motion has been painted, and the longest stall meanwhile."""
        before, start = self.session.document.state.motion, time.perf_counter()
        self.beats[:], self.painted[:] = [start], []
        action()
        self.until(lambda: self.painted and self.painted[-1][1] is not before)
        shown = next(when for when, motion in self.painted if motion is not before)
        self.settle()
        return shown - start, max(b - a for a, b in itertools.pairwise(self.beats))


def report(name, results):
    times, stalls = zip(*results, strict=True)
    say(name, statistics.median(times), f"; longest stall {1000 * max(stalls):.0f} ms")


def measure(window, watch, steps, takes, folder):
    from dataclasses import replace
    from uuid import uuid4

    from engine import Step
    from finemotion_studio.project import edits
    from finemotion_studio.project.state import Plan, State, Take

    session, document = window.session, window.session.document
    print(f"{steps} steps of 2.5 s, {takes} takes")
    rows = tuple(Step(TEXTS[n % 6], f"She {TEXTS[n % 6]}.", 2.5) for n in range(steps))
    watch.change(lambda: document.open(State(Plan(steps=rows)), None))
    motion = document.state.motion
    copies = (replace(motion, id=uuid4().hex, channels=motion.channels + 0) for _ in range(takes))
    document.open(State(motion.plan, tuple(map(Take, copies, itertools.count(1))), takes), None)
    watch.settle()

    def reword():
        session.change_step(rows[steps // 2].id, text=new_text())

    def move():
        session.edit(edits.moved, [0], steps // 2 + 1)

    for name, action, runs in (
        ("reword a step", reword, 9),
        ("move a step", move, 5),
        ("another take", window.commands["another"].trigger, 3),
        ("switch takes", window.commands["older"].trigger, 3),
    ):
        session.playback.play(True)
        report(name, [watch.change(action) for _ in range(runs)])
    start = time.perf_counter()
    session.generating.vary([rows[1].id])
    watch.until(lambda: session.generating.variations)
    say("variations of a step", time.perf_counter() - start)
    session.generating.dismiss()
    session.playback.play(True)
    watch.wait(3)  # the first autosave
    watch.painted.clear()
    watch.wait(5)
    print(f"  playback at {window.viewport.width()}x{window.viewport.height()}", end="")
    print(f"{len(watch.painted) / 5:18.1f} frames a second")
    for name, action in (("save", session.storage.save), ("open", session.storage.open)):
        start = time.perf_counter()
        action(folder / "a.finemotion", lambda: None)
        watch.settle()
        say(name, time.perf_counter() - start)


def first_paint(folder):
    line = [sys.executable, "-m", __name__, str(folder)]
    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.PIPE) as studio:
        studio.stdout.readline()
        return time.perf_counter() - start


def main(folder, options):
    starts = [first_paint(folder) for _ in range(5)]
    say("from the command to the painted window", statistics.median(starts))
    window = open_studio(folder)
    watch = Watch(window)
    watch.until(lambda: window.session.generating.model)
    from finemotion_studio.viewer.renderer import renderer

    print(f"Drawn by {renderer().name}; model on {window.session.generating.model.device}")
    window.viewport.setFixedSize(1280, 720)
    window.resize(1920, 1000)
    for steps, takes in ((4, 5), (100, 200)):
        measure(window, watch, steps, takes, folder)
    window.session.close()


if __name__ == "__main__":
    watch = Watch(open_studio(Path(sys.argv[1])))
    watch.until(lambda: watch.painted)
    print(flush=True)
