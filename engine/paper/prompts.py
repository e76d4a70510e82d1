"""Captions and steps as CLIP's states, in batches. What CLIP has worked out is remembered."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import chain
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

    def to(self, device: torch.device) -> Prompts:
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
        self._pooled: dict[tuple[str, str], Tensor] = {}

    def states(self, texts: Sequence[str], remember: bool = True) -> list[Tensor]:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        made = self.encoder().states(new, self._thawed) if new else []
        found = {text: states.half() for text, states in zip(new, made, strict=True)}
        if remember and len(self.known) < _MOST_REMEMBERED:
            self.known |= found
        return [found[text] if text in found else self.known[text] for text in texts]

    def _of_steps(self, texts: Sequence[str], config: PaperConfig) -> list[Tensor]:
        """Where the network would pool frozen tokens, that one row is all that need be kept."""
        if config.thawed or config.fusion == "sum":
            return self.states(texts)
        kind = config.step_feature
        new = [text for text in texts if (kind, text) not in self._pooled]
        for text, tokens in zip(new, self.states(new, remember=False), strict=True):
            used = tokens if kind == "mean" else tokens[-1:]
            self._pooled[kind, text] = used.float().mean(dim=0, keepdim=True)
        return [self._pooled[kind, text] for text in texts]

    def __call__(self, texts: Sequence[Text], config: PaperConfig) -> Prompts:
        captions = [_caption(text, config) for text in texts if config.fusion != "steps"]
        lists = [() if config.fusion == "caption" else text.steps for text in texts]
        shown = [[step.text for step in shown_steps(each, config.shown)] for each in lists]
        caption_at = {text: n for n, text in enumerate(dict.fromkeys(captions))}
        step_at = {t: n for n, t in enumerate(dict.fromkeys(chain(*shown)), len(caption_at))}
        states = self.states(list(caption_at)) + self._of_steps(list(step_at), config)
        steps = [torch.tensor([step_at[text] for text in each]).long() for each in shown]
        return Prompts(
            torch.cat(states).float(),
            torch.tensor([len(each) for each in states]),
            torch.tensor([caption_at[text] for text in captions]).long(),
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
