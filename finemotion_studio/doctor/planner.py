"""Which planner would be used, and why. Its server is not contacted, so nothing is billed."""

from collections.abc import Callable, Iterator
from typing import Any

from engine.errors import FineMotionError
from engine.planning import choose_planner
from engine.planning.server import find_server
from finemotion_studio import folders
from finemotion_studio.doctor.finding import Finding
lazy from finemotion_studio.settings import Settings

StoredKey = Callable[[str], str] | None


def _reason(kind: str, base_url: str | None, stored: StoredKey) -> str:
    if kind == "builtin":
        return "it is chosen in the settings"
    if not (server := find_server(base_url, stored)):
        return "no key or base URL is set"
    if server.key:
        return f"there is a key in {server.key_variable} (the server was not contacted)"
    return "a base URL is set, with no key (the server was not contacted)"


def _finding(
    where: str,
    remedy: str,
    kind: Any = "auto",
    model: str | None = None,
    base_url: str | None = None,
    stored: StoredKey = None,
) -> Finding:
    try:
        name = choose_planner(kind, model, base_url, stored).name
        return Finding("ok", "Planner", f"{where}{name}, as {_reason(kind, base_url, stored)}")
    except FineMotionError as error:
        return Finding("fault", "Planner", f"{where}{error}", remedy)


def check() -> Iterator[Finding]:
    yield _finding("", "Correct or unset OPENAI_BASE_URL, or the variable that holds the key.")
    if not folders.settings_file().exists():
        return

    choice = Settings(folders.settings_file()).planner_choice()
    if choice != ("auto", None, None, None):
        yield _finding("in the Studio: ", "Correct it in Edit > Planner settings.", *choice)
