"""Asking a chat model, and saying in one line why that failed."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

lazy import openai

from engine.errors import FineMotionError
from engine.planning.server import Server

TIMEOUT_S = 120.0  # a local model may have to load first


class ChatError(FineMotionError):
    def __init__(
        self, message: str, passing: bool = False, unknown: bool = False, wait_s: float = 0.0
    ) -> None:
        super().__init__(message)
        self.passing = passing  # asking again may work
        self.unknown = unknown  # the server may have done the work, and billed it
        self.wait_s = wait_s  # how long it asked to be left alone


@dataclass(frozen=True)
class Reply:
    text: str
    refusal: str  # empty unless it refused
    cut_off: bool
    tokens: tuple[int, int] | None  # read and written, if the server counted them

    @property
    def answer(self) -> str:
        """Reasoning models served locally put their drafts, marks and all, before the answer."""
        return re.split(r"</think(?:ing)?>", self.text)[-1]


def conversation(
    instructions: str, examples: Iterable[Mapping[str, str]], request: str
) -> list[dict[str, str]]:
    messages = [{"role": "system", "content": instructions}]
    for example in examples:
        messages.append({"role": "user", "content": example["request"]})
        messages.append({"role": "assistant", "content": example["reply"]})
    return [*messages, {"role": "user", "content": request}]


class Chat:
    """A model at a server. Inside `with`, any number of threads may `ask`."""

    def __init__(self, server: Server, model: str, timeout_s: float = TIMEOUT_S) -> None:
        self.name = f"{model} at {server.host}"
        self.server, self.model = server, model
        self._timeout_s = timeout_s

    def __enter__(self) -> Chat:
        # The client would read OPENAI_API_KEY itself if it were given no key.
        self._client = openai.OpenAI(
            api_key=self.server.key or "none",
            base_url=self.server.url,
            timeout=self._timeout_s,
            max_retries=0,
        )
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def ask(self, messages: list[Any], most_tokens: int | None = None) -> Reply:
        """One request, never repeated. Errors are not chained, as they may echo the key."""
        server = self.server
        headers: dict[str, Any] = {}
        if not server.key:
            headers["Authorization"] = openai.Omit()
        if server.key_variable != "OPENAI_API_KEY":
            headers |= dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        # OpenAI's newer models refuse the older name, and other servers ignore the newer one.
        limit = "max_completion_tokens" if server.host == "api.openai.com" else "max_tokens"
        try:
            body = self._client.chat.completions.with_raw_response.create(
                model=self.model,
                messages=messages,
                extra_headers=headers,
                extra_body={limit: most_tokens} if most_tokens else None,
            ).http_response.text
        except openai.APITimeoutError:
            problem = f"{self.name} did not answer within {self._timeout_s:g} seconds"
            failure = ChatError(problem, passing=True, unknown=True)
        except openai.APIConnectionError as error:
            problem = f"cannot connect to {server.host}; check the base URL and that it is running"
            sent = type(error.__cause__).__name__ != "ConnectError"
            failure = ChatError(problem, passing=True, unknown=sent)
        except openai.APIStatusError as error:
            status, wait = error.status_code, error.response.headers.get("retry-after", "")
            if status == 400 and re.search("content_(filter|policy)", str(error.body)):
                return Reply("", "its content filter stopped the request", False, None)
            busy = status == 429 and "quota" not in str(error.body)
            failure = ChatError(
                self._explain(status, error.body),
                passing=busy or status in (408, 409) or status >= 500,
                wait_s=float(wait) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", wait) else 0.0,
            )
        except openai.OpenAIError as error:
            failure = ChatError(f"{self.name} failed: {server.quote(error)}")
        else:
            return self._reply(body)
        raise failure

    def _explain(self, status: int, body: object) -> str:
        host, variable = self.server.host, self.server.key_variable
        said = self.server.quote(body.get("message", body) if isinstance(body, dict) else body)
        if status in (401, 403) and not self.server.key:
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
            return f"{host} has no model {self.model!r}; name another"
        if status == 404:
            return f"{host} has no chat service at that base URL, which usually ends in /v1"
        return f"{self.name} failed with HTTP {status}: {said}"

    def _reply(self, body: str) -> Reply:
        try:
            whole = json.loads(body)
            choice = whole["choices"][0]
            text, refusal = choice["message"].get("content"), choice["message"].get("refusal")
            ending = choice.get("finish_reason")
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise ChatError(
                f'{self.name} sent a malformed reply: "{self.server.quote(body)}"', unknown=True
            ) from None
        if ending == "content_filter":
            refusal = refusal or "its content filter stopped the reply"
        usage = whole["usage"] if isinstance(whole.get("usage"), dict) else {}
        read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
        counted = isinstance(read, int) and isinstance(written, int) and read > 0 <= written
        return Reply(
            text if isinstance(text, str) else "",
            self.server.quote(refusal) if refusal else "",
            ending == "length",
            (usage["prompt_tokens"], usage["completion_tokens"]) if counted else None,
        )
