"""Captions and steps as CLIP's states, in batches. What CLIP has worked out is remembered."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from engine.files import write_bytes
from engine.humanml3d.dataset import Text
from engine.model.text import TextEncoder
from engine.paper.config import PaperConfig, shown_steps

_MOST_REMEMBERED = 100_000  # texts


@dataclass(frozen=True)
class Prompts:
    """Each distinct text of a batch stands once."""

    states: Tensor  # [tokens, 512], the texts end to end
    lengths: Tensor  # [texts]
    captions: Tensor  # [batch], places in `lengths`
    steps: Tensor  # [batch, steps], likewise; -1 is padding

    def to(self, device: torch.device) -> "Prompts":
        return Prompts(*(getattr(self, each.name).to(device) for each in fields(self)))


def _caption(text: Text, config: PaperConfig) -> str:
    """With no caption, MotionDiffuse reads the steps run together: MotionDiffuse_detailed."""
    if text.caption or config.fusion != "caption":
        return text.caption
    return " ".join(step.text for step in text.steps)


class Prompter:
    """States stop `thawed` layers short of CLIP's end, and are kept in half precision."""

    def __init__(self, encoder: Callable[[], TextEncoder], thawed: int) -> None:
        self.encoder, self._thawed = cache(encoder), thawed
        self.known: dict[str, Tensor] = {}

    def states(self, texts: Sequence[str]) -> list[Tensor]:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        made = self.encoder().states(new, self._thawed) if new else []
        found = {text: states.half() for text, states in zip(new, made, strict=True)}
        if len(self.known) < _MOST_REMEMBERED:
            self.known |= found
        return [found[text] if text in found else self.known[text] for text in texts]

    def __call__(self, texts: Sequence[Text], config: PaperConfig) -> Prompts:
        places: dict[str, int] = {}

        def placed(some: Sequence[str]) -> Tensor:
            return torch.tensor([places.setdefault(text, len(places)) for text in some]).long()

        captions = placed([_caption(text, config) for text in texts if config.fusion != "steps"])
        lists = [() if config.fusion == "caption" else text.steps for text in texts]
        steps = [placed([step.text for step in shown_steps(each, config.shown)]) for each in lists]
        states = self.states(list(places))
        return Prompts(
            torch.cat(states).float(),
            torch.tensor([len(each) for each in states]),
            captions,
            pad_sequence(steps, batch_first=True, padding_value=-1),
        )

    def save(self, path: Path) -> None:
        states = list(self.known.values())
        tensors = {"states": torch.cat(states), "lengths": torch.tensor(list(map(len, states)))}
        write_bytes(path, save(tensors, {"texts": json.dumps(list(self.known))}))

    def load(self, path: Path) -> None:
        with safe_open(path, "pt") as file:
            states = file.get_tensor("states").split(file.get_tensor("lengths").tolist())
            self.known |= dict(zip(json.loads(file.metadata()["texts"]), states, strict=True))
