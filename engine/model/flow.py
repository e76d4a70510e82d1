"""The straight path x_t = (1 - t) x_0 + t ε, where t is the noise level, and its solver.

Diffusion's a x_0 + s ε is a point of the same path once it is divided by a + s. There, Euler steps
are DDIM, and they become DDPM when some of the noise is drawn anew.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor

Denoise = Callable[[Tensor, float], Tensor]  # x_t and t give an estimate of x_0

# Motion repeats itself over joints and frames, so it shows through heavy noise. What the body does
# is settled there, and that is where training and sampling spend their effort.
_SHIFT = 3.0
GUIDANCE = 2.0  # how far an estimate is put from the one without text; 1 is none
GUIDED_ABOVE = 0.5  # noise level


def noise_level(u: Tensor) -> Tensor:
    """Bend even `u` in [0, 1] toward heavy noise."""
    return _SHIFT * u / (1 + (_SHIFT - 1) * u)


def add_noise(x_0: Tensor, epsilon: Tensor, t: Tensor) -> Tensor:
    """`t` is [batch], the others [batch, frames, width]."""
    return torch.lerp(x_0, epsilon, t[:, None, None])


def levels(steps: int) -> list[float]:
    """The noise levels that flow matching passes, from 1 to 0."""
    return noise_level(torch.linspace(1, 0, steps + 1)).tolist()


def solve(
    denoise: Denoise,
    x_t: Tensor,
    passing: Sequence[float],
    fresh_noise: Callable[[], Tensor] | None = None,
) -> Tensor:
    """From `x_t` at the first of these noise levels to the last."""
    for t, t_next in pairwise(passing):
        x_0 = denoise(x_t, t)
        if fresh_noise and t_next:
            kept = t_next * (1 - t) / (t * (1 - t_next))
            epsilon = kept * (x_t - (1 - t) * x_0) / t + (1 - kept**2) ** 0.5 * fresh_noise()
            x_t = torch.lerp(x_0, epsilon, t_next)
        else:
            x_t = torch.lerp(x_0, x_t, t_next / t)
    return x_t
