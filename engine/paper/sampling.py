"""Motions from a `paper` network."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from engine.devices import gains_from_bf16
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
    device = network.mean.device
    # DDPM needs so much noise that a GPU must draw its own. So a seed's motion is the device's.
    rngs = [torch.Generator(device).manual_seed(seed % 2**63) for seed in seeds]
    read = network.text(prompter(texts, config).to(device))
    lengths = torch.tensor(frames, device=device)

    def draw() -> Tensor:
        sizes = zip(frames, rngs, strict=True)
        each = [torch.randn(n, WIDTH, generator=rng, device=device) for n, rng in sizes]
        return stacked(each, config.patch)

    def predict(x: Tensor, step: int) -> Tensor:
        between_passes()
        with torch.autocast(device.type, torch.bfloat16, x.is_cuda and gains_from_bf16(device)):
            return network.denoiser(x, x.new_full((len(x),), step), lengths, *read).float()

    made = diffusion.sample(predict, draw, config.predicts, config.sampler, config.sampler_steps)
    restored = (made * network.std + network.mean).cpu().numpy()
    return [motion[:length] for motion, length in zip(restored, frames, strict=True)]
