"""The published schedule: 1,000 steps with beta rising evenly from 1e-4 to 0.02."""

from collections.abc import Callable

import torch
from torch import Tensor

from engine.model import flow
from engine.paper.config import DIFFUSION_STEPS

_BETAS = torch.linspace(1e-4, 0.02, DIFFUSION_STEPS, dtype=torch.float64)
_ALPHA_BARS = (1 - _BETAS).cumprod(0)
SIGNAL, NOISE = _ALPHA_BARS.sqrt(), (1 - _ALPHA_BARS).sqrt()

Predict = Callable[[Tensor, int], Tensor]  # from x at a step, its noise or its clean motion


def noised(x_0: Tensor, epsilon: Tensor, steps: Tensor) -> Tensor:
    """`steps` is [batch], the others are [batch, frames, width]."""
    signal, noise = (each.to(x_0)[steps, None, None] for each in (SIGNAL, NOISE))
    return signal * x_0 + noise * epsilon


def sample(
    predict: Predict, draw: Callable[[], Tensor], predicts: str, sampler: str, count: int
) -> Tensor:
    """DDPM or DDIM over `count` evenly spread steps. `draw` gives standard normal noise."""
    steps = (DIFFUSION_STEPS - 1 - torch.arange(count) * DIFFUSION_STEPS // count).tolist()
    scales = SIGNAL + NOISE
    step_at = {float(NOISE[step] / scales[step]): step for step in steps}

    def denoise(x_t: Tensor, t: float) -> Tensor:
        step = step_at[t]
        x = x_t * float(scales[step])
        found = predict(x, step)
        if predicts == "motion":
            return found
        return (x - float(NOISE[step]) * found) / float(SIGNAL[step])

    start = draw() / float(scales[-1])
    return flow.solve(denoise, start, [*step_at, 0.0], draw if sampler == "ddpm" else None)
