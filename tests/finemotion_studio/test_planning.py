"""Planners and their settings, through the real window."""

import keyring
import pytest
from keyring.backends import fail

from finemotion_studio.views.planner_dialog import PlannerDialog
from tests.chat_stub import REPLY, completion

KEY = "not-a-real-key-456"


def settings_of(studio, url, key=""):
    studio.window.commands["planner"].trigger()
    dialog = studio.window.findChildren(PlannerDialog)[-1]
    dialog.url.setText(url)
    dialog.key.setText(key)
    return dialog


def connect(studio, stub):
    settings_of(studio, stub.url, KEY).accept()
    studio.settle()
    studio.activate()


def test_the_key_is_tested_kept_in_the_keyring_and_nowhere_else(made, stub, ring, tmp_path):
    dialog = settings_of(made, stub.url, KEY)
    for status, said in ((401, "rejected the key"), (200, "Connected")):
        stub.answer = status, completion(f"OK {KEY}")
        dialog.test.click()
        made.settle()
        assert said in dialog.outcome.text()
    assert not ring.keys
    dialog.accept()
    made.settle()
    made.activate()
    stub.answer = 200, completion(REPLY)
    made.keys("Ctrl+P")
    assert (made.names, stub.requests[-1][1]["Authorization"]) == (["walk", "bow"], f"Bearer {KEY}")
    assert list(ring.keys.values()) == [KEY]
    made.session.storage.autosave()
    made.session.settings.store.sync()
    made.settle()
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) > 3
    assert not any(KEY.encode() in path.read_bytes() for path in files)
    made.keys("Ctrl+Z")
    assert made.names == ["walk", "squat", "wave"]


def test_each_fault_has_its_own_message_and_the_steps_stay(made, stub):
    connect(made, stub)
    for answer, message in (
        ((401, {"error": {"message": f"bad key {KEY}"}}), "rejected the key"),
        ((429, {}), "limiting the rate"),
        ((200, completion(None, refusal="No.")), "refused"),
        ((200, "<html>"), "malformed"),
        ((200, completion("<step 1: a>He wal", "length")), "cut off"),
    ):
        stub.answer = answer
        made.keys("Ctrl+P")
        assert message in made.notice
        assert KEY not in made.notice
        assert made.names == ["walk", "squat", "wave"]


def test_waiting_for_a_server_can_be_cancelled(made, stub):
    connect(made, stub)
    stub.answer = None
    made.keys("Ctrl+P", settle=False)
    made.qtbot.waitUntil(lambda: bool(stub.requests))
    made.keys("Esc", settle=False)
    assert not made.session.is_busy
    made.session.settings.planner = "builtin"
    made.describe("A person bows")
    stub.finished.set()
    made.qtbot.wait(100)
    assert (made.names, made.notice) == (["bow"], "")


def test_one_step_is_rewritten(made, stub):
    made.select(2)
    made.will_type("with the left hand, 3 seconds")
    made.keys("Ctrl+Shift+P")
    assert made.motion.plan.active[2].text == "A person waves with the left hand."
    connect(made, stub)
    stub.answer = 200, completion("<step 1: clap>He claps.</step>")
    made.keys("Ctrl+Shift+P")
    assert (made.names, made.motion.plan.active[2].seconds) == (["walk", "squat", "clap"], 3)


@pytest.mark.parametrize(
    ("url", "said"), [("", "keyring cannot be used"), ("http://a:b@127.0.0.1/v1", "password")]
)
def test_a_secret_that_cannot_be_kept_safely_is_refused(studio, url, said):
    keyring.set_keyring(fail.Keyring())
    dialog = settings_of(studio, url, KEY)
    dialog.accept()
    studio.settle()
    assert said in dialog.outcome.text()
    assert dialog.isVisible()
    assert (studio.session.settings.base_url, studio.session.settings.key_stored) == ("", False)
