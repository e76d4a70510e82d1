"""What the model makes of texts. Recent ones are remembered, so an edit encodes only its step."""

from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from engine.model import reader, text
from engine.model.network import Network
from engine.model.text import TextEncoder
from engine.model.vocabulary import Habit, Label
from engine.planning.amounts import take_seconds, take_times
from engine.planning.measures import degrees_in, metres_in
from engine.script import LONGEST_STEP_S, SHORTEST_STEP_S

_REMEMBERED = 4096
_MOST_TIMES = 200
_NEAREST = 3
_SURE = 0.45


@dataclass(frozen=True, eq=False)
class Meaning:
    mean: Tensor  # [512], CLIP's tokens averaged
    label: Label
    habit: Habit  # of the body's action, or of the arms' if they act alone
    needs_side: bool  # the action has sides, and the text names neither
    posed: bool  # it ends in a pose that can be held
    times: int  # that a one-off action is done
    stated_s: float | None  # the length that the text gives
    seconds: float  # the length that suits it
    degrees: float | None  # how far it must turn toward its side
    metres: float | None  # how far it must go
    known: bool  # whether it surely names something that the model has learnt
    nearest: tuple[str, ...]  # the likeliest actions


def _within_limits(seconds: float) -> float:
    return min(max(seconds, SHORTEST_STEP_S), LONGEST_STEP_S)


def _amounts(words: str, habit: Habit) -> tuple[float, float | None, float | None]:
    """Seconds, degrees and metres: as the text has them, or as is usual for the action."""
    seconds = habit.seconds
    degrees = degrees_in(words) if habit.degrees else None
    if degrees:
        seconds *= max(0.8, (degrees / habit.degrees) ** 0.7)
    elif habit.degrees and not habit.ongoing:
        degrees = habit.degrees
    metres = metres_in(words) if habit.speed else None
    if metres:
        seconds = max(1.2, 0.4 + metres / habit.speed)
    return seconds, degrees, metres


class Language:
    def __init__(self, network: Network, encoder: TextEncoder) -> None:
        self._reader = deepcopy(network.reader).cpu().eval()
        self._encoder, self._vocabulary = encoder, network.config.vocabulary
        self.read = lru_cache(_REMEMBERED)(self._read)
        self.description = lru_cache(16)(self._description)

    @torch.inference_mode()
    def _read(self, whole: str) -> Meaning:
        stated_s, untimed = take_seconds(whole)
        times, once = take_times(untimed)
        words = once if once.strip(" .") else whole
        mean = torch.from_numpy(self._encoder.encode_all([words])[0].mean)
        odds = [each[0].softmax(dim=0) for each in self._reader(mean[None], reader.terms([words]))]
        label = self._vocabulary.label(*(int(each.argmax()) for each in odds))
        habit, acting = map(self._vocabulary.habit, (label.action, label.arms or label.body))
        times = 1 if habit.ongoing or acting.ongoing else min(times or 1, _MOST_TIMES)
        seconds, degrees, metres = _amounts(words, habit)
        actions = self._vocabulary.body[1:] + self._vocabulary.arms[1:]
        likeliest = torch.cat([odds[0][1:], odds[1][1:]]).topk(min(_NEAREST, len(actions)))
        return Meaning(
            mean=mean,
            label=label._replace(side=label.side * acting.sided),
            habit=habit,
            needs_side=acting.sided and not label.side,
            posed=habit.stays or acting.stays,
            times=times,
            stated_s=stated_s and _within_limits(stated_s),
            seconds=round(_within_limits(seconds * times), 1),
            degrees=degrees,
            metres=metres,
            # Two near twins, such as "walk" and "walk_fast", may share the vote between them.
            known=bool(label.action) and float(likeliest.values[:2].sum()) > _SURE,
            nearest=tuple(actions[index] for index in likeliest.indices),
        )

    def _description(self, words: str) -> Tensor:
        """[tokens, 512] with the end token first; no tokens if there are no words."""
        if not words.strip():
            return torch.zeros(0, text.WIDTH)
        return torch.from_numpy(self._encoder.encode_all([words])[0].tokens).roll(1, dims=0)
