"""Planners turn a description into named steps."""

import os
from collections.abc import Callable
from typing import Literal, Protocol

from engine.errors import FineMotionError
from engine.planning.builtin import BuiltinPlanner
from engine.planning.gpt import GptPlanner
from engine.planning.server import find_server
from engine.script import Script, Step

__all__ = ["Planner", "PlannerKind", "choose_planner"]

PlannerKind = Literal["auto", "builtin", "gpt"]
DEFAULT_MODEL = "gpt-4o-mini"


class Planner(Protocol):
    name: str  # for display: it holds no key and no password

    def plan(self, description: str) -> Script:
        """The steps of `description`, or a FineMotionError."""

    def rewrite(self, script: Script, place: int, instruction: str) -> list[Step]:
        """What the step at `place` becomes under `instruction`."""


def choose_planner(
    kind: PlannerKind = "auto",
    model: str | None = None,
    base_url: str | None = None,
    stored_key: Callable[[str], str] | None = None,
) -> Planner:
    """The automatic choice is GPT when a key or a base URL is set, else the built-in planner.

    `stored_key` gives the key that is kept for a server's origin, if the environment has none.
    """
    if kind == "builtin":
        return BuiltinPlanner()
    if kind not in ("auto", "gpt"):
        raise FineMotionError(f"there is no planner {kind!r}; choose auto, builtin or gpt")
    if server := find_server(base_url, stored_key):
        model = model or os.environ.get("FINEMOTION_PLANNER_MODEL", "").strip() or DEFAULT_MODEL
        return GptPlanner(server, model)
    if kind == "gpt":
        raise FineMotionError(
            "the GPT planner needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server"
        )
    return BuiltinPlanner()
