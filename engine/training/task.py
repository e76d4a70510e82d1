"""What a preset gives the training loop."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from engine.training.config import TrainingConfig
from engine.training.feeding import Make


class Task(ABC):
    weights_name: ClassVar[str]
    network: Any

    @abstractmethod
    def prepare(self, config: TrainingConfig) -> None:
        """Get ready to make batches."""

    @abstractmethod
    def batch(self, split: str, size: int, rng: np.random.Generator) -> Any:
        """From "train" or "val"; None if there is no such split. It has `to(device)`."""

    def for_workers(self) -> Make | None:
        """What makes training batches, if other processes can be given it."""
        return None

    @abstractmethod
    def loss(self, network: Any, batch: Any, generator: torch.Generator) -> Tensor:
        """Noise is drawn from `generator`, which is on the batch's device."""

    @abstractmethod
    def groups(self) -> tuple[list[nn.Parameter], list[dict[str, Any]]]:
        """The matrices that Muon may train, and groups of the rest, each with its `lr` as a share
        of the run's."""
