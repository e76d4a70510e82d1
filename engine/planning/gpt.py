"""The planner that asks a chat model: OpenAI's, or any server with the same interface."""

import re
import tomllib
from importlib import resources
from typing import Any

from engine.errors import FineMotionError
from engine.planning.chat import TIMEOUT_S, Chat, Reply, conversation
from engine.planning.description import check_description, check_instruction
from engine.planning.marks import parse_marks
from engine.planning.server import Server
from engine.script import Script, Step


class GptPlanner:
    def __init__(self, server: Server, model: str, timeout_s: float = TIMEOUT_S) -> None:
        self.name = Chat(server, model).name
        self._server = server
        self._model = model
        self._timeout_s = timeout_s

    def plan(self, description: str) -> Script:
        description = check_description(description)
        return self._script(description, _messages("plan", description))

    def rewrite(self, script: Script, place: int, instruction: str) -> list[Step]:
        around = list(enumerate(script.steps, 1))[max(0, place - 2) : place + 3]
        lines = [f"<step {n}: {step.name}>{step.text}</step {n}>" for n, step in around]
        request = "\n".join([*lines, f"Rewrite step {place + 1}: {check_instruction(instruction)}"])
        steps = self._script("", _messages("rewrite", request)).steps
        # Some models say the neighbours again.
        others = {step.text for n, step in around if n != place + 1}
        return [step for step in steps if step.text not in others] or list(steps[:1])

    def check(self) -> None:
        """Raises unless the server takes the key and knows the model."""
        self._ask([{"role": "user", "content": "Reply with the word OK."}])

    def _script(self, description: str, messages: list[Any]) -> Script:
        reply = self._answer(self._ask(messages))
        try:
            steps = parse_marks(reply)[1]
            if steps:
                return Script(description, tuple(steps))
        except FineMotionError as error:
            raise FineMotionError(f"{self.name} wrote an unusable plan: {error}") from error
        raise FineMotionError(f'{self.name} wrote no steps. It said: "{self._server.quote(reply)}"')

    def _ask(self, messages: list[Any]) -> Reply:
        with Chat(self._server, self._model, self._timeout_s) as chat:
            return chat.ask(messages)

    def _answer(self, reply: Reply) -> str:
        if reply.refusal:
            raise FineMotionError(f"{self.name} refused: {reply.refusal}")
        text = reply.text
        opened, closed = (text.lower().rfind(mark) for mark in ("<step", "</step"))
        if reply.cut_off or (0 <= closed < opened and not re.search(r"[.)]\W*$", text)):
            raise FineMotionError(
                f"the reply of {self.name} was cut off; shorten the description or raise the "
                "server's length limit"
            )
        if not text.strip():
            raise FineMotionError(f"{self.name} sent an empty reply")
        return reply.answer


def _messages(task: str, request: str) -> list[Any]:
    with resources.files("assets").joinpath("planner_prompt.toml").open("rb") as file:
        prompt = tomllib.load(file)[task]
    return conversation(prompt["instructions"], prompt["examples"], request)
