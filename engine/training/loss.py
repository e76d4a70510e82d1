"""The flow-matching loss on a batch."""

from collections.abc import Callable

import torch
from torch import Tensor

from engine.model import features, flow
from engine.model.network import Conditions, Network
from engine.training.samples import Batch

_CHANGE_WEIGHT = 2.0
# The head is so small a part of the features that it would otherwise be the last thing learnt.
_HEAD, _HEAD_GAIN = features.columns_of("Neck", "Head"), 5.0

Estimate = Callable[[Tensor, Tensor, Conditions], Tensor]  # clean motion, from noisy at a level


def unguided(
    network: Network, found: Tensor, noisy: Tensor, t: Tensor, given: Conditions
) -> Tensor:
    """The estimate that the network's guidance would turn into what it `found`.

    Training this one to be right teaches the network to guide itself (Tang et al. 2025).
    """
    if network.config.guidance == 1:
        return found
    with torch.no_grad():
        without_text = network(noisy, t, network.without_text(given), given.known)
        share = (1 - 1 / network.config.guidance) * (t > flow.GUIDED_ABOVE)
        added = share[:, None, None] * (found - without_text)
    return found - added


def flow_loss(estimate: Estimate, batch: Batch, generator: torch.Generator) -> Tensor:
    """Error in the clean motion and in its change from frame to frame, where it is not known."""
    clean, size, device = batch.motion, len(batch.motion), batch.motion.device
    chance = torch.rand(size, generator=generator, device=device)
    t = flow.noise_level(0.04 + (torch.arange(size, device=device) + chance) / size).clamp(max=1)
    epsilon = torch.randn(clean.shape, generator=generator, device=device)
    known = batch.given.known_columns()
    noisy = torch.where(known, clean, flow.add_noise(clean, epsilon, t))

    head = torch.as_tensor(_HEAD, device=device) & batch.by_head[..., None]
    error = (estimate(noisy, t, batch.given) - clean) * ~known * torch.where(head, _HEAD_GAIN, 1.0)
    weights = batch.weights / t.clamp(min=0.4)[:, None] ** 2
    change = error.diff(dim=1).square().mean(dim=2) * torch.minimum(weights[:, 1:], weights[:, :-1])
    return (error.square().mean(dim=2) * weights).mean() + _CHANGE_WEIGHT * change.mean()
