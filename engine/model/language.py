"""What the reader makes of one text. Recent ones are remembered, so an edit reads only its step."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from threading import RLock
from typing import Any

import numpy as np
import torch
from torch import Tensor

from engine.model import reader, text
from engine.model.network import Network
from engine.model.text import TextEncoder
from engine.planning.amounts import take_seconds, take_times

_REMEMBERED, _DESCRIPTIONS = 4096, 128


@dataclass(frozen=True, eq=False)
class Reading:
    """A text taken by itself. Odds are shares of one."""

    words: str  # without its time and count
    mean: Tensor  # [512], CLIP's tokens averaged
    actions: np.ndarray  # odds of each of `Vocabulary.actions` being the main one
    phases: np.ndarray  # [actions, phases], for each action the odds of being that part of it
    arms: np.ndarray  # odds of each of `Vocabulary.arms`, main or not
    sides: np.ndarray
    likeness: np.ndarray  # of its wording to that of each action
    times: int | None
    stated_s: float | None


def _words_of(whole: str) -> tuple[str, int | None, float | None]:
    stated_s, untimed = take_seconds(whole)
    times, once = take_times(untimed)
    return once if once.strip(" .") else whole, times, stated_s


class Language:
    """Threads may share it."""

    def __init__(self, network: Network, encoder: TextEncoder) -> None:
        self.vocabulary = network.config.vocabulary
        self._reader, self._encoder = deepcopy(network.reader).cpu().eval(), encoder
        self._readings: dict[str, Reading] = {}
        self._descriptions: dict[str, Tensor] = {}
        self._lock = RLock()

    @torch.inference_mode()
    def _readings_of(self, texts: list[str], means: Tensor) -> Iterator[Reading]:
        parts = [_words_of(whole) for whole in texts]
        logits = self._reader(means, reader.terms([words for words, *_ in parts]))
        odds = [each.softmax(dim=-1).numpy() for each in logits]
        rows = zip(parts, means, self._reader.likeness(means).numpy(), *odds, strict=True)
        for (words, times, stated_s), mean, likeness, body, arms, sides, phases in rows:
            actions = np.r_[body[0] * arms[0], body[1:], body[0] * arms[1:]]
            yield Reading(words, mean, actions, phases, arms, sides, likeness, times, stated_s)

    def read_ahead(self, texts: Iterable[str], descriptions: Iterable[str] = ()) -> None:
        """Those that are new, in one pass: CLIP takes little longer over ten than over one."""
        with self._lock:
            new = _missing(self._readings, texts, _REMEMBERED)
            told = _missing(self._descriptions, descriptions, _DESCRIPTIONS)
            encoded = self._encoder.encode_all([_words_of(whole)[0] for whole in new] + told)
            for words, each in zip(told, encoded[len(new) :], strict=True):
                self._descriptions[words] = torch.from_numpy(each.tokens).roll(1, dims=0)
            if new:
                means = torch.from_numpy(np.stack([each.mean for each in encoded[: len(new)]]))
                self._readings |= dict(zip(new, self._readings_of(new, means), strict=True))

    def read(self, whole: str) -> Reading:
        with self._lock:
            if whole not in self._readings:
                self.read_ahead([whole])
            return self._readings[whole]

    def description(self, words: str) -> Tensor:
        """[tokens, 512] with the end token first; no tokens if there are no words."""
        if not words.strip():
            return torch.zeros(0, text.WIDTH)
        with self._lock:
            self.read_ahead((), [words])
            return self._descriptions[words]


def _missing(known: dict[str, Any], wanted: Iterable[str], most: int) -> list[str]:
    """Also makes room for them, by forgetting the oldest of what is not wanted."""
    asked = dict.fromkeys(wanted)
    new = [each for each in asked if each not in known]
    if (excess := len(known) + len(new) - most) > 0:
        for old in list(islice((each for each in known if each not in asked), excess)):
            del known[old]
    return new
