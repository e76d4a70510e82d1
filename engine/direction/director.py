"""The `studio` network behind the `Generator`'s interface."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from engine.direction.acts import clauses_of
from engine.direction.doubts import doubts
from engine.direction.performing import Performance
from engine.direction.timeline import lay_out
from engine.model.language import Language
from engine.model.network import Network
from engine.model.sampler import Sampling
from engine.model.text import TextEncoder
from engine.model.vocabulary import SIDES
from engine.script import Script


class StudioDirector:
    def __init__(self, network: Network, encoder: TextEncoder) -> None:
        self.language, self._network = Language(network, encoder), network
        self.vocabulary = network.config.vocabulary

    def read_ahead(self, scripts: Sequence[Script]) -> None:
        descriptions = [script.description for script in scripts if script.description.strip()]
        steps = [step.text for script in scripts for step in script.steps]
        self.language.read_ahead(chain(steps, *map(clauses_of, descriptions)), descriptions)

    def doubts(self, script: Script) -> dict[int, str]:
        self.read_ahead([script])
        return doubts(script, self.language)

    def performance(
        self, script: Script, seed: int, fixed: Mapping[int, float], sampling: Sampling
    ) -> Performance:
        self.read_ahead([script])
        side = SIDES[np.random.default_rng(seed).integers(2)]
        timeline = lay_out(script, self.language, side, fixed)
        description = self.language.description(script.description)
        return Performance(self._network, sampling, timeline, description, seed)
