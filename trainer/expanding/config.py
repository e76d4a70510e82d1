"""How a server is asked. Light to import: the command line builds its flags from it."""

from dataclasses import dataclass

from engine.settings import Settings, setting


@dataclass(frozen=True)
class AskingConfig(Settings):
    workers: int = setting(8, "requests under way at once", 1, 256)
    retries: int = setting(6, "further tries when the server is busy or out of reach", 0, 30)
    wait_s: float = setting(1.0, "wait before the first of them; it doubles each time", 0, 300)
    max_tokens: int = setting(1500, "longest reply", 16, 100_000)
