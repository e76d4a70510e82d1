"""The network that a run starts from: new, or warm from earlier weights."""

from dataclasses import replace

import torch

from engine.model.network import Network, NetworkConfig
from engine.model.vocabulary import Vocabulary
from engine.training.habits import habit_of
from engine.training.pack import Pack


def vocabulary_of(pack: Pack, earlier: Vocabulary) -> Vocabulary:
    """`earlier`, followed by whichever of the pack's actions it lacks."""

    def extended(names: tuple[str, ...], arms: bool) -> tuple[str, ...]:
        added = (name for name, action in pack.actions.items() if action.arms == arms)
        return tuple(dict.fromkeys([*names, *added]))

    habits = {**earlier.habits, **{name: habit_of(pack, name) for name in pack.actions}}
    return Vocabulary(extended(earlier.body, False), extended(earlier.arms, True), habits)


def _grow(network: Network, earlier: Network) -> None:
    """Copy `earlier` into `network`, whose two lists of actions each extend its own."""
    old, new = earlier.reader.sizes, network.reader.sizes

    def places(per_action: int, rest: int) -> torch.Tensor:
        body, arms = per_action * new[0], per_action * new[1]
        spans = ((0, per_action * old[0]), (body, per_action * old[1]), (body + arms, rest))
        return torch.cat([first + torch.arange(count) for first, count in spans])

    judged = places(1, old[2])
    rows = {
        "text.meanings": places(3, 0),
        "reader.judge.4.weight": judged,
        "reader.judge.4.bias": judged,
    }
    weights = network.state_dict()
    for name, tensor in earlier.state_dict().items():
        weights[name][rows.get(name, ...)] = tensor


def starting_network(pack: Pack, start: Network | NetworkConfig) -> Network:
    """`start`, with room for any action of the pack that it does not know."""
    config = start.config if isinstance(start, Network) else start
    network = Network(replace(config, vocabulary=vocabulary_of(pack, config.vocabulary)))
    if isinstance(start, Network):
        _grow(network, start)
    return network
