import json
import random
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from engine import FineMotionError
from finemotion_studio.project import files

SAVED = Path(__file__).with_name("format-1.finemotion")
SAVING = """
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from uuid import uuid4
from finemotion_studio.project import files

state, folder = files.load_project(Path(sys.argv[1])), Path(sys.argv[2])
for seed in count():
    take = replace(state.takes[0], motion=replace(state.takes[0].motion, id=uuid4().hex))
    state = replace(state, seed=seed, takes=(take, *state.takes[1:]))
    files.save_project(state, folder / "a.finemotion")
    files.save_folder(state, folder / "autosave")
    print(seed, flush=True)
"""


def rewritten(path, change):
    with zipfile.ZipFile(SAVED) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)
    return path


def with_main(path, **fields):
    def change(name, content):
        return json.dumps(json.loads(content) | fields) if name == "project.json" else content

    return rewritten(path, change)


def test_a_file_of_format_1_opens_whole():
    state = files.load_project(SAVED)
    walk, wave, bow = state.plan.steps
    assert (state.plan.description, state.seed, state.shown) == ("A person walks and bows ✓", 7, 0)
    assert (state.plan.off, state.plan.locked) == ({wave.id}, {bow.id})
    assert (walk.seconds, walk.route.points, walk.route.facing, bow.poses[0].at) == (
        1,
        ((0.2, 0.8),),
        20,
        0.5,
    )
    take, draft = state.takes
    assert (take.number, take.starred, take.note, draft.based_on) == (1, True, "good", 1)
    assert (draft.motion.edges, draft.motion.plan, state.is_stale) == (
        (0, 30, 60),
        state.plan,
        False,
    )
    assert draft.motion.clip.joint_positions()[30, 0, [0, 2]] == pytest.approx((0.2, 0.8), abs=0.01)


def test_saving_writes_format_1_again(tmp_path):
    files.save_project(files.load_project(SAVED), tmp_path / "a.finemotion")
    with zipfile.ZipFile(SAVED) as old, zipfile.ZipFile(tmp_path / "a.finemotion") as new:
        assert {n: new.read(n) for n in new.namelist()} == {n: old.read(n) for n in old.namelist()}


def test_a_file_that_is_too_new_or_damaged_is_refused_with_the_reason(tmp_path):
    path = tmp_path / "a.finemotion"
    nan = np.float32("nan").tobytes()
    for make, reason in (
        (lambda: with_main(path, version=9), "format 9 and this program reads up to 1"),
        (lambda: with_main(path, seed="7"), "seed has the wrong type"),
        (lambda: with_main(path, takes=[{"id": "../a"}]), "id is malformed"),
        (lambda: rewritten(path, lambda n, c: None if "f32" in n else c), "missing"),
        (lambda: rewritten(path, lambda n, c: c[364:] if "f32" in n else c), "do not fit"),
        (lambda: rewritten(path, lambda n, c: nan + c[4:] if "f32" in n else c), "impossible"),
    ):
        with pytest.raises(FineMotionError, match=reason):
            files.load_project(make())


def test_no_cut_or_flipped_byte_gives_a_wrong_project(tmp_path):
    whole, path, rng = SAVED.read_bytes(), tmp_path / "a.finemotion", random.Random(0)
    true, refused = files.load_project(SAVED), 0
    for _ in range(300):
        at = rng.choice([rng.randrange(len(whole)), len(whole) - rng.randrange(1, 900)])
        path.write_bytes(whole[:at] + (bytes([whole[at] ^ 255]) + whole[at + 1 :]) * (at % 4 > 0))
        try:
            state = files.load_project(path)
        except FineMotionError:
            refused += 1
        else:
            assert state.plan == true.plan
            assert np.array_equal(state.motion.channels, true.motion.channels)
    assert refused > 200


def test_being_killed_while_saving_damages_nothing(tmp_path):
    for delay in np.random.default_rng(0).uniform(0, 0.03, 6):
        with subprocess.Popen(
            [sys.executable, "-c", SAVING, SAVED, tmp_path], stdout=subprocess.PIPE
        ) as saver:
            saver.stdout.readline()
            time.sleep(delay)
            saver.kill()
            finished = int([0, *saver.stdout.read().split()][-1])
        for state in (
            files.load_project(tmp_path / "a.finemotion"),
            files.load_folder(tmp_path / "autosave"),
        ):
            assert (state.seed >= finished, len(state.takes)) == (True, 2)
