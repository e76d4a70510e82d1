"""A first download, from a stand-in for the hub on loopback."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import numpy as np
import platformdirs
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from engine.model import download

CONTENT = save({"weights": np.arange(2000, dtype=np.float32)})
SIZE = str(len(CONTENT))
PROGRAM = """
import time
time.sleep = lambda _: None  # between the hub's retries
from engine import FineMotionError
from engine.model.download import clip_weights
try:
    print(clip_weights(lambda done, total: print(done, total)).stat().st_size)
except FineMotionError as error:
    print(error)
"""


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", '"b"')
        self.send_header("Content-Length", SIZE)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.server.sending.set()
        self.server.going.wait(60)
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), Handler)
        self.home, self.requests, self.sending, self.going = home, 0, Event(), Event()
        self.going.set()

    def start(self, status=200, body=CONTENT, **variables):
        self.status, self.body = status, body
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HOME": str(self.home),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NO_PROXY": "127.0.0.1",
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.Popen(command, env=environment | variables, **pipes)

    def download(self, *answer, **variables):
        """All that the program said."""
        return self.start(*answer, **variables).communicate()[0].splitlines()

    def partial_files(self):
        return list(self.home.rglob("*.incomplete"))


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.going.set()
        server.shutdown()


def test_a_failure_says_what_to_do_and_a_retry_reports_progress(hub):
    (message,) = hub.download(403)
    assert "(HTTP 403)" in message
    assert "check that huggingface.co can be reached" in message
    assert hub.download()[-2:] == [f"{SIZE} {SIZE}", SIZE]
    hub.requests = 0
    assert hub.download() == [SIZE]
    assert hub.requests == 0


def test_a_dropped_connection_gives_one_line_and_leaves_nothing(hub):
    (message,) = hub.download(200, CONTENT[:100])
    assert "the connection failed" in message
    assert not list(hub.home.rglob("blobs/*"))


def test_what_a_killed_download_wrote_is_removed_by_the_next(hub):
    hub.going.clear()
    with hub.start(200, b"") as program:
        assert hub.sending.wait(60)
        program.kill()
    assert hub.partial_files()
    hub.going.set()
    assert hub.download()[-1] == SIZE
    assert not hub.partial_files()


def test_a_wrong_or_cut_off_file_is_never_used_and_is_fetched_again(hub):
    assert "what arrived is not the model" in hub.download(200, b"<" * len(CONTENT))[-1]
    assert hub.download()[-1] == SIZE
    next(hub.home.rglob(download.FILE)).write_bytes(CONTENT[:-1])
    assert hub.download()[-1] == SIZE


def test_offline_mode_is_named_as_the_cause(hub):
    (message,) = hub.download(HF_HUB_OFFLINE="1")
    assert "HF_HUB_OFFLINE is set" in message
    assert hub.requests == 0


def test_the_cache_is_the_systems_own_but_a_copy_in_the_hubs_is_used(hub, monkeypatch):
    hub.download()
    for name in ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_: hub.home / "Caches")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(hub.home / "hub"))
    assert download.cache_folder() == hub.home / "Caches" / "hub"
    assert download.cached_clip().read_bytes() == CONTENT
