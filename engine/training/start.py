"""The network that a run starts from: new, or warm from earlier weights."""

from dataclasses import replace
from itertools import product

from engine.model.network import Network, NetworkConfig
from engine.model.vocabulary import PHASES, SIDES, Vocabulary
from engine.training.habits import habit_of
from engine.training.pack import Pack


def vocabulary_of(pack: Pack, earlier: Vocabulary) -> Vocabulary:
    """`earlier`, with the pack's actions added, each in the list where the pack has it."""

    def extended(names: tuple[str, ...], arms: bool) -> tuple[str, ...]:
        every = dict.fromkeys([*names, *pack.actions])
        return tuple(n for n in every if n not in pack.actions or pack.actions[n].arms == arms)

    habits = {**earlier.habits, **{name: habit_of(pack, name) for name in pack.actions}}
    return Vocabulary(extended(earlier.body, False), extended(earlier.arms, True), habits)


def _rows(vocabulary: Vocabulary) -> dict[str, list[object]]:
    """For each tensor that has rows for actions, what each row stands for."""
    lists = (vocabulary.body, vocabulary.arms)
    names = [name or kind for kind, each in enumerate(lists) for name in each]
    return {
        "text.meanings": [*product(names, SIDES)],
        "reader.judge.4.weight": [*names, *product(["side"], SIDES)],
        "reader.judge.4.bias": [*names, *product(["side"], SIDES)],
        "reader.centres": [*vocabulary.actions],
        "reader.own_phases.weight": [*product(vocabulary.actions, PHASES)],
    }


def _grow(network: Network, earlier: Network) -> None:
    """Copy `earlier` into `network`, which knows all of its actions."""
    old, new = _rows(earlier.config.vocabulary), _rows(network.config.vocabulary)
    weights = network.state_dict()
    for name, tensor in earlier.state_dict().items():
        weights[name][list(map(new[name].index, old[name])) if name in old else ...] = tensor


def starting_network(pack: Pack, start: Network | NetworkConfig) -> Network:
    """`start`, with room for any action of the pack that it does not know."""
    config = start.config if isinstance(start, Network) else start
    network = Network(replace(config, vocabulary=vocabulary_of(pack, config.vocabulary)))
    if isinstance(start, Network):
        _grow(network, start)
    return network
