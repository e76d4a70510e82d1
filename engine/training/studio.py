"""Training the `studio` preset on a pack."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import FineMotionError
from engine.model import features, flow
from engine.model.network import Conditions, Network, NetworkConfig
from engine.training.config import TrainingConfig
from engine.training.feeding import Make
from engine.training.loss import flow_loss, unguided
from engine.training.pack import Pack
from engine.training.reading import fit_reader
from engine.training.samples import Batch, Samples
from engine.training.start import starting_network
from engine.training.task import Task

_MATRICES = ("layers.", "fuse.", "to_style.", "from_motion.")


class StudioTask(Task):
    weights_name = "studio.safetensors"

    def __init__(self, pack: Pack, network: Network) -> None:
        if unknown := set(pack.actions) - set(network.config.vocabulary.habits):
            raise FineMotionError(f"the run began on a pack without the action {min(unknown)}")
        self.pack, self.network = pack, network

    @classmethod
    def start(
        cls, pack: Pack, start: Network | NetworkConfig, config: TrainingConfig
    ) -> StudioTask:
        torch.manual_seed(config.seed)
        network = starting_network(pack, start)
        network.config = replace(network.config, guidance=flow.GUIDANCE)
        fit_reader(network, pack, config.reader_steps)
        return cls(pack, network)

    def prepare(self, config: TrainingConfig) -> None:
        self.network.reader.eval().requires_grad_(False)
        self._noisings = config.noisings
        patch, vocabulary = self.network.config.patch, self.network.config.vocabulary
        frames = patch * round(config.window_s * features.FPS / patch)
        splits = {self.pack.splits[segment.take] for segment in self.pack.segments}
        self._samples = {
            split: Samples(self.pack, split, vocabulary, frames)
            for split in {"train"} | (splits & {"val"})
        }

    def batch(self, split: str, size: int, rng: np.random.Generator) -> Batch | None:
        return self._samples[split].batch(size, rng) if split in self._samples else None

    def for_workers(self) -> Make:
        return self._samples["train"].batch

    def loss(self, network: Network, batch: Batch, generator: torch.Generator) -> Tensor:
        def estimate(noisy: Tensor, t: Tensor, given: Conditions) -> Tensor:
            return unguided(network, network.estimate(noisy, t, given), noisy, t, given)

        return flow_loss(estimate, batch.repeated(self._noisings), generator)

    def groups(self) -> tuple[list[nn.Parameter], list[dict[str, Any]]]:
        matrices, tables, text_blocks, others = [], [], [], []
        for name, parameter in self.network.named_parameters():
            if name.startswith(_MATRICES) and parameter.ndim == 2:
                matrices.append(parameter)
            elif name in ("text.meanings", "distance_bias"):
                tables.append(parameter)
            elif name.startswith("text."):
                text_blocks.append(parameter)
            elif not name.startswith("reader."):
                others.append(parameter)
        return matrices, [
            {"params": tables, "lr": 4, "weight_decay": 0.0},
            {"params": text_blocks, "lr": 0.1},
            {"params": others, "lr": 0.5},
        ]
