"""Kill the Studio at random moments while it is edited and saved, and see what is left.

python benchmarks/studio_crashes.py [ROUNDS]
"""

import itertools
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from finemotion_studio.project import files


def work(folder):
    """Edit ten times a second and save every few, printing each edit's time and each save."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from benchmarks.speed.studio import open_studio
    from finemotion_studio.controllers.generating import Generating

    Generating.warm_up = Generating.follow = lambda _: None  # the takes are in the file already
    session = open_studio(folder).session
    session.document.open(files.load_project(folder / "a.finemotion"), folder / "a.finemotion")
    session.playback.play(False)
    edits, saving = itertools.count(), random.random() < 0.5

    def edit():
        session.document.describe(now := repr(time.time()))
        if saving and next(edits) % 2 == 0 and not session.storage.worker.busy:
            session.storage.save(folder / "a.finemotion")
        print(now, saving and session.storage.worker.busy, flush=True)

    timer = QTimer(interval=100, timeout=edit)
    timer.start()
    QApplication.exec()


def project(path):
    """Forty takes of a minute."""
    import numpy as np

    from engine import Step
    from finemotion_studio.project.state import Motion, Plan, State, Take

    plan = Plan(repr(time.time()), (Step("", "He stands."),))
    frames = np.tile(np.array([0, 1, 0, *[0, 0, 0, 1] * 22], "<f4"), (1801, 1))
    takes = tuple(Take(Motion(plan, frames, (0, 1800), 0, ""), n + 1) for n in range(40))
    files.save_project(State(plan, takes, 1), path)


def crash(folder):
    """Seconds of edits lost, and whether a save was under way. Damage raises."""
    project(folder / "a.finemotion")
    with subprocess.Popen([sys.executable, __file__, folder], stdout=subprocess.PIPE) as studio:
        first = studio.stdout.readline()
        time.sleep(random.uniform(0, 5))
        studio.kill()
        last, saving = [first, *studio.stdout.readlines()][-1].split()
    states = [files.load_project(folder / "a.finemotion")]
    states += filter(None, map(files.load_folder, folder.glob("autosave/*/")))
    assert all(len(state.takes) == 40 for state in states)
    kept = max(float(first.split()[0]) - 0.1, *(float(s.plan.description) for s in states))
    return float(last) - kept, saving == b"True"


if __name__ == "__main__":
    argument = next(iter(sys.argv[1:]), "20")
    if not argument.isdigit():
        work(Path(argument))
    results = []
    for _ in range(int(argument)):
        with tempfile.TemporaryDirectory() as scratch:
            results.append(crash(Path(scratch)))
    lost, saving = zip(*results, strict=True)
    print(f"{len(lost)} kills, {sum(saving)} just after a save began; nothing damaged.")
    print(f"At most {max(lost):.1f} s of edits were lost.")
