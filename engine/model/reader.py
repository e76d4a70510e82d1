"""The step reader: which actions, side and count a step's text speaks of.

Wording is learnt here, in seconds, from far more text than the denoiser has time to see. The
denoiser is given the reader's probabilities beside the step's CLIP feature.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from engine.model import text

SIDES = ("left", "right", "")
MOST_COUNT = 4
_BUCKETS = 16384


def terms(ids: Sequence[np.ndarray]) -> Tensor:
    """[texts, terms] hashed word pieces and pairs of them, padded with zeros."""
    hashed = [
        np.unique(np.r_[one, one[1:] * 7919 + one[:-1] * 104729] % (_BUCKETS - 1)) for one in ids
    ]
    rows = np.zeros((len(ids), max(1, *map(len, hashed))), dtype=np.int64)
    for row, one in zip(rows, hashed, strict=True):
        row[: len(one)] = one + 1
    return torch.from_numpy(rows)


class StepReader(nn.Module):
    """`body` and `arms` count the actions of each kind, with "none" as one of them."""

    def __init__(self, body: int, arms: int, hidden: int = 512, bag: int = 64) -> None:
        super().__init__()
        self.sizes = (body, arms, len(SIDES), MOST_COUNT)
        self.width = 3 * (body + arms) + MOST_COUNT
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

    def forward(self, means: Tensor, terms: Tensor) -> tuple[Tensor, ...]:
        """Logits of body action, arms action, side and count, from [texts, 512] CLIP features."""
        length = (terms > 0).sum(dim=1, keepdim=True).clamp(min=1)
        x = torch.cat([self.norm(means), self.words(terms) / length.sqrt()], dim=1)
        return tuple(self.judge(x).split(self.sizes, dim=1))

    @staticmethod
    def reading(logits: Sequence[Tensor], sharpness: float = 2.0) -> Tensor:
        """[texts, width]: each action's probability alone, on the left and on the right."""
        body, arms, side, count = ((sharpness * each).softmax(dim=1) for each in logits)
        side = torch.cat([side[:, :2], torch.ones_like(side[:, :1])], dim=1)
        # A side belongs to the arms if they act, so that walking does not veer with a left wave.
        body_side = torch.cat([side[:, :2] * arms[:, :1], side[:, 2:]], dim=1)
        sided = [(body[:, :, None] * body_side[:, None]), (arms[:, :, None] * side[:, None])]
        for each in sided:
            each[:, 0, :2] = 0
        return torch.cat([*(each.flatten(1) for each in sided), count], dim=1)
