"""Motions from a `paper` network."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from engine.humanml3d.dataset import Text
from engine.humanml3d.features import WIDTH
from engine.paper import diffusion
from engine.paper.config import PaperConfig
from engine.paper.network import PaperNetwork
from engine.paper.prompts import Prompter


def stacked(motions: Sequence[Tensor], patch: int) -> Tensor:
    """[batch, frames, 263], padded with zeros to whole patches."""
    frames = patch * -(-max(map(len, motions)) // patch)
    return torch.stack([pad(each, (0, 0, 0, frames - len(each))) for each in motions])


@torch.inference_mode()
def sample(
    network: PaperNetwork,
    prompter: Prompter,
    config: PaperConfig,
    wanted: Sequence[tuple[Text, int, int]],
    between_passes: Callable[[], None] = lambda: None,
) -> list[np.ndarray]:
    """For each text, length and seed, [frames, 263] features that are not normalised.

    `config` may differ from the network's own in its sampler and in the steps that it shows.
    A motion does not depend on the others of its batch.
    """
    texts, frames, seeds = zip(*wanted, strict=True)
    device, rngs = (
        network.mean.device,
        [torch.Generator().manual_seed(seed % 2**63) for seed in seeds],
    )
    read, lengths = network.text(prompter(texts, config).to(device)), torch.tensor(frames)

    def draw() -> Tensor:
        each = [torch.randn(n, WIDTH, generator=rng) for n, rng in zip(frames, rngs, strict=True)]
        return stacked(each, config.patch).to(device)

    def predict(x: Tensor, step: int) -> Tensor:
        between_passes()
        return network.denoiser(x, x.new_full((len(x),), step), lengths.to(device), *read)

    made = diffusion.sample(predict, draw, config.predicts, config.sampler, config.sampler_steps)
    restored = (made * network.std + network.mean).cpu().numpy()
    return [motion[:length] for motion, length in zip(restored, frames, strict=True)]
