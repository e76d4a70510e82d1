"""A first download, from a stand-in for the hub on loopback."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

CONTENT = b"weights" * 1000
PROGRAM = """
from engine import FineMotionError
from engine.model.download import clip_weights
try:
    print(clip_weights(lambda done, total: print(done, total)).stat().st_size)
except FineMotionError as error:
    print(error)
"""


@pytest.fixture
def hub(tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(server.status)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", '"b"')
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT)

        def log_message(self, *_):
            pass

    def download(status):
        server.status = status
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NO_PROXY": "127.0.0.1",
        }
        command = [sys.executable, "-c", PROGRAM]
        return subprocess.check_output(command, env=environment, text=True).splitlines()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        yield download
        server.shutdown()


def test_a_failure_says_what_to_do_and_a_retry_reports_progress(hub):
    assert "check that huggingface.co can be reached" in hub(403)[0]
    assert hub(200)[-2:] == ["7000 7000", "7000"]
    assert hub(403) == ["7000"]  # from then on it needs no network
