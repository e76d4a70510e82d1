"""Learning a user's actions from their takes, and all else from a frozen copy of the start."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from engine.model.network import Conditions, Network
from engine.model.vocabulary import SIDES
from engine.model.weights import load_weights, save_weights
from engine.training.config import TrainingConfig
from engine.training.loss import flow_loss, unguided
from engine.training.pack import Pack, load_pack, save_pack
from engine.training.reading import extend_reader
from engine.training.samples import Batch
from engine.training.start import starting_network
from engine.training.studio import StudioTask

PACK, START = "pack.npz", "start.safetensors"
_JOIN = 6  # frames on either side of a new action, in which the body gets into and out of it
_DRIFT_GAIN = 2.5  # straying from the start counts as this much error in a new action
_MEANING_LR = 30  # times the run's; a new action's feature has a long way to go


def _new_actions(pack: Pack) -> list[str]:
    return [name for name, action in pack.actions.items() if action.as_captured]


def begin(pack: Pack, network: Network, config: TrainingConfig, folder: Path) -> Network:
    """`network` with the new actions and their wording, but not yet their motion.

    It is saved in `folder` with the pack, so that a resumed run needs nothing else.
    """
    torch.manual_seed(config.seed)
    new = {name: pack.actions[name] for name in _new_actions(pack)}
    start = starting_network(replace(pack, actions=new), network)
    extend_reader(start, pack, new, config.reader_steps)
    save_pack(pack, folder / PACK)
    save_weights(start, folder / START)
    return start


class FinetuningTask(StudioTask):
    def __init__(self, folder: Path, network: Network | None = None) -> None:
        """From what `begin` left in `folder`. `network` is a checkpoint's."""
        super().__init__(load_pack(folder / PACK), network or load_weights(folder / START))
        self._frozen = load_weights(folder / START).requires_grad_(False)
        body = self.network.config.vocabulary.body
        self._new = torch.tensor([body.index(name) for name in _new_actions(self.pack)])

    def prepare(self, config: TrainingConfig) -> None:
        super().prepare(config)
        self._frozen.to(self.network.distance_bias.device)
        # No dropout, or it would differ from its frozen copy at once.
        self.network.eval().requires_grad_(False)
        meanings = self.network.text.meanings
        for parameter in (*self.groups()[0], meanings):
            parameter.requires_grad_()
        rows = torch.isin(torch.arange(len(meanings)) // len(SIDES), self._new)
        meanings.register_hook(rows[:, None].to(meanings.device).mul)

    def groups(self) -> tuple[list[nn.Parameter], list[dict[str, Any]]]:
        """Only the denoiser's matrices and the new actions' features are trained."""
        meanings = {"params": [self.network.text.meanings], "lr": _MEANING_LR, "weight_decay": 0.0}
        return super().groups()[0], [meanings]

    def new_frames(self, given: Conditions) -> Tensor:
        """[batch, frames] flags of the steps that ask for a new action, and their joins."""
        frames = torch.arange(given.known.shape[1], device=given.known.device)[:, None]
        asked = (given.step_labels[..., :1] == self._new.to(frames.device)).any(dim=-1)
        starts, stops = given.step_times[:, None].unbind(dim=-1)
        return (asked[:, None] & (starts - _JOIN <= frames) & (frames < stops + _JOIN)).any(dim=-1)

    def loss(self, network: Network, batch: Batch, generator: torch.Generator) -> Tensor:
        """Outside the new actions, the error is from the frozen copy's estimate.

        So known actions begin with no error and stay where they are. Training on the model's own
        samples would instead narrow each action to those few, and guide them twice over.
        """

        def estimate(noisy: Tensor, t: Tensor, given: Conditions) -> Tensor:
            found = network.estimate(noisy, t, given)
            drifted = batch.motion + _DRIFT_GAIN * (found - self._frozen.estimate(noisy, t, given))
            learnt = unguided(network, found, noisy, t, given)
            return torch.where(self.new_frames(given)[..., None], learnt, drifted)

        return flow_loss(estimate, batch, generator)
