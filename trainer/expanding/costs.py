"""What requests cost. Prices are the user's to give: any that we listed would go stale."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from engine.errors import FineMotionError
from trainer.expanding.prompts import Prompt

_CHARACTERS_A_TOKEN = 4  # in English
_TOKENS_A_MESSAGE = 8  # for its role and borders
_USUAL_REPLY = 350  # tokens, where the prompt has no example to go by


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    read: float
    written: float

    def __post_init__(self) -> None:
        if not (0 <= self.read < inf and 0 <= self.written < inf):
            raise FineMotionError("a price must be a number from 0 up")

    def of(self, read: float, written: float) -> float:
        return (read * self.read + written * self.written) / 1e6


def most_read(prompt: Prompt, caption: str) -> int:
    """No token is shorter than a byte."""
    messages = prompt.messages(caption)
    return sum(len(each["content"].encode()) + _TOKENS_A_MESSAGE for each in messages)


def likely_tokens(prompt: Prompt, captions: Sequence[str]) -> tuple[int, int]:
    """Read and written in all, taking replies to be as long as the prompt's examples."""
    fixed = sum(
        len(each["content"]) / _CHARACTERS_A_TOKEN + _TOKENS_A_MESSAGE
        for each in prompt.messages("")
    )
    shown = [len(each["reply"]) / _CHARACTERS_A_TOKEN for each in prompt.examples] or [_USUAL_REPLY]
    read = fixed * len(captions) + sum(map(len, captions)) / _CHARACTERS_A_TOKEN
    return round(read), round(len(captions) * sum(shown) / len(shown))
