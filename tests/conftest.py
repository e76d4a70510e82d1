import os
import shutil
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest

from engine.formats import bvh
from engine.motion import kinematics
from engine.motion.skeleton import JOINT
from tests import chat_stub
from tests.motions import exercising


def pytest_configure():
    """Windows open on a virtual screen where there is one, and otherwise on none."""
    # Tests use torch and OpenGL in one process. torch imports Triton if it is there, and Triton's
    # LLVM crashes once Mesa has loaded its own.
    sys.modules["triton"] = None
    if not shutil.which("Xvfb"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    screen = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    os.environ["DISPLAY"] = ":" + screen.stdout.readline().decode().strip()
    os.environ["QT_QPA_PLATFORM"] = "xcb"
    # Qt must not lose its screen while it exits, so the server ends only when this process has.
    watch = f"while kill -0 {os.getpid()}; do sleep 1; done; kill {screen.pid}"
    subprocess.Popen(["sh", "-c", watch], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@pytest.fixture(autouse=True)
def no_planner_settings(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "FINEMOTION_PLANNER_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("FINEMOTION_PLANNER_MODEL", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def stub():
    yield from chat_stub.serve()


@pytest.fixture(scope="session")
def generator():
    from engine import Generator

    return Generator.load("cpu")


@pytest.fixture
def shared_model(generator, monkeypatch):
    """Spares each command from loading the same model again."""
    monkeypatch.setattr(type(generator), "load", lambda *_, **__: generator)


def _millimetres(clip):
    """The clip as a positions file has it."""
    from trainer.data.capture import POINT_NAMES

    ends = kinematics.bone_ends(clip.root, clip.world_rotations())
    points = [ends[:, JOINT[name.removesuffix("Tip")], int("Tip" in name)] for name in POINT_NAMES]
    points[0] = points[0] - clip.local_rotations[:, 0, :, 2] * 0.07 * np.tan(np.radians(23))
    return np.round(np.stack(points, axis=1) * 1000).astype(np.int16)


@pytest.fixture(scope="session")
def data_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with zipfile.ZipFile(folder / "bvh.zip", "w") as archive:
        archive.writestr("lab/full.bvh", bvh.encode(exercising()))
        archive.writestr("lab/cut.bvh", bvh.encode(exercising())[:9000])
    raised = _millimetres(exercising(12)) + np.array([0, 150, 0], np.int16)
    np.savez(folder / "lab_positions.npz", sparse=raised, brief=raised[:4])
    (folder / "takes.csv").write_text(
        "source,take,split,positions_fps,bvh,description\n"
        "lab,full,train,,lab/full.bvh,squats\n"
        "lab,sparse,val,12,,exercise\n"
        "lab,cut,train,,lab/cut.bvh,\n"
        "lab,brief,train,12,,\n"
        "lab,lost,train,12,,\n"
    )
    (folder / "captions.csv").write_text(
        "source,take,start_s,end_s,caption\nlab,full,0,11,somebody warms up\n"
    )
    return folder


@pytest.fixture(scope="session")
def built(data_folder):
    """A real pack, but with random numbers for CLIP's features."""
    from engine.model.text import Encoded
    from trainer.data.build import build_pack

    def encode(texts):
        rngs = [np.random.default_rng(zlib.crc32(text.encode())) for text in texts]
        return [Encoded(rng.standard_normal((3, 512), np.float32)) for rng in rngs]

    return build_pack(data_folder, [], [], encode)


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    from tests.paper import write_toy_data

    return write_toy_data(tmp_path_factory.mktemp("toy"))
