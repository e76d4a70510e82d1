"""A chat server on loopback, which answers as it is told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = """Here you are:
<step 1: walk>He walks
forward. (3 s)</step 1: walk> <step 2: bow>He bows.</step 2: bow>

<step 1: walk>walk(forward)</step 1: walk> <step 2: bow>bow()</step 2: bow>"""


def completion(content, finish_reason="stop", **message):
    return {
        "choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]
    }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stub = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stub.requests.append((self.path, self.headers, body))
        if stub.answer is None:
            stub.finished.wait(10)
            return
        status, content = stub.answer
        payload = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *arguments):
        pass


def serve():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.answer, server.finished = (
        [],
        (200, completion(REPLY)),
        threading.Event(),
    )
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()
    thread.join()
