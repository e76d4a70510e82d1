"""Training the evaluator."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from engine.errors import FineMotionError
from engine.evaluation.config import EvaluatorConfig
from engine.evaluation.evaluator import STRIDE, Evaluator, wording
from engine.humanml3d.dataset import Sample, Statistics

MARGIN = 10.0
_MOST_CROP = 2 * STRIDE  # frames off each end


def contrastive_loss(motions: Tensor, texts: Tensor) -> Tensor:
    """Pairs are pulled together, and every other pairing of the batch is pushed out to `MARGIN`."""
    squared = (motions[:, None] - texts).square().sum(dim=-1)
    others = ~torch.eye(len(motions), dtype=torch.bool, device=motions.device)
    short = (MARGIN - (squared[others] + 1e-9).sqrt()).clamp(min=0)
    return squared.diagonal().mean() + short.square().mean()


def train_evaluator(
    samples: Sequence[Sample], statistics: Statistics, config: EvaluatorConfig, device: torch.device
) -> Evaluator:
    """It reads step lists if the samples have them, and otherwise captions."""
    if len(samples) < 2:
        raise FineMotionError("an evaluator needs at least two motions to train on")
    texts = [text for sample in samples for text in sample.texts]
    reads_steps = all(text.steps for text in texts)
    counts = Counter(word for text in texts for word in wording(text, reads_steps))
    vocabulary = sorted(word for word, count in counts.items() if count > 2)

    rng = np.random.default_rng(config.seed)
    torch.manual_seed(config.seed)
    evaluator = Evaluator(config.width, vocabulary, reads_steps, statistics).to(device)
    optimizer = torch.optim.AdamW(evaluator.parameters(), config.lr, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 30, 1, 2 * (1 - step / config.steps))
    )
    for _ in trange(config.steps, desc="Evaluator", unit="step", disable=None):
        chosen = rng.choice(len(samples), min(config.batch, len(samples)), replace=False)
        batch = [samples[n] for n in chosen.tolist()]
        motions = [
            each.features[rng.integers(_MOST_CROP) : len(each.features) - rng.integers(_MOST_CROP)]
            for each in batch
        ]
        said = [each.texts[rng.integers(len(each.texts))] for each in batch]
        loss = contrastive_loss(evaluator.encode_motions(motions), evaluator.encode_texts(said))
        if not loss.isfinite():
            raise FineMotionError("the evaluator's training diverged; lower --lr")
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(evaluator.parameters(), 0.5)
        optimizer.step()
        schedule.step()
    return evaluator.eval()
