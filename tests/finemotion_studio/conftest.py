import threading

import keyring
import platformdirs
import pytest
from keyring.backend import KeyringBackend

from finemotion_studio import app
from finemotion_studio.model_process import ModelProcess
from finemotion_studio.views import theme
from tests.finemotion_studio.driver import Driver


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.keys = {}

    def get_password(self, service, username):
        return self.keys.get(username)

    def set_password(self, service, username, password):
        self.keys[username] = password

    def delete_password(self, service, username):
        del self.keys[username]


@pytest.fixture
def ring():
    keyring.set_keyring(backend := MemoryKeyring())
    return backend


@pytest.fixture(scope="session")
def process():
    """One model for all windows."""
    yield (made := ModelProcess())
    made.close()


@pytest.fixture(scope="session")
def themed(qapp):
    theme.apply(qapp)


@pytest.fixture
def launch(qtbot, themed, process, ring, tmp_path, monkeypatch):
    """Opens windows as the program does, with settings and autosaves of their own."""
    for name in ("config", "state"):
        monkeypatch.setattr(platformdirs, f"user_{name}_path", lambda *_, n=name: tmp_path / n)
    opened = []

    def launch(path=None):
        opened.append(Driver(qtbot, app.open_window(path, process), monkeypatch))
        return opened[-1]

    yield launch
    for each in opened:
        each.end()
    qtbot.waitUntil(lambda: all(each.name != "worker" for each in threading.enumerate()))


@pytest.fixture
def studio(launch):
    return launch()


@pytest.fixture
def made(studio):
    """A window with a first take."""
    studio.describe("A person walks, squats and waves")
    return studio
