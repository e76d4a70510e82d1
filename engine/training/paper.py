"""Training the `paper` preset on motions in HumanML3D's layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import FineMotionError
from engine.humanml3d.dataset import Sample, Statistics
from engine.humanml3d.features import PARTS
from engine.paper import diffusion
from engine.paper.config import DIFFUSION_STEPS, FRAMES, PaperConfig
from engine.paper.network import PaperNetwork
from engine.paper.prompts import Prompter, Prompts
from engine.paper.sampling import stacked
from engine.training.config import TrainingConfig
from engine.training.task import Task


@dataclass(frozen=True)
class PaperBatch:
    motion: Tensor  # [batch, frames, 263], not normalised
    lengths: Tensor  # [batch]
    prompts: Prompts

    def to(self, device: torch.device) -> PaperBatch:
        return PaperBatch(*(getattr(self, each.name).to(device) for each in fields(self)))


def new_network(
    config: PaperConfig, statistics: Statistics, prompter: Prompter, seed: int
) -> PaperNetwork:
    torch.manual_seed(seed)
    network = PaperNetwork(config)
    network.mean.copy_(torch.as_tensor(statistics.mean))
    network.std.copy_(torch.as_tensor(statistics.std))
    for part in ("turn", "travel", "height", "contacts"):
        network.std[PARTS[part]] /= config.root_gain
    if config.thawed:
        network.text.clip = prompter.encoder().last_layers(config.thawed)
    return network


class PaperTask(Task):
    weights_name = "paper.safetensors"

    def __init__(
        self, splits: Mapping[str, Sequence[Sample]], network: PaperNetwork, prompter: Prompter
    ) -> None:
        self.network, self._splits, self._prompter = network, splits, prompter

    def prepare(self, config: TrainingConfig) -> None:
        if self.network.config.fusion != "caption" and not self._splits["train"][0].texts[0].steps:
            raise FineMotionError("this variant learns from step lists; give it some with --fine")

    def batch(self, split: str, size: int, rng: np.random.Generator) -> PaperBatch | None:
        if not (samples := self._splits.get(split)):
            return None
        motions, texts = [], []
        for place in rng.integers(len(samples), size=size).tolist():
            each = samples[place]
            first = rng.integers(max(1, len(each.features) - FRAMES + 1))
            motions.append(torch.as_tensor(each.features[first : first + FRAMES]).float())
            texts.append(each.texts[rng.integers(len(each.texts))])
        config, lengths = self.network.config, torch.tensor([len(each) for each in motions])
        return PaperBatch(stacked(motions, config.patch), lengths, self._prompter(texts, config))

    def loss(self, network: PaperNetwork, batch: PaperBatch, generator: torch.Generator) -> Tensor:
        """The mean squared error over real frames."""
        clean = (batch.motion - network.mean) / network.std
        device = clean.device
        steps = torch.randint(DIFFUSION_STEPS, (len(clean),), generator=generator, device=device)
        epsilon = torch.randn(clean.shape, generator=generator, device=device)
        noisy, read = diffusion.noised(clean, epsilon, steps), network.text(batch.prompts)
        found = network.denoiser(noisy, steps, batch.lengths, *read)
        wanted = epsilon if network.config.predicts == "noise" else clean
        errors = nn.functional.mse_loss(found.float(), wanted, reduction="none").mean(dim=2)
        real = torch.arange(clean.shape[1], device=device) < batch.lengths[:, None]
        return errors[real].mean()

    def groups(self) -> tuple[list[nn.Parameter], list[dict[str, Any]]]:
        matrices, clip, text_blocks, others = (list[nn.Parameter]() for _ in range(4))
        for name, parameter in self.network.named_parameters():
            if name.startswith("text."):
                (clip if name.startswith("text.clip.") else text_blocks).append(parameter)
            elif ".layers." in name and parameter.ndim == 2 and "to_style" not in name:
                matrices.append(parameter)
            else:
                others.append(parameter)
        return matrices, [
            {"params": clip, "lr": 0.03},
            {"params": text_blocks, "lr": 0.25},
            {"params": others, "lr": 0.5},
        ]
