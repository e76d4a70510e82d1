"""Foreign text, pickles, and failures while a file is written, as a user meets them."""

import json
import os
import pickle
import signal
import zipfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

from engine import FineMotionError, Script, Step
from finemotion_studio.cli import main
from finemotion_studio.project.files import load_project, save_project
from finemotion_studio.project.state import Plan, State
from tests.motions import gesturing

FOREIGN = [
    "Elle l\xe8ve le bras gauche.",
    "springen",
    "corre",
    "De man springt over de bal.",
    "\u4ed6\u5411\u524d\u8d70",
    "\u041e\u043d \u043f\u0440\u044b\u0433\u0430\u0435\u0442",
    "wlkjr sdfoi runx",
    "\U0001f3c3",
]
PROJECT = State(Plan("He bows.", (Step("", "He bows."),)))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("text", FOREIGN)
def test_foreign_text_is_flagged_alone_and_among_small_steps(text, generator):
    assert list(generator.doubts(Script("", (Step("", text),)))) == [0]
    texts = ["He stands.", text, "He steps forward with his left foot.", "He walks on.", "He bows."]
    assert list(generator.doubts(Script("He walks, then bows.", [Step("", t) for t in texts]))) == [
        1
    ]


@pytest.mark.parametrize("text", ["He wakls forward.", "Dance Kathak.", "He runs \U0001f3c3"])
def test_a_typo_or_a_rare_word_is_not_taken_for_foreign(text, generator):
    assert "English" not in str(generator.doubts(Script("", (Step("", text),))))


def test_generate_and_batch_warn_of_foreign_text(capsys, shared_model):
    warning = "the model does not know step 1 (it reads only English;"
    assert main(["generate", "springen", "-o", "a.bvh"]) == 0
    assert f"warning: {warning}" in capsys.readouterr().err
    Path("a.jsonl").write_text(json.dumps({"name": "a", "description": FOREIGN[4]}))
    assert main(["batch", "a.jsonl", "--out-dir", "out"]) == 0
    assert f"warning: line 1: {warning}" in capsys.readouterr().err


def test_the_studio_warns_of_foreign_text(studio):
    studio.describe("Er springt zweimal")
    assert "step 1 (it reads only English;" in studio.notice


def test_a_pickle_is_no_project_and_no_study(capsys):
    class Trace:
        def __reduce__(self):
            return os.mkdir, ("unpickled",)

    for name in ("a.finemotion", "a.fmstudy"):
        Path(name).write_bytes(pickle.dumps(Trace()))
    with zipfile.ZipFile("b.finemotion", "w") as archive:
        archive.write("a.finemotion", "project.json")
    for name in ("a.finemotion", "b.finemotion"):
        with pytest.raises(FineMotionError, match="damaged"):
            load_project(Path(name))
    assert main(["study", "results", "a.fmstudy"]) == 1
    assert "a.fmstudy" in capsys.readouterr().err
    assert not Path("unpickled").exists()


@contextmanager
def room_for(size):
    """No file can grow past `size` bytes, as on a disk that fills up."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with patch("sys.dont_write_bytecode", True):  # Python would keep a cut-off .pyc
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["a.bvh", "a.glb", "a.mp4"])
def test_a_full_disk_leaves_the_old_export(name, capsys):
    gesturing(2).save("in.bvh")
    Path(name).write_text("the last take")
    before = contents()
    with room_for(1000):
        assert main(["convert", "in.bvh", "-o", name]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert contents() == before


def test_a_full_disk_under_redirected_output(capsys):
    with patch("sys.stdout.write", side_effect=OSError(28, "No space left on device")):
        assert main(["plan", "walks"]) == 1
    assert capsys.readouterr().err == "finemotion: [Errno 28] No space left on device\n"


def test_a_full_disk_leaves_the_old_project():
    save_project(PROJECT, Path("a.finemotion"))
    with room_for(50), pytest.raises(FineMotionError, match="cannot write"):
        save_project(State(), Path("a.finemotion"))
    assert (len(contents()), load_project(Path("a.finemotion")).plan) == (1, PROJECT.plan)


def test_a_full_disk_leaves_no_half_of_a_data_folder():
    from trainer.data.humanml3d_index import join

    gesturing(2).save("01_02.bvh")
    Path("a.txt").write_text("a man waves")
    Path("a.csv").write_text("source_path,start_frame,end_frame,new_name\nCMU/01_02_a,0,9,a.npy")
    paths = Path(), Path("a.csv"), Path(), Path("data")
    with room_for(100), pytest.raises(FineMotionError, match="too large"):
        join(*paths)
    assert join(*paths) == ["1 takes and 1 captions."]


@pytest.mark.skipif(os.name != "posix", reason="Windows does not heed a folder's mode")
def test_a_read_only_folder_leaves_the_old_project(tmp_path):
    save_project(PROJECT, Path("a.finemotion"))
    before, user = contents(), os.geteuid()
    tmp_path.chmod(0o555)
    os.seteuid(user or 65534)  # nothing is read-only to root
    try:
        with pytest.raises(FineMotionError, match=r"cannot write a\.finemotion: Permission denied"):
            save_project(State(), Path("a.finemotion"))
    finally:
        os.seteuid(user)
        tmp_path.chmod(0o700)
    assert contents() == before


def test_ctrl_c_while_writing_leaves_the_old_export(monkeypatch, capsys):
    for name in ("in.bvh", "out.bvh"):
        gesturing(2).save(name)
    before = contents()
    monkeypatch.setattr(os, "fsync", lambda _: signal.default_int_handler(signal.SIGINT, None))
    assert main(["convert", "in.bvh", "-o", "out.bvh", "--mirror"]) == 130
    assert (capsys.readouterr().err, contents()) == ("finemotion: interrupted\n", before)
