"""Transformer parts that the text side and the denoiser share."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """[..., width] sines and cosines of `positions` [...]."""
    rates = torch.logspace(0, -3, width // 2, device=positions.device)
    angles = positions[..., None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def blocked(allowed: Tensor) -> Tensor:
    """A bias that keeps attention to what is `allowed`."""
    return torch.where(allowed, 0.0, -1e4)


def zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer


class Layer(nn.Module):
    """Attention and then a feed-forward block. It starts out as the identity."""

    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width, bias=False)
        self.key_value = nn.Linear(width, 2 * width, bias=False)
        self.mix = zeroed(nn.Linear(width, width, bias=False))
        self.expand = nn.Linear(width, hidden)
        self.contract = zeroed(nn.Linear(hidden, width, bias=False))

    def forward(
        self,
        x: Tensor,  # [batch, tokens, width]
        bias: Tensor,  # broadcasts to [batch, heads, tokens, keys]
        context: Tensor | None = None,  # [batch, keys, width]; by default x attends to itself
        style: tuple[Tensor, Tensor] | None = None,  # gain and shift, shaped like x
    ) -> Tensor:
        def normed(y: Tensor) -> Tensor:
            y = functional.layer_norm(y, y.shape[-1:])
            return y if style is None else torch.addcmul(style[1], y, style[0])

        def by_head(y: Tensor) -> Tensor:
            return y.unflatten(-1, (self.heads, -1)).transpose(1, 2)

        h = normed(x)
        query = by_head(self.query(h))
        key, value = map(by_head, self.key_value(h if context is None else context).chunk(2, -1))
        weights = (query @ key.transpose(2, 3) * query.shape[-1] ** -0.5 + bias).softmax(dim=-1)
        x = x + self.mix((weights @ value).transpose(1, 2).flatten(2))
        return x + self.contract(functional.relu(self.expand(normed(x))))
