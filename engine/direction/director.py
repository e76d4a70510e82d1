"""The `studio` network behind the `Generator`'s interface."""

from collections.abc import Mapping

import numpy as np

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

    def doubts(self, script: Script) -> dict[int, str]:
        return doubts(script, self.language)

    def performance(
        self, script: Script, seed: int, fixed: Mapping[int, float], sampling: Sampling
    ) -> Performance:
        side = SIDES[np.random.default_rng(seed).integers(2)]
        timeline = lay_out(script, self.language, side, fixed)
        description = self.language.description(script.description)
        return Performance(self._network, sampling, timeline, description, seed)
