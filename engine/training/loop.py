"""A training run. Its folder holds logs, a checkpoint and the averaged weights."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from copy import deepcopy
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from tqdm import tqdm

from engine.devices import gains_from_bf16
from engine.errors import FineMotionError
from engine.model.weights import save_weights
from engine.training import checkpoints, team
from engine.training.checkpoints import Checkpoint
from engine.training.config import TrainingConfig
from engine.training.feeding import Order, fed
from engine.training.logs import Logs
from engine.training.muon import Muon
from engine.training.task import Task

_VALIDATION_BATCHES = 4


def _optimisers(task: Task, config: TrainingConfig) -> list[torch.optim.Optimizer]:
    matrices, groups = task.groups()
    optimisers: list[torch.optim.Optimizer]
    if config.optimiser == "adam":
        every = [*matrices, *(each for group in groups for each in group["params"])]
        optimisers = [torch.optim.Adam(every, config.lr, fused=True)]
    else:
        groups = [group | {"lr": group["lr"] * config.lr} for group in groups]
        adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
        optimisers = [Muon(matrices, config.lr, weight_decay=0.03), adam]
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["peak_lr"] = group["lr"]
    return optimisers


class _Loss(nn.Module):
    """A task's loss as one module, which is what DistributedDataParallel wraps."""

    def __init__(self, task: Task, network: nn.Module, device: torch.device) -> None:
        super().__init__()
        self.network, self._task, self._device = network, task, device

    def forward(self, batch: Any, generator: torch.Generator) -> Tensor:
        with torch.autocast(self._device.type, torch.bfloat16, gains_from_bf16(self._device)):
            return self._task.loss(self.network, batch.to(self._device), generator)


class Run:
    """A batch is made in pieces, whose randomness follows from the seed, the step and the piece's
    number alone. So resuming is exact, and it does not matter which process takes a piece."""

    def __init__(
        self, task: Task, folder: Path, config: TrainingConfig, device: torch.device
    ) -> None:
        self.task, self.folder, self.config, self.device = task, folder, config, device
        self.step, self.seconds = 0, 0.0
        each = -(-config.batch // team.size())
        pieces = team.size() * -(-each // (config.piece or each))
        if pieces > config.batch:
            raise FineMotionError(f"a batch of {config.batch} cannot be cut into {pieces} pieces")
        self._pieces = [len(some) for some in np.array_split(range(config.batch), pieces)]
        self._mine = range(team.rank(), pieces, team.size())
        self._feed: Iterator[tuple[int, Any]] | None = None
        self.network = task.network.to(device).train()
        task.prepare(config)
        self._loss: Any = _Loss(task, self.network, device)
        if team.size() > 1:
            self._loss = DistributedDataParallel(self._loss)
        self.averaged = deepcopy(self.network).eval().requires_grad_(False)
        self._optimisers = _optimisers(task, config)

    @classmethod
    def resume(cls, task: Task, folder: Path, saved: Checkpoint, device: torch.device) -> Run:
        """`task` has the checkpoint's network."""
        run = cls(task, folder, saved.config, device)
        run.averaged.load_state_dict(saved.averaged)
        for optimiser, state in zip(run._optimisers, saved.optimisers, strict=True):
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        run.step, run.seconds = saved.step, saved.seconds
        return run

    @property
    def progress(self) -> float:
        return self.config.progress(self.step, self.seconds)

    @property
    def weights(self) -> Path:
        return self.folder / self.task.weights_name

    def _next_piece(self) -> tuple[int, Any]:
        if self._feed is None:
            seed, sizes, mine = self.config.seed, self._pieces, self._mine
            orders = (Order(sizes[n], (seed, step, n)) for step in count(self.step) for n in mine)
            shared = None if self.device.type == "cpu" else self.task.for_workers()
            make = shared or partial(self.task.batch, "train")
            self._feed = fed(make, orders, self.config.workers if shared else 0)
        return next(self._feed)

    def _gather_gradients(self) -> float:
        """Returns the whole batch's loss."""
        self.network.zero_grad()
        total = 0.0
        for piece in self._mine:
            size, (seed, batch) = self._pieces[piece], self._next_piece()
            torch.manual_seed(seed)  # for dropout
            generator = torch.Generator(self.device).manual_seed(seed + 1)
            quiet = team.size() > 1 and piece != self._mine[-1]
            with self._loss.no_sync() if quiet else nullcontext():
                loss = self._loss(batch, generator)
                (loss * (size * team.size() / self.config.batch)).backward()
            total += loss.item() * size / self.config.batch
        return team.summed([total], self.device)[0]

    def train_step(self) -> float:
        config = self.config
        clock = time.process_time if config.clock == "cpu" else time.monotonic
        began = clock()
        try:
            loss = self._gather_gradients()
        except torch.OutOfMemoryError as error:
            raise FineMotionError(
                f"{self.device} has too little memory for {self._pieces[0]} samples; lower --piece"
            ) from error
        norm = nn.utils.clip_grad_norm_(self.network.parameters(), config.clip)
        if not np.isfinite(loss + float(norm)):
            raise FineMotionError(f"training diverged at step {self.step}; start with a lower lr")
        falling = (1 - self.progress) / config.decay if config.decay else 1
        share = min((self.step + 1) / max(1, config.warm_up), 1.0, falling)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak_lr"] * share
            optimiser.step()
        self.step += 1
        torch._foreach_lerp_(
            list(self.averaged.parameters()),
            [p.detach() for p in self.network.parameters()],
            max(1 - config.ema, 9 / (self.step + 9)),
        )
        spent = team.summed([clock() - began], self.device)[0]
        self.seconds += spent if config.clock == "cpu" else spent / team.size()
        return loss

    @cached_property
    def _held_out(self) -> list[Any]:
        rng = np.random.default_rng(0)
        batches = [self.task.batch("val", self._pieces[0], rng) for _ in range(_VALIDATION_BATCHES)]
        return [batch for batch in batches if batch]

    @torch.no_grad()
    def validation_loss(self) -> float | None:
        """Of the averaged weights, on the same held-out samples and noise every time."""
        generator = torch.Generator(self.device).manual_seed(0)
        loss = _Loss(self.task, self.averaged, self.device)
        losses = [loss(batch, generator).item() for batch in self._held_out]
        return float(np.mean(losses)) if losses else None

    def save(self) -> None:
        """The weights go first: a finished checkpoint then means that they are there."""
        save_weights(self.averaged, self.weights)
        states = [optimiser.state_dict()["state"] for optimiser in self._optimisers]
        averaged = self.averaged.state_dict()
        checkpoints.write(
            self.folder,
            Checkpoint(self.config, self.network, averaged, states, self.step, self.seconds),
        )

    def _record(self, losses: list[float], logs: Logs) -> None:
        if team.rank() == 0:
            self.save()
            entry: dict[str, Any] = {"step": self.step, "minutes": round(self.seconds / 60, 1)}
            entry |= {"loss": float(np.mean(losses)), "val_loss": self.validation_loss()}
            logs.record(entry)
            tqdm.write(json.dumps(entry))

    def train(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Train to the end of the budget or until any process's `stop()`, asked between steps."""
        team.check_same_step(self.step, self.device)
        try:
            self._train(stop)
        finally:
            self._feed = None

    def _train(self, stop: Callable[[], bool]) -> None:
        losses, saved_at = [], self.seconds
        bar = tqdm(
            total=1.0,
            initial=min(1, self.progress),
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            disable=bool(team.rank()) or None,
        )
        with bar, Logs(self.folder, self.step) as logs:
            while self.progress < 1 and not team.summed([stop()], self.device)[0]:
                losses.append(self.train_step())
                if team.rank() == 0:
                    logs.plot(self.step, loss=losses[-1])
                bar.set_postfix(step=self.step, loss=np.mean(losses[-20:]), refresh=False)
                bar.update(min(1, self.progress) - bar.n)
                if self.seconds - saved_at >= 60 * self.config.save_minutes:
                    self._record(losses, logs)
                    losses, saved_at = [], self.seconds
            if losses:
                self._record(losses, logs)
