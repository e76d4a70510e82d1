"""Motion for the actions that a model knows, made by that model, as the user has no other."""

import torch

from engine.model import features, sampler, text
from engine.model.network import Network
from engine.model.sampler import Known, Request, Sampling
from engine.model.vocabulary import Label
from engine.motion.clip import Clip

# These clips are only noised and shown to the network, never copied, so rough ones will do.
_SAMPLING = Sampling(steps=3)


def performed(network: Network, label: Label, mean: torch.Tensor, seed: int) -> Clip:
    """One step at its usual length, and at the frame rate that it is asked for at."""
    vocabulary = network.config.vocabulary
    seconds, fps = max(1.6, vocabulary.habit(label.action).seconds), vocabulary.source_fps(label)
    frames = sampler.padded(round(seconds * features.FPS), network.config.patch)
    request = Request(
        means=mean[None],
        labels=torch.tensor([vocabulary.numbers(label)]),
        source_fps=torch.tensor([fps]),
        times=torch.tensor([[0.0, frames]]),
        description=torch.zeros(0, text.WIDTH),
        known=Known.nothing(frames),
        amounts=(),
        loop=False,
    )
    clip, _ = features.decode(sampler.sample(network, request, seed, _SAMPLING), features.FPS)
    return clip.resampled(fps)
