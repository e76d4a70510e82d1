"""Which chat server to ask, and which key it may be sent."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from engine.errors import FineMotionError

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Server:
    host: str  # with its port, and safe to show
    url: str = field(repr=False)
    key: str = field(repr=False)  # empty when none is to be sent
    key_variable: str  # where the key comes from, or would

    def quote(self, words: object) -> str:
        """What the server said, as one short line with no secret in it."""
        line = str(words)
        parts = urlsplit(self.url)
        for secret in (self.key, parts.password, unquote(parts.password or ""), parts.query):
            if secret:
                line = line.replace(secret, "***")
        line = re.sub(r"\b(sk-|Bearer |Basic )[\w*.=+/-]+", "***", line)
        line = "".join(c for c in " ".join(line.split()) if c.isprintable())
        return line if len(line) <= 160 else line[:160] + "..."


def find_server(
    base_url: str | None, stored_key: Callable[[str], str] | None = None
) -> Server | None:
    """The server named by `base_url` or the environment. None if there is no key and no URL.

    OPENAI_API_KEY was set for OPENAI_BASE_URL, or for OpenAI when that is unset, and goes nowhere
    else. FINEMOTION_PLANNER_KEY goes to whichever server is asked.
    """
    usual_url = _variable("OPENAI_BASE_URL")
    url = (base_url or "").strip() or usual_url
    key_variable = "FINEMOTION_PLANNER_KEY"
    if not _variable(key_variable) and (
        url == usual_url or _origin(url) == _origin(usual_url or OPENAI_URL)
    ):
        key_variable = "OPENAI_API_KEY"
    key = _variable(key_variable)
    if not key and stored_key and (key := stored_key(origin_of(base_url))):
        key_variable = "the system keyring"
    if not url and not key:
        return None
    if not re.fullmatch(r"[ -~]*", key):
        raise FineMotionError(f"{key_variable} holds characters that a key cannot have")
    url = url or OPENAI_URL
    return Server(_origin(url)[1], url, key, key_variable)


def origin_of(base_url: str | None) -> str:
    """The scheme, host and port that would be asked. A stored key belongs to these alone."""
    return "://".join(
        _origin((base_url or "").strip() or _variable("OPENAI_BASE_URL") or OPENAI_URL)
    )


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _origin(url: str) -> tuple[str, str]:
    """The scheme, and the host with its port. The error leaves out the URL: it may hold secrets."""
    try:
        parts = urlsplit(url)
        _ = parts.port
        if parts.scheme in ("http", "https") and parts.hostname and re.fullmatch(r"[!-~]+", url):
            return parts.scheme, parts.netloc.rpartition("@")[2].lower()
    except ValueError:
        pass
    raise FineMotionError("the planner's base URL must look like http://localhost:11434/v1")
