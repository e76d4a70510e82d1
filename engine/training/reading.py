"""Teach the step reader a pack's wording."""

from collections.abc import Collection

import torch
from torch import Tensor
from torch.nn import functional

from engine.model import reader
from engine.model.network import Network
from engine.model.vocabulary import PHASES
from engine.training.pack import Pack

_BATCH = 256
_SMALL_STEP_WEIGHT = 2.5  # there are far fewer of them than users will meet
_NEW_SHARE = 0.35  # of the texts drawn, when actions are added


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


def _fit(
    network: Network, pack: Pack, odds: Tensor, optimiser: torch.optim.Optimizer, steps: int
) -> None:
    """`odds` [phrases] are for being drawn, which held-out wording never is."""
    model, rows, targets = network.reader, _of_split(pack, "train"), _targets(network, pack)
    means, terms = torch.from_numpy(pack.phrase_means), reader.terms([p.text for p in pack.phrases])
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    for _ in range(steps):
        batch = rows[torch.multinomial(odds[rows], _BATCH, replacement=True)]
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


def _set_centres(network: Network, pack: Pack, rows: list[int]) -> None:
    """Of the actions that the phrases at `rows` name."""
    model, actions = network.reader, _targets(network, pack)[rows, 4]
    means = model.norm(torch.from_numpy(pack.phrase_means[rows]))
    sums = torch.zeros_like(model.centres).index_add(0, actions, means)
    model.centres[actions.unique()] = functional.normalize(sums)[actions.unique()]


def fit_reader(network: Network, pack: Pack, steps: int) -> None:
    """Train `network.reader`, which must be on the CPU."""
    model = network.reader.train()
    odds = torch.tensor([1.0 if p.phase == "whole" else _SMALL_STEP_WEIGHT for p in pack.phrases])
    groups = [
        {"params": model.words.parameters(), "lr": 0.03, "weight_decay": 0.0},
        {"params": model.judge.parameters(), "lr": 0.003, "weight_decay": 0.2},
        {"params": model.phases.parameters(), "lr": 0.003, "weight_decay": 0.2},
        {"params": model.own_phases.parameters(), "lr": 0.001, "weight_decay": 1.0},
    ]
    _fit(network, pack, odds, torch.optim.AdamW(groups, fused=True), steps)
    # Short texts for one whole action say most plainly what it is.
    plain = [
        n
        for n, p in enumerate(pack.phrases)
        if p.phase == "whole" and not all(p.label[:2]) and len(p.text.split()) < 10
    ]
    _set_centres(network, pack, plain)


def extend_reader(network: Network, pack: Pack, names: Collection[str], steps: int) -> None:
    """Train only the reader's outputs for `names`, which are actions of the body.

    Every other logit stays as it was, so a text is read as before unless one of these takes it.
    The pack's other phrases show what they must not take.
    """
    model, vocabulary = network.reader.train().requires_grad_(False), network.config.vocabulary
    model.norm.eval()
    own = torch.tensor([name in names for name in vocabulary.actions])
    outputs = functional.pad(own, (0, sum(model.sizes) - len(own)))
    masks = {
        model.get_parameter("judge.4.weight"): outputs[:, None],
        model.get_parameter("judge.4.bias"): outputs,
        model.own_phases.weight: own.repeat_interleave(len(PHASES))[:, None],
    }
    hooks = [each.requires_grad_().register_hook(mask.mul) for each, mask in masks.items()]
    rows = [n for n, p in enumerate(pack.phrases) if p.label.body in names]
    # A text that has two labels is drawn as often with each, and so is read half as either.
    texts = {pack.phrases[row].text for row in rows}
    new = torch.tensor([p.text in texts for p in pack.phrases])
    odds = torch.where(new, _NEW_SHARE / new.sum(), (1 - _NEW_SHARE) / (~new).sum())
    _fit(network, pack, odds, torch.optim.Adam(list(masks), lr=0.02, fused=True), steps)
    for hook in hooks:
        hook.remove()
    _set_centres(network, pack, rows)


@torch.no_grad()
def held_out_accuracy(network: Network, pack: Pack) -> float:
    """The share of held-out phrases for whole actions whose actions and side are read right."""
    rows = _of_split(pack, "val")
    rows = rows[[pack.phrases[row].phase == "whole" for row in rows]]
    terms = reader.terms([pack.phrases[row].text for row in rows])
    logits = network.reader.eval()(torch.from_numpy(pack.phrase_means)[rows], terms)
    read = torch.stack([each.argmax(dim=1) for each in logits[:3]], dim=1)
    return float((read == _targets(network, pack)[rows, :3]).all(dim=1).float().mean())
