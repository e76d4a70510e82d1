"""The step reader: which actions and side a step's text speaks of.

Wording is learnt here, in seconds, from far more text than the denoiser has time to see. The
denoiser is given the reader's verdict beside the step's CLIP feature.
"""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from engine.model import text
from engine.model.layers import zeroed
from engine.model.vocabulary import PHASES, SIDES

_BUCKETS = 16384


def _terms(sentence: str) -> list[int]:
    words = re.findall(r"\w+", sentence.lower())
    stems = [word[:4] for word in words]
    found = [*words, *(f"#{stem}" for stem in stems), *map(" ".join, pairwise(stems))]
    found += [f"<{word}>"[at : at + 4] for word in words for at in range(len(word) - 1)]
    return sorted(
        {1 + zlib.crc32(term.encode(errors="replace")) % (_BUCKETS - 1) for term in found}
    )


def terms(texts: Sequence[str]) -> Tensor:
    """[texts, terms] hashed words, word pairs and runs of four letters, padded with zeros.

    CLIP knows synonyms, but its average blurs the one word that decides; these keep that word.
    """
    return pad_sequence([torch.tensor([0, *_terms(each)]) for each in texts], batch_first=True)


class StepReader(nn.Module):
    """`body` and `arms` count the actions of each kind, with "none" as one of them."""

    def __init__(self, body: int, arms: int, hidden: int = 512, bag: int = 64) -> None:
        super().__init__()
        self.sizes = (body, arms, len(SIDES))
        self.norm = nn.BatchNorm1d(text.WIDTH, affine=False)
        self.words = nn.EmbeddingBag(_BUCKETS, bag, mode="sum", padding_idx=0)
        nn.init.zeros_(self.words.weight)
        self.judge = nn.Sequential(
            nn.Dropout(0.25),
            nn.Linear(text.WIDTH + bag, hidden),
            nn.GELU(),
            nn.Dropout(0.3),
            nn.Linear(hidden, sum(self.sizes)),
        )
        self.centres: Tensor  # for each action, the direction of its wording in CLIP's space
        self.register_buffer("centres", torch.zeros(body + arms - 1, text.WIDTH))
        # A lifted knee is all of one action and the opening of another, so each action has its
        # own phases, on top of those that any action would have.
        self.phases = nn.Linear(hidden, len(PHASES))
        self.own_phases = zeroed(nn.Linear(hidden, (body + arms - 1) * len(PHASES), bias=False))

    def likeness(self, means: Tensor) -> Tensor:
        """[texts, actions] cosines. For a text that names no action, the logits are mere noise."""
        return functional.normalize(self.norm(means)) @ self.centres.T

    def forward(self, means: Tensor, terms: Tensor) -> tuple[Tensor, ...]:
        """Logits of body action, arms action, side, and [texts, actions, phases] phase."""
        length = (terms > 0).sum(dim=1, keepdim=True).clamp(min=1)
        means = self.norm(means)
        if self.training:
            means = means + 0.5 * torch.randn_like(means)
        x = self.judge[:-1](torch.cat([means, self.words(terms) / length.sqrt()], dim=1))
        phases = self.phases(x)[:, None] + self.own_phases(x).unflatten(1, (-1, len(PHASES)))
        return (*self.judge[-1](x).split(self.sizes, dim=1), phases)
