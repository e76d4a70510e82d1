"""Teach the step reader a pack's wording."""

import torch
from torch import Tensor
from torch.nn import functional

from engine.model import reader
from engine.model.network import Network
from engine.model.vocabulary import PHASES
from engine.training.pack import Pack

_BATCH = 256
_SMALL_STEP_WEIGHT = 2.5  # there are far fewer of them than users will meet


def _targets(network: Network, pack: Pack) -> Tensor:
    """[phrases, 5]: body, arms, side, phase, and the action whose phase that is."""
    vocabulary = network.config.vocabulary
    actions = {name: number for number, name in enumerate(vocabulary.actions)}
    return torch.tensor(
        [
            (*vocabulary.numbers(p.label)[:3], PHASES.index(p.phase), actions[p.label.action])
            for p in pack.phrases
        ]
    )


def _of_split(pack: Pack, split: str) -> Tensor:
    return torch.tensor(
        [n for n, p in enumerate(pack.phrases) if p.split == split], dtype=torch.long
    )


def fit_reader(network: Network, pack: Pack, steps: int) -> None:
    """Train `network.reader`, which must be on the CPU."""
    model, rows, targets = network.reader.train(), _of_split(pack, "train"), _targets(network, pack)
    means, terms = torch.from_numpy(pack.phrase_means), reader.terms([p.text for p in pack.phrases])
    odds = torch.where(targets[rows, 3] == PHASES.index("whole"), 1.0, _SMALL_STEP_WEIGHT)
    groups = [
        {"params": model.words.parameters(), "lr": 0.03, "weight_decay": 0.0},
        {"params": model.judge.parameters(), "lr": 0.003, "weight_decay": 0.2},
        {"params": model.phases.parameters(), "lr": 0.003, "weight_decay": 0.2},
        {"params": model.own_phases.parameters(), "lr": 0.001, "weight_decay": 1.0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    for _ in range(steps):
        batch = rows[torch.multinomial(odds, _BATCH, replacement=True)]
        # Dropping words makes each of them count, and leaves CLIP to cope with unseen ones.
        kept = torch.rand(terms[batch].shape) < torch.rand(_BATCH, 1) + 0.1
        *logits, phases = model(means[batch], terms[batch] * kept)
        *wanted, actions = targets[batch].T
        logits.append(phases[torch.arange(_BATCH), actions])
        losses = [
            functional.cross_entropy(each, target, label_smoothing=0.03)
            for each, target in zip(logits, wanted, strict=True)
        ]
        optimiser.zero_grad()
        torch.stack(losses).sum().backward()
        optimiser.step()
        schedule.step()
    model.eval()
    # Short texts for one whole action say most plainly what it is.
    plain = [
        n
        for n, p in enumerate(pack.phrases)
        if p.phase == "whole" and not all(p.label[:2]) and len(p.text.split()) < 10
    ]
    actions = targets[plain, 4]
    sums = torch.zeros_like(model.centres).index_add(0, actions, model.norm(means[plain]))
    model.centres[actions.unique()] = functional.normalize(sums)[actions.unique()]


@torch.no_grad()
def held_out_accuracy(network: Network, pack: Pack) -> float:
    """The share of held-out phrases for whole actions whose actions and side are read right."""
    rows = _of_split(pack, "val")
    rows = rows[[pack.phrases[row].phase == "whole" for row in rows]]
    terms = reader.terms([pack.phrases[row].text for row in rows])
    logits = network.reader.eval()(torch.from_numpy(pack.phrase_means)[rows], terms)
    read = torch.stack([each.argmax(dim=1) for each in logits[:3]], dim=1)
    return float((read == _targets(network, pack)[rows, :3]).all(dim=1).float().mean())
