"""The `studio` network: the paper's text side, and a denoiser whose steps are tied to time."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.model import features, text
from engine.model.layers import Layer, blocked, sinusoids, zeroed
from engine.model.reader import StepReader
from engine.model.vocabulary import SIDES, Habit, Vocabulary

_PHASES = 8


@dataclass(frozen=True)
class NetworkConfig:
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    width: int = 256
    layers: int = 6
    heads: int = 4
    hidden: int = 640
    text_layers: int = 4  # in each of the self-attention and cross-attention blocks
    patch: int = 3  # frames a token
    reach: int = 15  # tokens that attention sees either way
    guidance: float = 1.0  # that it has learnt to add by itself, which saves a pass without text

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> NetworkConfig:
        """The inverse of `as_dict`."""
        body, arms, habits = (stored["vocabulary"][key] for key in ("body", "arms", "habits"))
        habits = {name: Habit(**habit) for name, habit in habits.items()}
        return replace(cls(**stored), vocabulary=Vocabulary(tuple(body), tuple(arms), habits))

    def as_dict(self) -> dict[str, Any]:
        """In plain types only."""
        stored = asdict(self)
        stored["vocabulary"]["habits"] = {n: h._asdict() for n, h in self.vocabulary.habits.items()}
        return stored


@dataclass(frozen=True)
class Conditions:
    """All that the network is told, for a batch of windows."""

    step_means: Tensor  # [batch, steps, 512], CLIP's tokens averaged
    step_labels: Tensor  # [batch, steps, 4], as `Vocabulary.numbers` gives them
    step_times: Tensor  # [batch, steps, 2], first frame and the one past the last; may overhang
    step_given: Tensor  # [batch, steps], False for padding and for steps without text
    description: Tensor  # [batch, tokens, 512], end token first
    description_given: Tensor  # [batch, tokens]
    source_fps: Tensor  # [batch, frames], how finely the motion was captured
    known: Tensor  # [batch, frames, parts], where the input is clean motion to be kept

    def tensors(self) -> list[Tensor]:
        return [getattr(self, each.name) for each in fields(self)]

    def to(self, device: torch.device) -> Conditions:
        return Conditions(*(each.to(device) for each in self.tensors()))

    def known_columns(self) -> Tensor:
        """[batch, frames, feature width]"""
        return self.known[..., torch.as_tensor(features.PART_OF_COLUMN, device=self.known.device)]


class TextSide(nn.Module):
    """Steps attend to each other and then to the description's tokens."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, count = config.width, config.text_layers
        self.from_mean = zeroed(nn.Linear(text.WIDTH, width, bias=False))
        # A row for each action on each side and in general.
        self._first_arms_row = len(SIDES) * len(config.vocabulary.body)
        rows = self._first_arms_row + len(SIDES) * len(config.vocabulary.arms)
        self.meanings = nn.Parameter(0.5 * torch.randn(rows, width))
        self.from_tokens = nn.Linear(text.WIDTH, width)
        self.from_end = zeroed(nn.Linear(width, width, bias=False))
        self.among_steps = nn.ModuleList(Layer(width, config.heads, width) for _ in range(count))
        self.with_description = nn.ModuleList(
            Layer(width, config.heads, width) for _ in range(count)
        )

    def _meaning(self, labels: Tensor) -> Tensor:
        body, arms, side, body_side = labels.unbind(dim=-1)
        general = SIDES.index("")
        rows = torch.stack([len(SIDES) * body, self._first_arms_row + len(SIDES) * arms])
        sides = torch.stack([body_side.where(arms > 0, side), side.where(arms > 0, general)])
        plain, sided = (functional.embedding(rows + n, self.meanings) for n in (general, sides))
        return (plain + sided * (sides != general)[..., None]).sum(dim=0)

    def forward(self, given: Conditions) -> tuple[Tensor, Tensor]:
        """A feature for each step [batch, steps, width], and the end token's [batch, width]."""
        means = functional.dropout(given.step_means, 0.3, self.training)
        x = 0.2 * self.from_mean(means) + self._meaning(given.step_labels)
        places = torch.arange(x.shape[1], device=x.device)
        # Windows start anywhere in a script, so only the order of the places can mean anything.
        first = torch.randint(16, (len(x), 1), device=x.device) if self.training else 0
        x = x + 0.2 * sinusoids(places + first, x.shape[-1])
        near = (places[:, None] - places).abs() <= 2
        bias = blocked(near & given.step_given[:, None, None])
        for layer in self.among_steps:
            x = layer(x, bias)

        tokens = self.from_tokens(given.description) * given.description_given[..., None]
        bias = blocked(given.description_given[:, None, None])
        for layer in self.with_description:
            x = layer(x, bias, context=tokens)
        return x * given.step_given[..., None], self.from_end(tokens[:, 0])


class Network(nn.Module):
    """Predicts clean motion features from noisy ones."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.reader = StepReader(len(config.vocabulary.body), len(config.vocabulary.arms))
        self.text = TextSide(config)
        self.from_timing = nn.Linear(_PHASES + 5, width, bias=False)
        self.from_rate = nn.Linear(1, width)
        self.from_noise = nn.Linear(32, width)
        self.fuse = nn.Sequential(nn.Linear(width, 2 * width), nn.SiLU())
        self.to_style = nn.Linear(2 * width, 3 * width)
        self.from_motion = nn.Linear(config.patch * (features.WIDTH + len(features.PARTS)), width)
        self.layers = nn.ModuleList(
            Layer(width, config.heads, config.hidden) for _ in range(config.layers)
        )
        # Each head starts with a liking for a different distance behind or ahead.
        distances = torch.arange(-config.reach, config.reach + 1)
        likes = torch.linspace(-1.5, 1.5, config.heads)[:, None]
        slopes = torch.logspace(0, -1, config.layers)[:, None, None]
        self.distance_bias = nn.Parameter(-slopes * (distances - likes).abs())
        self.to_motion = zeroed(nn.Linear(width, config.patch * features.WIDTH))

    def condition(self, given: Conditions) -> Tensor:
        """[batch, tokens, width]: each token's step, its place in that step, and the description.

        This does not depend on the noise, so sampling works it out once.
        """
        steps, end_token = self.text(given)
        patch, device = self.config.patch, steps.device
        middles = (
            torch.arange(patch // 2, given.known.shape[1], patch, device=device)[:, None] + 0.5
        )
        starts, stops = given.step_times[:, None].unbind(dim=-1)
        inside = ((starts <= middles) & (middles < stops) & given.step_given[:, None]).float()
        since, until = (
            (inside * gap).sum(-1) / features.FPS for gap in (middles - starts, stops - middles)
        )
        length = (since + until).clamp(min=0.1)
        phases = torch.pi * (since / length)[..., None] * torch.arange(_PHASES, device=device)
        edges = [(-time / scale).exp() for time in (since, until) for scale in (0.3, 1.0)]
        timing = torch.cat([phases.cos(), torch.stack([*edges, length.clamp(max=6).log()], -1)], -1)
        timing = self.from_timing(2 * timing) * inside.sum(dim=-1, keepdim=True)
        return inside @ steps + timing + self.without_text(given) + end_token[:, None]

    def without_text(self, given: Conditions) -> Tensor:
        """The condition if there were no steps and no description."""
        patch = self.config.patch
        return 0.5 * self.from_rate((given.source_fps[:, patch // 2 :: patch, None] / 30).log())

    def estimate(self, motion: Tensor, noise: Tensor, given: Conditions) -> Tensor:
        return self(motion, noise, self.condition(given), given.known).float()

    def forward(self, motion: Tensor, noise: Tensor, condition: Tensor, known: Tensor) -> Tensor:
        """`motion` is [batch, frames, feature width] at `noise` [batch], from 0 (clean) to 1."""
        batch, tokens = condition.shape[:2]
        level = self.from_noise(sinusoids(30 * noise, 32))
        start, gain, shift = self.to_style(self.fuse(condition + level[:, None])).chunk(3, dim=-1)
        style = (1 + gain, shift.contiguous())
        x = start + self.from_motion(torch.cat([motion, known], dim=-1).reshape(batch, tokens, -1))

        places, reach = torch.arange(tokens, device=x.device), self.config.reach
        distances = places - places[:, None]
        biases = self.distance_bias[..., distances.clamp(-reach, reach) + reach]
        biases = biases + blocked(distances.abs() <= reach)
        for layer, bias in zip(self.layers, biases, strict=True):
            x = layer(x, bias, style=style)
        return self.to_motion(functional.layer_norm(x, x.shape[-1:])).reshape(motion.shape)
