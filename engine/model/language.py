"""What the model makes of texts. Recent ones are remembered, so an edit encodes only its step."""

from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from engine.model import reader, text
from engine.model.network import Network
from engine.model.text import TextEncoder
from engine.model.vocabulary import Label
from engine.planning.amounts import take_times
from engine.planning.measures import degrees_in, metres_in
from engine.script import LONGEST_STEP_S

_REMEMBERED = 4096
_MOST_TIMES = 200
_NEAREST = 3
_SURE = 0.45


@dataclass(frozen=True, eq=False)
class Meaning:
    mean: Tensor  # [512], CLIP's tokens averaged
    label: Label
    needs_side: bool  # the action has sides, and the text names neither
    times: int  # that a one-off action is done
    seconds: float  # for all of them
    degrees: float | None  # how far it must turn toward its side
    metres: float | None  # how far it must go
    known: bool  # whether it surely names something that the model has learnt
    nearest: tuple[str, ...]  # the likeliest actions


class Language:
    def __init__(self, network: Network, encoder: TextEncoder) -> None:
        self._reader = deepcopy(network.reader).cpu().eval()
        self._encoder, self._vocabulary = encoder, network.config.vocabulary
        self.read = lru_cache(_REMEMBERED)(self._read)
        self.description = lru_cache(16)(self._description)

    def _amounts(
        self, words: str, label: Label, times: int
    ) -> tuple[int, float, float | None, float | None]:
        """Times, seconds, degrees and metres: as the text has them, or as is usual."""
        body, arms = map(self._vocabulary.habit, label[:2])
        seconds = max(body.seconds, arms.seconds)
        degrees = degrees_in(words) if body.degrees else None
        if degrees:
            seconds *= max(0.8, (degrees / body.degrees) ** 0.7)
        elif body.degrees and not body.ongoing:
            degrees = body.degrees
        metres = metres_in(words) if body.speed else None
        if metres:
            seconds = max(1.2, 0.6 + metres / body.speed)
        if body.ongoing or arms.ongoing:
            times = 1
        return times, round(min(seconds * (0.2 + 0.8 * times), LONGEST_STEP_S), 1), degrees, metres

    @torch.inference_mode()
    def _read(self, words: str) -> Meaning:
        times, once = take_times(words)
        words = once if times and once.strip() else words
        mean = torch.from_numpy(self._encoder.encode_all([words])[0].mean)
        odds = [each[0].softmax(dim=0) for each in self._reader(mean[None], reader.terms([words]))]
        label = self._vocabulary.label(*(int(each.argmax()) for each in odds))
        sided = self._vocabulary.habit(label.arms or label.body).sided
        label = label._replace(side=label.side * sided)
        actions = self._vocabulary.body[1:] + self._vocabulary.arms[1:]
        likeliest = torch.cat([odds[0][1:], odds[1][1:]]).topk(min(_NEAREST, len(actions)))
        return Meaning(
            mean,
            label,
            sided and not label.side,
            *self._amounts(words, label, min(times or 1, _MOST_TIMES)),
            # Two near twins, such as "walk" and "walk_fast", may share the vote between them.
            known=bool(label.action) and float(likeliest.values[:2].sum()) > _SURE,
            nearest=tuple(actions[index] for index in likeliest.indices),
        )

    def _description(self, words: str) -> Tensor:
        """[tokens, 512] with the end token first; no tokens if there are no words."""
        if not words.strip():
            return torch.zeros(0, text.WIDTH)
        return torch.from_numpy(self._encoder.encode_all([words])[0].tokens).roll(1, dims=0)
