"""A training run. Its folder holds the settings, a log, a checkpoint and the averaged weights."""

import io
import json
import pickle
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from engine.devices import gains_from_bf16
from engine.errors import FineMotionError
from engine.files import check_version, write_bytes
from engine.model import features
from engine.model.network import Network, NetworkConfig
from engine.model.weights import VERSION, save_weights, upgraded
from engine.training.config import TrainingConfig
from engine.training.loss import flow_loss
from engine.training.muon import Muon
from engine.training.pack import Pack
from engine.training.reading import fit_reader, held_out_accuracy
from engine.training.samples import Batch, Samples
from engine.training.start import starting_network

CHECKPOINT, WEIGHTS, LOG = "checkpoint.pt", "studio.safetensors", "log.jsonl"
_WARM_UP_STEPS = 60
_VALIDATION_BATCHES = 4


def _optimisers(network: Network, lr: float) -> list[torch.optim.Optimizer]:
    matrices, tables, text_blocks, others = [], [], [], []
    for name, parameter in network.named_parameters():
        if (
            name.startswith(("layers.", "fuse.", "to_style.", "from_motion."))
            and parameter.ndim == 2
        ):
            matrices.append(parameter)
        elif name in ("text.meanings", "distance_bias"):
            tables.append(parameter)
        elif name.startswith("text."):
            text_blocks.append(parameter)
        elif not name.startswith("reader."):
            others.append(parameter)
    groups = [
        {"params": tables, "lr": 4 * lr, "weight_decay": 0.0},
        {"params": text_blocks, "lr": lr / 10},
        {"params": others, "lr": lr / 2},
    ]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    optimisers = [Muon(matrices, lr, weight_decay=0.03), adam]
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["peak_lr"] = group["lr"]
    return optimisers


class Run:
    """Each step's randomness follows from the seed and its number alone, so resuming is exact."""

    def __init__(
        self,
        pack: Pack,
        folder: Path,
        config: TrainingConfig,
        network: Network,
        device: torch.device,
    ) -> None:
        self.folder, self.config, self.device = folder, config, device
        self.step, self.seconds = 0, 0.0
        self.wording_accuracy = held_out_accuracy(network, pack)
        patch = network.config.patch
        frames = patch * round(config.window_s * features.FPS / patch)
        self._samples = Samples(pack, "train", network.config.vocabulary, frames)
        self._held_out: list[Batch] = []
        if any(pack.splits[segment.take] == "val" for segment in pack.segments):
            samples, rng = (
                Samples(pack, "val", network.config.vocabulary, frames),
                np.random.default_rng(0),
            )
            self._held_out = [samples.batch(config.batch, rng) for _ in range(_VALIDATION_BATCHES)]
        self.network = network.to(device).train()
        self.network.reader.eval().requires_grad_(False)
        self.averaged = deepcopy(self.network).eval().requires_grad_(False)
        self._optimisers = _optimisers(self.network, config.lr)

    @classmethod
    def start(
        cls,
        pack: Pack,
        folder: Path,
        config: TrainingConfig,
        start: Network | NetworkConfig,
        device: torch.device,
    ) -> "Run":
        torch.manual_seed(config.seed)
        network = starting_network(pack, start)
        fit_reader(network, pack, config.reader_steps)
        return cls(pack, folder, config, network, device)

    @classmethod
    def resume(cls, pack: Pack, folder: Path, device: torch.device) -> "Run":
        path = folder / CHECKPOINT
        try:
            saved = torch.load(path, map_location="cpu", weights_only=True)
            check_version(saved["version"], VERSION, path)
        except (OSError, RuntimeError, KeyError, EOFError, pickle.UnpicklingError) as error:
            raise FineMotionError(f"{path} is missing or damaged") from error
        network = Network(NetworkConfig.from_dict(saved["network_config"]))
        network.load_state_dict(upgraded(saved["network"], saved["version"]))
        if unknown := set(pack.actions) - set(network.config.vocabulary.habits):
            raise FineMotionError(
                f"{folder} was started on a pack without the action {min(unknown)}"
            )
        run = cls(pack, folder, TrainingConfig(**saved["config"]), network, device)
        run.averaged.load_state_dict(upgraded(saved["averaged"], saved["version"]))
        for optimiser, state in zip(run._optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        run.step, run.seconds = saved["step"], saved["seconds"]
        return run

    @property
    def progress(self) -> float:
        config = self.config
        return self.step / config.steps if config.steps else self.seconds / (60 * config.minutes)

    def _loss(self, network: Network, batch: Batch, generator: torch.Generator) -> torch.Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, gains_from_bf16(self.device)):
            return flow_loss(network, batch.to(self.device), generator)

    def train_step(self) -> float:
        began = time.monotonic()
        rng = np.random.default_rng([self.config.seed, self.step])
        generator = torch.manual_seed(int(rng.integers(2**62)))
        loss = self._loss(self.network, self._samples.batch(self.config.batch, rng), generator)
        if not loss.isfinite():
            raise FineMotionError(
                f"the loss is {loss:g} at step {self.step}; start with a lower lr"
            )
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        share = min((self.step + 1) / _WARM_UP_STEPS, 1.0, (1 - self.progress) / 0.7)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak_lr"] * share
            optimiser.step()
        self.step += 1
        recent = max(1 - self.config.ema, 9 / (self.step + 9))
        torch._foreach_lerp_(
            list(self.averaged.parameters()),
            [p.detach() for p in self.network.parameters()],
            recent,
        )
        self.seconds += time.monotonic() - began
        return loss.item()

    @torch.no_grad()
    def validation_loss(self) -> float | None:
        """Of the averaged weights, on the same held-out windows and noise every time."""
        generator = torch.Generator().manual_seed(0)
        losses = [self._loss(self.averaged, batch, generator).item() for batch in self._held_out]
        return float(np.mean(losses)) if losses else None

    def save(self) -> None:
        saved = {
            "version": VERSION,
            "config": asdict(self.config),
            "network_config": self.network.config.as_dict(),
            "network": self.network.state_dict(),
            "averaged": self.averaged.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "step": self.step,
            "seconds": self.seconds,
        }
        content = io.BytesIO()
        torch.save(saved, content)
        write_bytes(self.folder / CHECKPOINT, content.getvalue())
        save_weights(self.averaged, self.folder / WEIGHTS)

    def _record(self, losses: list[float]) -> None:
        self.save()
        entry = {"step": self.step, "minutes": round(self.seconds / 60, 1)}
        line = json.dumps({**entry, "loss": np.mean(losses), "val_loss": self.validation_loss()})
        with (self.folder / LOG).open("a", encoding="utf-8") as log:
            print(line, file=log)
        tqdm.write(line)

    def train(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Train to the end of the budget or until `stop()`, which is asked between steps."""
        losses, saved_at = [], self.seconds
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        with tqdm(total=1.0, initial=min(1, self.progress), bar_format=layout, disable=None) as bar:
            while self.progress < 1 and not stop():
                losses.append(self.train_step())
                bar.set_postfix(step=self.step, loss=np.mean(losses[-20:]), refresh=False)
                bar.update(min(1, self.progress) - bar.n)
                if self.seconds - saved_at >= 60 * self.config.save_minutes:
                    self._record(losses)
                    losses, saved_at = [], self.seconds
        if losses:
            self._record(losses)
