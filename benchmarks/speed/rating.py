"""The rating panel, in studies of 2,000 items.

An item's time runs from the key press that leaves the last one, with its commit, to the new one
painted. The motions are six seconds of random swaying, and the scores are random too.
"""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.spatial.transform import Rotation

from engine.motion.clip import Clip
from engine.motion.mannequin import REST_ROOT
from engine.study.building import Setup, build_motion_study
from engine.study.design import Answer
from engine.study.methods import Checkpoint
from engine.study.results import Results
from engine.study.store import Saved, Study
from finemotion_studio.rating.launch import open_panel
from finemotion_studio.viewer.renderer import renderer
from finemotion_studio.views import theme

ITEMS, PRESSES = 2000, 100
rng = np.random.default_rng(0)


def timed(action):
    """Milliseconds: of CPU time in all threads, and by the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    action()
    return 1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - clock)


def say(what, times):
    cpu, clock = (
        "{:.0f} / {:.0f} / {:.0f}".format(*np.percentile(each, (50, 95, 100)))
        for each in zip(*times, strict=True)
    )
    print(f"{what}: CPU {cpu} ms, clock {clock} ms (median / 95% / worst)")


def build(path, kind):
    """Five methods make 5 scores or 10 pairs for each prompt."""
    sway = np.sin(np.arange(181)[:, None, None] / 9 + rng.uniform(0, 6, (22, 3))) * 0.2
    clip = Clip(np.tile(REST_ROOT, (181, 1)), Rotation.from_rotvec(sway).as_matrix(), 30.0)
    rows = [
        f"{('basic', 'composite')[n % 2]},Someone sways {n} times.,He stands.|He sways.|He rests."
        for n in range(ITEMS // (5 if kind == "score" else 10))
    ]
    (prompts := path.with_suffix(".csv")).write_text("\n".join(["group,description,steps", *rows]))
    methods = [Checkpoint(name) for name in "abcde"]
    print(build_motion_study(Setup(path), prompts, methods, [kind], [0], lambda *_: clip))


def rate(path):
    panels = []

    def press(key):
        QTest.keyClick(panels[0].focusWidget(), key)
        panels[0].repaint()

    def start():
        panels.append(open_panel(path, rater="timed"))
        QTest.qWaitForWindowExposed(panels[0])
        press(Qt.Key.Key_Return)

    say("  open to the first item", [timed(start)])
    times = []
    for _ in range(PRESSES):
        QApplication.processEvents()
        times.append(timed(partial(press, Qt.Key.Key_S)))
    assert panels[0].page.sitting.place == PRESSES
    say("  next item", times)
    panels[0].close()


def report(path):
    def scored():
        return Saved(Answer({key: rng.integers(2, 11) / 2 for key in ("text", "quality")}), 0)

    with Study(path) as study:
        raters = [study.rater(name) for name in "abc"]
        study.add({}, {(rater, item): scored() for rater in raters for item in range(ITEMS)})
        say("  results of three raters", [timed(lambda: Results(study).tables())])


def main(folder, options):
    theme.apply(QApplication([]))
    print(renderer().name)
    for kind in ("score", "preference"):
        build(path := folder / f"{kind}.fmstudy", kind)
        rate(path)
    report(folder / "score.fmstudy")
