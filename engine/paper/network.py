"""FineMotionDiffuse's text side, and the whole network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.humanml3d.features import WIDTH
from engine.model import text
from engine.model.layers import Layer, blocked, sinusoids
from engine.paper.config import PaperConfig
from engine.paper.denoiser import Denoiser
from engine.paper.prompts import Prompts

_TEXT_HEADS = 4


class _Block(nn.Module):
    """Transformer encoder layers."""

    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            Layer(config.text_width, _TEXT_HEADS, config.text_hidden)
            for _ in range(config.text_layers)
        )
        self.norm = nn.LayerNorm(config.text_width)

    def forward(self, x: Tensor, given: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x, blocked(given[:, None, None]))
        return self.norm(x)


class TextSide(nn.Module):
    """By `config.fusion`, the sequence that the denoiser attends to holds:

    - attention: the caption's tokens and then an entry a step, after a block over them all;
    - steps: only the steps' entries, whose mean stands in for the caption's end token;
    - caption: only the caption's tokens, as in MotionDiffuse;
    - sum: those, with the tokens of every step added place by place.
    """

    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.config, width = config, config.text_width
        self.clip = text.Tower(config.thawed) if config.thawed else None
        if config.fusion in ("attention", "steps"):
            self.from_step, self.among_steps = nn.Linear(text.WIDTH, width), _Block(config)
        if config.fusion != "steps":
            self.from_token, self.fuse = nn.Linear(text.WIDTH, width), _Block(config)
        if config.fusion == "attention":
            self.feed_forward = nn.Sequential(
                nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            )

    def _steps(self, tokens: Tensor, given: Prompts) -> Tensor:
        ends = given.lengths.cumsum(0)
        if self.config.step_feature == "end":
            each = tokens[ends - 1]
        else:
            every = torch.arange(len(tokens), device=tokens.device)
            each = functional.embedding_bag(every, tokens, ends - given.lengths, mode="mean")
        x = self.from_step(each)[given.steps]
        places = torch.arange(x.shape[1], device=x.device)
        return self.among_steps(x + sinusoids(places, x.shape[-1]), given.steps >= 0)

    def forward(self, given: Prompts) -> tuple[Tensor, Tensor, Tensor]:
        """The sequence [batch, entries, width], flags of its real entries, and its summary."""
        fusion, has_step = self.config.fusion, given.steps >= 0
        tokens = self.clip(given.states, given.lengths) if self.clip else given.states
        if fusion == "steps":
            x = self._steps(tokens, given)
            return x, has_step, (x * has_step[..., None]).sum(1) / has_step.sum(1, keepdim=True)

        chosen = given.captions[:, None]
        if fusion == "sum":
            chosen = torch.cat([chosen, given.steps], dim=1)
        rows, real = text.token_rows(given.lengths, chosen.clamp(min=0))
        real = real & (chosen >= 0)[..., None]
        bags, shares = (each.mT.flatten(0, 1) for each in (rows, real.to(tokens.dtype)))
        summed = functional.embedding_bag(bags, tokens, mode="sum", per_sample_weights=shares)
        x, real = self.from_token(summed.unflatten(0, (len(rows), -1))), real.any(dim=1)
        if fusion == "attention":
            x = torch.cat([x, self._steps(tokens, given)], dim=1)
            real = torch.cat([real, has_step], dim=1)
        x = self.fuse(x, real)
        if fusion == "attention":
            x = x + self.feed_forward(x)
        return x, real, x[torch.arange(len(x)), given.lengths[given.captions] - 1]


class PaperNetwork(nn.Module):
    """It works on HumanML3D's features, normalised by its own `mean` and `std`."""

    mean: Tensor
    std: Tensor

    def __init__(self, config: PaperConfig) -> None:
        super().__init__()
        self.config = config
        self.text, self.denoiser = TextSide(config), Denoiser(config)
        self.register_buffer("mean", torch.zeros(WIDTH))
        self.register_buffer("std", torch.ones(WIDTH))
