"""The flow-matching loss on a batch."""

import torch
from torch import Tensor

from engine.model import features, flow
from engine.model.network import Network
from engine.training.samples import Batch

_CHANGE_WEIGHT = 2.0
# The head is so small a part of the features that it would otherwise be the last thing learnt.
_HEAD, _HEAD_GAIN = features.columns_of("Neck", "Head"), 5.0


def flow_loss(network: Network, batch: Batch, generator: torch.Generator) -> Tensor:
    """Error in the clean motion and in its change from frame to frame, where it is not known."""
    clean, size = batch.motion, len(batch.motion)
    spread = (torch.arange(size) + torch.rand(size, generator=generator)) / size
    t = flow.noise_level(0.04 + spread).clamp(max=1).to(clean.device)
    epsilon = torch.randn(clean.shape, generator=generator).to(clean.device)
    known = batch.given.known_columns()
    noisy = torch.where(known, clean, flow.add_noise(clean, epsilon, t))
    estimate = network(noisy, t, network.condition(batch.given), batch.given.known)

    head = torch.as_tensor(_HEAD, device=clean.device) & batch.by_head[..., None]
    error = (estimate.float() - clean) * ~known * torch.where(head, _HEAD_GAIN, 1.0)
    weights = batch.weights / t.clamp(min=0.4)[:, None] ** 2
    change = error.diff(dim=1).square().mean(dim=2) * torch.minimum(weights[:, 1:], weights[:, :-1])
    return (error.square().mean(dim=2) * weights).mean() + _CHANGE_WEIGHT * change.mean()
