"""The network that a run starts from: new, or warm from earlier weights."""

from dataclasses import replace

import numpy as np
import torch

from engine.model.network import Network, NetworkConfig
from engine.model.vocabulary import Habit, Vocabulary
from engine.motion.rotations import heading
from engine.training.labels import Segment
from engine.training.pack import Pack

_MOST_MEASURED = 60  # segments an action


def _measures(pack: Pack, segment: Segment) -> tuple[float, float, float]:
    """Seconds, metres a second, and degrees turned toward the segment's side."""
    clip = pack.clips[segment.take]
    first, last = (
        min(len(clip) - 1, round(s * clip.fps)) for s in (segment.start_s, segment.end_s)
    )
    seconds, facing = (
        abs(segment.end_s - segment.start_s),
        heading(clip.local_rotations[:, 0], clip.fps),
    )
    metres = float(np.linalg.norm((clip.root[last] - clip.root[first])[[0, 2]]))
    toward = {"left": 1, "right": -1, "": 0}[segment.side]
    return seconds, metres / seconds, toward * np.degrees(facing[last] - facing[first])


def _habit(pack: Pack, name: str) -> Habit:
    action = pack.actions[name]
    segments = [s for s in pack.segments if s.action == name and s.count == 1]
    if not segments or name == "stand":
        return Habit()
    measured = [_measures(pack, s) for s in segments[:: 1 + len(segments) // _MOST_MEASURED]]
    seconds, speed, degrees = np.median(measured, axis=0).tolist()
    if action.ongoing:
        seconds = 2.0 if action.arms else 2.6
    return Habit(
        seconds=round(min(max(seconds + 0.4, 1.7), 4.0), 1),
        sided=action.sided,
        ongoing=action.ongoing,
        speed=round(speed, 2) * (speed > 0.35 and not action.arms),
        # People ask for turns in eighths of a circle.
        degrees=45.0 * round(degrees / 45) * bool(np.min(measured, axis=0)[2] > 20),
    )


def vocabulary_of(pack: Pack, earlier: Vocabulary) -> Vocabulary:
    """`earlier`, followed by whichever of the pack's actions it lacks."""

    def extended(names: tuple[str, ...], arms: bool) -> tuple[str, ...]:
        added = (name for name, action in pack.actions.items() if action.arms == arms)
        return tuple(dict.fromkeys([*names, *added]))

    habits = {**earlier.habits, **{name: _habit(pack, name) for name in pack.actions}}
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
