"""Motion features of any length from timed texts.

A long clip is denoised as overlapping windows whose estimates are averaged at every solver step.
A loop is the same, with windows that wrap around from the end to the start.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from engine.model import features, flow
from engine.model.amounts import Amount, steer
from engine.model.network import Conditions, Network

_WINDOW = 180  # frames
_OVERLAP = 30
_WINDOWS_AT_ONCE = 8


@dataclass(frozen=True)
class Sampling:
    steps: int = 5  # of the solver
    guidance: float = flow.GUIDANCE  # with what the network has learnt
    between_passes: Callable[[], None] = lambda: None  # may raise, to give up on the sample


@dataclass(frozen=True, eq=False)
class Known:
    """Motion that is given, and that the rest is generated to fit."""

    parts: np.ndarray  # [frames, parts] flags
    motion: np.ndarray  # [frames, feature width]

    @classmethod
    def nothing(cls, frames: int) -> Known:
        return cls(
            np.zeros((frames, len(features.PARTS)), bool), np.zeros((frames, features.WIDTH))
        )


@dataclass(frozen=True, eq=False)
class Request:
    """All on the CPU."""

    means: Tensor  # [cues, 512]
    labels: Tensor  # [cues, 4]
    source_fps: Tensor  # [cues]
    times: Tensor  # [cues, 2], in frames
    description: Tensor  # [tokens, 512], end token first; there may be none
    known: Known
    amounts: Sequence[Amount]
    loop: bool


def _windows(frames: int, patch: int, loop: bool) -> Tensor:
    """[windows, length] frame numbers. For a loop they run beyond both ends."""
    first, covered = (-_OVERLAP // 2, frames + _OVERLAP) if loop else (0, frames)
    count = max(1, -(-(covered - _OVERLAP) // (_WINDOW - _OVERLAP)))
    length = patch * -(-(covered + (count - 1) * _OVERLAP) // (count * patch))
    starts = torch.linspace(first, first + max(0, covered - length), count).round().long()
    return starts[:, None] + torch.arange(length)


def _conditions(request: Request, windows: Tensor) -> Conditions:
    frames = len(request.known.parts)
    laps = (
        range(int(windows.min()) // frames, int(windows.max()) // frames + 1)
        if request.loop
        else [0]
    )
    times = torch.cat([request.times + lap * frames for lap in laps])
    shown = [((times[:, 1] > w[0]) & (times[:, 0] <= w[-1])).nonzero()[:, 0] for w in windows]
    rows = pad_sequence(shown, batch_first=True, padding_value=-1)
    cues = rows % len(request.times)
    cue_of_frame = torch.searchsorted(
        request.times[:-1, 1].contiguous(), torch.arange(frames) + 0.5
    )
    tokens = torch.cat([request.description, torch.zeros_like(request.means[:1])])
    return Conditions(
        step_means=request.means[cues],
        step_labels=request.labels[cues],
        step_times=times[rows] - windows[:, :1, None],
        step_given=rows >= 0,
        description=tokens.expand(len(windows), -1, -1),
        description_given=(torch.arange(len(tokens)) < len(tokens) - 1).expand(len(windows), -1),
        source_fps=request.source_fps[cue_of_frame[windows % frames]],
        known=torch.from_numpy(request.known.parts)[windows % frames],
    )


def padded(frames: int, patch: int) -> int:
    """`frames`, rounded up to whole tokens."""
    return patch * -(-frames // patch)


def _estimator(
    network: Network, given: Conditions, guidance: float
) -> Callable[[Tensor, float], Tensor]:
    """Gives clean windows for noisy ones, both on the CPU. `guidance` is beyond its own."""
    device = network.distance_bias.device
    given = given.to(device)
    condition, known = network.condition(given), given.known
    if guidance != 1:
        condition, known = (
            torch.cat([condition, network.without_text(given)]),
            known.repeat(2, 1, 1),
        )

    def estimate(x_t: Tensor, t: float) -> Tensor:
        guided = guidance != 1 and t > flow.GUIDED_ABOVE
        motion = x_t.to(device).repeat(1 + guided, 1, 1)
        size = len(motion)
        x_0 = network(motion, motion.new_full((size,), t), condition[:size], known[:size]).cpu()
        return torch.lerp(x_0[len(x_t) :], x_0[: len(x_t)], guidance) if guided else x_0

    return estimate


@torch.inference_mode()
def sample(network: Network, request: Request, seed: int, settings: Sampling) -> np.ndarray:
    """[frames, feature width]. Unless it is a loop, the frames must fill whole tokens.

    Only the network runs on its device. The rest is too little work to gain from one.
    """
    frames, guidance = len(request.known.parts), settings.guidance / network.config.guidance
    windows = _windows(frames, network.config.patch, request.loop)
    batches = [
        (some.numpy() % frames, _estimator(network, _conditions(request, some), guidance))
        for some in windows.split(_WINDOWS_AT_ONCE)
    ]
    places = np.arange(windows.shape[1], dtype=np.float32)
    taper = np.minimum(np.minimum(places, places[::-1]) + 1, _OVERLAP) ** 2
    weight = np.bincount(windows.numpy().ravel() % frames, np.tile(taper, len(windows)))[:, None]
    known = request.known.parts[:, features.PART_OF_COLUMN]
    levels = flow.levels(settings.steps)

    def with_known(motion: np.ndarray) -> np.ndarray:
        return np.where(known, request.known.motion, motion).astype(np.float32)

    def denoise(x_t: Tensor, t: float) -> Tensor:
        noisy, total = with_known(x_t.numpy()), np.zeros(known.shape, np.float32)
        for rows, estimate in batches:
            settings.between_passes()
            found = estimate(torch.from_numpy(noisy[rows]), t).numpy() * taper[:, None]
            for row, window in zip(rows, found, strict=True):
                for first in range(0, len(row), frames):  # a short loop's window has several laps
                    total[row[first : first + frames]] += window[first : first + frames]
        x_0 = with_known(total / weight)
        steer(x_0, request.amounts, last=t <= levels[-2])
        return torch.from_numpy(with_known(x_0))

    epsilon = np.random.default_rng(seed).standard_normal((frames, features.WIDTH), np.float32)
    return flow.solve(denoise, torch.from_numpy(epsilon), levels).numpy()
