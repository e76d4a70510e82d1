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
    guidance: float = 2.0  # 1 is none
    guided_above: float = 0.5  # noise level; what the body does is settled before this
    between_passes: Callable[[], None] = lambda: None  # may raise, to give up on the sample


@dataclass(frozen=True, eq=False)
class Known:
    """Motion that is given, and that the rest is generated to fit."""

    parts: np.ndarray  # [frames, parts] flags
    motion: np.ndarray  # [frames, feature width]

    @classmethod
    def nothing(cls, frames: int) -> "Known":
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


@torch.inference_mode()
def sample(network: Network, request: Request, seed: int, settings: Sampling) -> np.ndarray:
    """[frames, feature width]. Unless it is a loop, the frames must fill whole tokens."""
    device, frames = network.distance_bias.device, len(request.known.parts)
    windows = _windows(frames, network.config.patch, request.loop)
    batches: list[Sequence[Tensor]] = []
    for some in windows.split(_WINDOWS_AT_ONCE):
        given = _conditions(request, some).guided().to(device)
        batches.append(((some % frames).to(device), network.condition(given), given.known))
    places = torch.arange(windows.shape[1], device=device)
    taper = (torch.minimum(places, places.flip(0)) + 1).clamp(max=_OVERLAP)[:, None].float() ** 2
    known = torch.from_numpy(request.known.parts[:, features.PART_OF_COLUMN]).to(device)
    known_motion = torch.from_numpy(request.known.motion).float().to(device)

    levels = flow.levels(settings.steps)

    def denoise(x_t: Tensor, t: float) -> Tensor:
        x_t = torch.where(known, known_motion, x_t)
        total, weight = torch.zeros_like(x_t), torch.zeros_like(x_t[:, :1])
        guided = t > settings.guided_above
        for rows, condition, mask in batches:
            settings.between_passes()
            motion = x_t[rows].repeat(1 + guided, 1, 1)
            size = len(motion)
            x_0 = network(motion, motion.new_full((size,), t), condition[:size], mask[:size])
            if guided:
                with_text, without = x_0.chunk(2)
                x_0 = torch.lerp(without, with_text, settings.guidance)
            for row, estimate in zip(rows, x_0, strict=True):
                total.index_put_((row,), estimate * taper, accumulate=True)
                weight.index_put_((row,), taper, accumulate=True)
        x_0 = torch.where(known, known_motion, total / weight)
        steer(x_0, request.amounts, last=t <= levels[-2])
        return torch.where(known, known_motion, x_0)

    # Drawn on the CPU, so that a seed means the same on every device.
    epsilon = np.random.default_rng(seed).standard_normal((frames, features.WIDTH), np.float32)
    return flow.solve(denoise, torch.from_numpy(epsilon).to(device), levels).cpu().numpy()
