"""MotionDiffuse's denoiser (Zhang et al. 2022)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.humanml3d.features import WIDTH
from engine.model.layers import blocked, sinusoids, zeroed
from engine.paper.config import FRAMES, PaperConfig


class _Stylization(nn.Module):
    """The end of a branch: scale and shift by the condition. It starts out as zero."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.to_style = nn.LayerNorm(width), nn.Linear(4 * width, 2 * width)
        self.out = zeroed(nn.Linear(width, width))

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.to_style(condition)[:, None].chunk(2, dim=-1)
        return self.out(functional.silu(torch.addcmul(shift, self.norm(x), 1 + scale)))


class _LinearAttention(nn.Module):
    """Queries are softmaxed over channels and keys over positions."""

    def __init__(self, width: int, source_width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key, self.value = nn.Linear(source_width, width), nn.Linear(source_width, width)

    def _by_head(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def forward(self, x: Tensor, source: Tensor, given: Tensor) -> Tensor:
        keys = (self.key(source) + blocked(given)[..., None]).softmax(dim=1)
        summary = self._by_head(keys).mT @ self._by_head(self.value(source))
        return (self._by_head(self.query(x)).softmax(dim=-1) @ summary).transpose(1, 2).flatten(2)


class _Layer(nn.Module):
    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        width = config.width
        self.norms = nn.ModuleList(nn.LayerNorm(n) for n in (width, width, config.text_width))
        self.among_frames = _LinearAttention(width, width, config.heads)
        self.with_text = _LinearAttention(width, config.text_width, config.heads)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, config.hidden), nn.GELU(), nn.Linear(config.hidden, width)
        )
        self.styles = nn.ModuleList(_Stylization(width) for _ in range(3))

    def forward(
        self, x: Tensor, given: Tensor, text: Tensor, text_given: Tensor, condition: Tensor
    ) -> Tensor:
        h = self.norms[0](x)
        x = x + self.styles[0](self.among_frames(h, h, given), condition)
        read = self.with_text(self.norms[1](x), self.norms[2](text), text_given)
        x = x + self.styles[1](read, condition)
        return x + self.styles[2](self.feed_forward(x), condition)


class Denoiser(nn.Module):
    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.patch, width = config.patch, config.width
        self.from_motion = nn.Linear(self.patch * WIDTH, width)
        self.places = nn.Parameter(torch.randn(-(-FRAMES // self.patch), width))
        self.from_step = nn.Sequential(
            nn.Linear(width, 4 * width), nn.SiLU(), nn.Linear(4 * width, 4 * width)
        )
        self.from_summary = nn.Linear(config.text_width, 4 * width)
        self.layers = nn.ModuleList(_Layer(config) for _ in range(config.layers))
        self.to_motion = zeroed(nn.Linear(width, self.patch * WIDTH))

    def forward(
        self,
        motion: Tensor,  # [batch, frames, 263], in whole patches
        steps: Tensor,  # [batch], of the diffusion
        lengths: Tensor,  # [batch], in frames; nothing past them has any effect
        text: Tensor,  # [batch, entries, text width]
        text_given: Tensor,  # [batch, entries]
        summary: Tensor,  # [batch, text width]
    ) -> Tensor:
        given = torch.arange(motion.shape[1], device=motion.device) < lengths[:, None]
        x = self.from_motion((motion * given[..., None]).unflatten(1, (-1, self.patch)).flatten(2))
        x = x + self.places[: x.shape[1]]
        step = self.from_step(sinusoids(steps, x.shape[-1]))
        condition = functional.silu(step + self.from_summary(summary))
        for layer in self.layers:
            x = layer(x, given[:, :: self.patch], text, text_given, condition)
        return self.to_motion(x).reshape(motion.shape)
