"""The shared solver, against DDPM's and DDIM's own equations."""

from itertools import pairwise

import pytest
import torch
from numpy.testing import assert_allclose

from engine.paper import diffusion

BETAS = torch.linspace(1e-4, 0.02, 1000, dtype=torch.float64)
BARS = (1 - BETAS).cumprod(0)


def drawing(size=5):
    rng = torch.Generator().manual_seed(0)
    return lambda: torch.randn(size, generator=rng, dtype=torch.float64)


def predict(x, step):
    return torch.tanh(x) + step / 2000


def test_ddpm_is_ancestral_sampling_with_the_posterior_variance():
    draw = drawing()
    x = draw()
    for t in range(999, -1, -1):
        x = (x - BETAS[t] / (1 - BARS[t]).sqrt() * predict(x, t)) / (1 - BETAS[t]).sqrt()
        if t:
            x = x + (BETAS[t] * (1 - BARS[t - 1]) / (1 - BARS[t])).sqrt() * draw()
    assert_allclose(diffusion.sample(predict, drawing(), "noise", "ddpm", 1000), x, rtol=1e-6)


def test_ddim_follows_its_equation():
    x, bars = drawing()(), torch.cat([BARS, torch.ones(1)])
    for t, before in pairwise([999, 749, 499, 249, -1]):
        noise = predict(x, t)
        clean = (x - (1 - bars[t]).sqrt() * noise) / bars[t].sqrt()
        x = bars[before].sqrt() * clean + (1 - bars[before]).sqrt() * noise
    assert_allclose(diffusion.sample(predict, drawing(), "noise", "ddim", 4), x, rtol=1e-6)


@pytest.mark.parametrize("sampler", ["ddpm", "ddim"])
def test_noise_becomes_a_known_gaussian(sampler):
    def clean(x, step):
        bar = BARS[step]
        return 2 + bar.sqrt() * 0.25 / (bar * 0.25 + 1 - bar) * (x - bar.sqrt() * 2)

    made = diffusion.sample(clean, drawing(8000), "motion", sampler, 1000)
    assert_allclose([made.mean(), made.std()], [2, 0.5], atol=0.02)
