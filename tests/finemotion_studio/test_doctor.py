import os
import sys

import pytest
import torch

from engine.model import download
from finemotion_studio import folders, keys
from finemotion_studio.cli import main
from finemotion_studio.doctor import device, models, opengl, planner, running
from finemotion_studio.doctor.finding import Finding
from finemotion_studio.settings import Settings

KEY = "sk-not-a-real-key"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="others always have a display")


def levels(findings):
    return [(each.subject, each.level) for each in findings]


def check_named(subject):
    return next(each for each in running.checks() if each.subject == subject)


@pytest.mark.parametrize(("level", "status"), [("ok", 0), ("note", 0), ("fault", 1)])
def test_only_a_fault_fails_the_command(monkeypatch, capsys, level, status):
    monkeypatch.setattr(running, "run", lambda c: [Finding(level, c.subject, "seen", "Do this.")])
    assert main(["doctor"]) == status
    said = capsys.readouterr().out
    assert all(subject in said for subject in ("Device", "OpenGL", "Models", "Planner"))
    assert said.count("Do this.") == 4
    assert said.endswith("4 faults found.\n" if status else "No faults found.\n")


@pytest.mark.parametrize(
    ("body", "seconds", "problem"),
    [
        ("import os; os._exit(11)", 60, "the check crashed with status 11"),
        ("import time; time.sleep(60)", 0.2, "the check did not end within 0.2 seconds"),
        ("raise OSError('no libEGL\\nmore')", 60, "OSError: no libEGL"),
    ],
)
def test_a_check_that_dies_is_a_fault(tmp_path, monkeypatch, body, seconds, problem):
    (tmp_path / "driver.py").write_text(f"def check():\n    print('noise'); {body}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    found = running.run(running.Check("OpenGL", "driver", "Update it."), seconds)
    assert found == [Finding("fault", "OpenGL", problem, "Update it.")]


@pytest.mark.skipif(os.environ.get("QT_QPA_PLATFORM") != "xcb", reason="needs a virtual screen")
def test_opengl_is_tried_and_its_absence_is_a_fault(monkeypatch):
    assert levels(running.run(check_named("OpenGL"))) == [("OpenGL", "ok")]
    monkeypatch.setenv("QT_XCB_GL_INTEGRATION", "none")
    (found,) = running.run(check_named("OpenGL"))
    assert (found.level, found.text) == ("fault", "version 2.1 is not available")


def test_a_display_that_qt_cannot_open_is_a_fault_with_its_cause(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "nonesuch")
    monkeypatch.setattr(running, "missing_packages", lambda: ["libxcb-cursor0"])
    (found,) = running.run(check_named("OpenGL"))
    assert found.level == "fault"
    assert found.text.startswith("cannot open a window") and "nonesuch" in found.text
    assert "libxcb-cursor0" in found.remedy


@linux_only
def test_a_machine_with_no_display_has_no_fault(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert levels(opengl.check()) == [("OpenGL", "note")]


@pytest.fixture
def card(tmp_path, monkeypatch):
    """An NVIDIA card as Linux lists it, with torch on the CPU. It gives a way to break CUDA."""
    (slot := tmp_path / "slot").mkdir()
    (slot / "vendor").write_text("0x10de\n")
    (slot / "class").write_text("0x030000\n")
    monkeypatch.setattr(device, "_PCI", tmp_path)
    monkeypatch.setattr(device, "choose_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    ones = torch.ones

    def fail_with(message):
        def make(*size, device):
            if torch.device(device).type == "cuda":
                raise RuntimeError(message)
            return ones(*size)

        monkeypatch.setattr(torch, "ones", make)

    return fail_with


def test_each_reason_for_an_unused_gpu_has_its_remedy(card, monkeypatch):
    def note():
        found = list(device.check())
        assert levels(found) == [("Device", "ok"), ("GPU", "note")]
        return str(found[1])

    card("The NVIDIA driver on your system is too old\nmore")
    assert "too old" in note() and "update NVIDIA's driver" in note()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert "CUDA_VISIBLE_DEVICES hides it" in note()
    monkeypatch.setattr(torch.version, "cuda", None)
    assert "built without CUDA" in note() and "Install the torch" in note()


def test_a_chosen_gpu_that_cannot_compute_is_a_fault(card, monkeypatch):
    card("CUDA error: no kernel image is available")
    monkeypatch.setattr(device, "choose_device", lambda: torch.device("cuda"))
    (found,) = device.check()
    assert found.level == "fault" and "no kernel image" in found.text
    assert "Install the torch" in found.remedy and "--device cpu" in found.remedy


def test_sound_models_make_a_trial_motion(shared_model):
    assert levels(models.check()) == [("Weights", "ok"), ("CLIP", "ok"), ("Motion", "ok")]


def test_clip_is_not_downloaded_and_only_damaged_weights_are_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "cached_clip", lambda: None)
    monkeypatch.setattr(download, "_download", lambda *_: pytest.fail("it downloaded"))
    assert levels(models.check()) == [("Weights", "ok"), ("CLIP", "note")]
    (cut := tmp_path / "cut.safetensors").write_bytes(models.SHIPPED.read_bytes()[:5000])
    monkeypatch.setattr(models, "SHIPPED", cut)
    assert levels(models.check()) == [("Weights", "fault"), ("CLIP", "note")]


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "settings_file", lambda: tmp_path / "settings.ini")
    return Settings(folders.settings_file())


def test_the_planner_is_explained_with_no_secret_and_no_request(settings, stub, monkeypatch):
    (found,) = planner.check()
    assert found.text == "built-in planner, as no key or base URL is set"
    monkeypatch.setenv("OPENAI_BASE_URL", stub.url.replace("//", "//me:hidden@"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (found,) = planner.check()
    assert f"127.0.0.1:{stub.server_port}, as there is a key in OPENAI_API_KEY" in found.text
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\u201d")
    (fault,) = planner.check()
    assert fault.level == "fault" and "OPENAI_API_KEY holds characters" in fault.text
    assert not any(secret in f"{found}{fault}" for secret in (KEY, "hidden"))
    assert not stub.requests


def test_the_studios_own_planner_is_reported_too(settings, stub, ring):
    keys.store(stub.url.removesuffix("/v1"), KEY)
    settings.base_url, settings.planner_model, settings.key_stored = stub.url, "tiny", True
    settings.store.sync()
    _, found = planner.check()
    assert found.text.startswith("in the Studio: tiny at 127.0.0.1")
    assert "a key in the system keyring" in found.text and KEY not in found.text
    assert not stub.requests
