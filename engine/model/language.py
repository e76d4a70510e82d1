"""What the reader makes of one text. Recent ones are remembered, so an edit reads only its step."""

from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from engine.model import reader, text
from engine.model.network import Network
from engine.model.text import TextEncoder
from engine.planning.amounts import take_seconds, take_times

_REMEMBERED = 4096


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


class Language:
    def __init__(self, network: Network, encoder: TextEncoder) -> None:
        self.vocabulary = network.config.vocabulary
        self._reader, self._encoder = deepcopy(network.reader).cpu().eval(), encoder
        self.read = lru_cache(_REMEMBERED)(self._read)
        self.description = lru_cache(16)(self._description)

    @torch.inference_mode()
    def _read(self, whole: str) -> Reading:
        stated_s, untimed = take_seconds(whole)
        times, once = take_times(untimed)
        words = once if once.strip(" .") else whole
        mean = torch.from_numpy(self._encoder.encode_all([words])[0].mean)
        logits = self._reader(mean[None], reader.terms([words]))
        body, arms, sides, phases = (each[0].softmax(dim=-1).numpy() for each in logits)
        actions = np.r_[body[0] * arms[0], body[1:], body[0] * arms[1:]]
        likeness = self._reader.likeness(mean[None])[0].numpy()
        return Reading(words, mean, actions, phases, arms, sides, likeness, times, stated_s)

    def _description(self, words: str) -> Tensor:
        """[tokens, 512] with the end token first; no tokens if there are no words."""
        if not words.strip():
            return torch.zeros(0, text.WIDTH)
        return torch.from_numpy(self._encoder.encode_all([words])[0].tokens).roll(1, dims=0)
