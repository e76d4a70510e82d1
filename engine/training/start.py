"""The network that a run starts from: new, or warm from earlier weights."""

from dataclasses import replace

import numpy as np
import torch

from engine.model.network import Network, NetworkConfig
from engine.training.pack import Pack


def _vocabulary(pack: Pack, earlier: tuple[str, ...], arms: bool) -> tuple[str, ...]:
    names = [name for name, action in pack.actions.items() if action.arms == arms]
    return tuple(dict.fromkeys(["", *earlier, *names]))


def _typical_seconds(pack: Pack, name: str) -> float | None:
    """How long a step of this action lasts when the user does not say."""
    lengths = [abs(s.end_s - s.start_s) for s in pack.segments if s.action == name and s.count == 1]
    if name in ("", "stand", "hold"):
        return 1.2
    if not lengths:
        return None
    if pack.actions[name].ongoing:
        return 2.4 if pack.actions[name].arms else 3.0
    return round(float(np.clip(np.median(lengths) + 0.4, 1.4, 4.0)), 1)


def _grow(network: Network, earlier: Network) -> None:
    """Copy `earlier` into `network`, whose two lists of actions each extend its own."""
    old, new = earlier.reader.sizes, network.reader.sizes

    def places(per_action: int, rest: int) -> torch.Tensor:
        body, arms = per_action * new[0], per_action * new[1]
        spans = ((0, per_action * old[0]), (body, per_action * old[1]), (body + arms, rest))
        return torch.cat([first + torch.arange(count) for first, count in spans])

    judged = places(1, sum(old[2:]))
    rows = {"text.meanings": places(3, old[3]), "typical_seconds": places(1, 0)}
    rows |= {"reader.judge.4.weight": judged, "reader.judge.4.bias": judged}
    weights = network.state_dict()
    for name, tensor in earlier.state_dict().items():
        weights[name][rows.get(name, ...)] = tensor


def starting_network(pack: Pack, start: Network | NetworkConfig) -> Network:
    """`start`, with room for any action of the pack that it does not know."""
    config = start.config if isinstance(start, Network) else start
    body = _vocabulary(pack, config.body_actions, arms=False)
    arms = _vocabulary(pack, config.arm_actions, arms=True)
    network = Network(replace(config, body_actions=body, arm_actions=arms))
    if isinstance(start, Network):
        _grow(network, start)
    for index, name in enumerate(body + arms):
        if seconds := _typical_seconds(pack, name):
            network.typical_seconds[index] = seconds
    return network
