"""What the model makes of texts. Recent ones are remembered, so an edit encodes only its step."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from engine.model import reader, text
from engine.model.network import Network
from engine.model.text import TextEncoder

_REMEMBERED = 4096


@dataclass(frozen=True, eq=False)
class Meaning:
    mean: Tensor  # [512]
    reading: Tensor  # [reader width]
    seconds: float  # how long such a step usually lasts
    action: str  # the likeliest, such as "kick" or "walk + wave"
    confidence: float  # the probability of that


class Language:
    def __init__(self, network: Network, encoder: TextEncoder) -> None:
        self._reader = deepcopy(network.reader).cpu().eval()
        self._seconds = network.typical_seconds.cpu().split(self._reader.sizes[:2])
        self._encoder, self._config = encoder, network.config
        self._meaning = lru_cache(_REMEMBERED)(self._meaning_of)
        self.description = lru_cache(16)(self._description)

    @torch.inference_mode()
    def _meaning_of(self, words: str) -> Meaning:
        (encoded,) = self._encoder.encode_all([words])
        mean = torch.from_numpy(encoded.mean)
        logits = self._reader(mean[None], reader.terms([words]))
        body, arms, _, count = (int(each.argmax()) for each in logits)
        seconds = float(max(self._seconds[0][body], self._seconds[1][arms]))
        names = self._config.body_actions[body], self._config.arm_actions[arms]
        return Meaning(
            mean=mean,
            reading=self._reader.reading(logits)[0],
            seconds=round(seconds * (1 + 0.8 * count), 1),
            action=" + ".join(filter(None, names)),
            confidence=float(logits[0].softmax(dim=1).max() * logits[1].softmax(dim=1).max()),
        )

    def _description(self, words: str) -> Tensor:
        """[tokens, 512] with the end token first; no tokens if there are no words."""
        if not words.strip():
            return torch.zeros(0, text.WIDTH)
        return torch.from_numpy(self._encoder.encode_all([words])[0].tokens).roll(1, dims=0)

    def read(self, texts: Sequence[str]) -> list[Meaning]:
        return [self._meaning(words) for words in texts]

    def typical_seconds(self, words: str) -> float:
        return self._meaning(words).seconds
