"""The planner that asks a chat model: OpenAI's, or any server with the same interface."""

import json
import re
import tomllib
from importlib import resources
from typing import Any

from engine.errors import FineMotionError
from engine.planning.description import check_description, check_instruction
from engine.planning.marks import parse_marks
from engine.planning.server import Server
from engine.script import Script, Step

TIMEOUT_S = 120.0  # a local model may have to load first


class GptPlanner:
    def __init__(self, server: Server, model: str, timeout_s: float = TIMEOUT_S) -> None:
        self.name = f"{model} at {server.host}"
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
        self._choice(self._ask([{"role": "user", "content": "Reply with the word OK."}]))

    def _script(self, description: str, messages: list[Any]) -> Script:
        reply = self._reply_text(self._ask(messages))
        # Reasoning models served locally put their drafts, marks and all, before the answer.
        reply = re.split(r"</think(?:ing)?>", reply)[-1]
        try:
            steps = parse_marks(reply)[1]
            if steps:
                return Script(description, tuple(steps))
        except FineMotionError as error:
            raise FineMotionError(f"{self.name} wrote an unusable plan: {error}") from error
        raise FineMotionError(f'{self.name} wrote no steps. It said: "{self._server.quote(reply)}"')

    def _ask(self, messages: list[Any]) -> str:
        """The body of the server's answer. Errors are not chained, as they may echo the key."""
        import openai

        server = self._server
        headers: dict[str, Any] = {}
        if not server.key:
            headers["Authorization"] = openai.Omit()
        if server.key_variable != "OPENAI_API_KEY":
            headers |= dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        try:
            # The client would read OPENAI_API_KEY itself if it were given no key.
            with openai.OpenAI(
                api_key=server.key or "none",
                base_url=server.url,
                timeout=self._timeout_s,
                max_retries=0,
            ) as client:
                return client.chat.completions.with_raw_response.create(
                    model=self._model, messages=messages, extra_headers=headers
                ).http_response.text
        except openai.APITimeoutError:
            problem = f"{self.name} did not answer within {self._timeout_s:g} seconds"
        except openai.APIConnectionError:
            problem = f"cannot connect to {server.host}; check the base URL and that it is running"
        except openai.APIStatusError as error:
            problem = self._explain(error.status_code, error.body)
        except openai.OpenAIError as error:
            problem = f"{self.name} failed: {server.quote(error)}"
        raise FineMotionError(problem)

    def _explain(self, status: int, body: object) -> str:
        host, variable = self._server.host, self._server.key_variable
        said = self._server.quote(body.get("message", body) if isinstance(body, dict) else body)
        if status in (401, 403) and not self._server.key:
            return f"{host} wants a key; set {variable}"
        if status == 401:
            return f"{host} rejected the key in {variable}"
        if status == 429 and "quota" in str(body):
            return f"the account's quota at {host} is used up"
        if status == 429:
            return f"{host} is limiting the rate of requests; try again shortly"
        if status in (400, 404) and re.search(
            r"model.*(not.(found|exist))|(invalid|unknown) model", str(body), re.I
        ):
            return f"{host} has no model {self._model!r}; name another"
        if status == 404:
            return f"{host} has no chat service at that base URL, which usually ends in /v1"
        return f"{self.name} failed with HTTP {status}: {said}"

    def _choice(self, body: str) -> tuple[Any, Any, Any]:
        """The reply's text, its refusal, and why it ended."""
        try:
            choice = json.loads(body)["choices"][0]
            message = choice["message"]
            return message.get("content"), message.get("refusal"), choice.get("finish_reason")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise FineMotionError(
                f'{self.name} sent a malformed reply: "{self._server.quote(body)}"'
            ) from None

    def _reply_text(self, body: str) -> str:
        text, refusal, ending = self._choice(body)
        if refusal or ending == "content_filter":
            reason = self._server.quote(refusal or "its content filter stopped the reply")
            raise FineMotionError(f"{self.name} refused: {reason}")
        if not isinstance(text, str):
            text = ""
        opened, closed = (text.lower().rfind(mark) for mark in ("<step", "</step"))
        if ending == "length" or (0 <= closed < opened and not re.search(r"[.)]\W*$", text)):
            raise FineMotionError(
                f"the reply of {self.name} was cut off; shorten the description or raise the "
                "server's length limit"
            )
        if not text.strip():
            raise FineMotionError(f"{self.name} sent an empty reply")
        return text


def _messages(task: str, request: str) -> list[Any]:
    with resources.files("assets").joinpath("planner_prompt.toml").open("rb") as file:
        prompt = tomllib.load(file)[task]
    messages = [{"role": "system", "content": prompt["instructions"]}]
    for example in prompt["examples"]:
        messages.append({"role": "user", "content": example["request"]})
        messages.append({"role": "assistant", "content": example["reply"]})
    return [*messages, {"role": "user", "content": request}]
