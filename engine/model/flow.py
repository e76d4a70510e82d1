"""Flow matching along the straight path x_t = (1 - t) x_0 + t ε, where t is the noise level."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor

Denoise = Callable[[Tensor, float], Tensor]  # x_t and t give an estimate of x_0

# Motion repeats itself over joints and frames, so it shows through heavy noise. What the body does
# is settled there, and that is where training and sampling spend their effort.
_SHIFT = 3.0


def noise_level(u: Tensor) -> Tensor:
    """Bend even `u` in [0, 1] toward heavy noise."""
    return _SHIFT * u / (1 + (_SHIFT - 1) * u)


def add_noise(x_0: Tensor, epsilon: Tensor, t: Tensor) -> Tensor:
    """`t` is [batch], the others [batch, frames, width]."""
    return torch.lerp(x_0, epsilon, t[:, None, None])


def levels(steps: int) -> list[float]:
    """The noise levels that the solver passes, from 1 to 0."""
    return noise_level(torch.linspace(1, 0, steps + 1)).tolist()


def solve(denoise: Denoise, epsilon: Tensor, steps: int) -> Tensor:
    """Euler steps from pure noise to a sample."""
    x_t = epsilon
    for t, t_next in pairwise(levels(steps)):
        x_t = torch.lerp(denoise(x_t, t), x_t, t_next / t)
    return x_t
