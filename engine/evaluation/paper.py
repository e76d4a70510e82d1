"""A `paper` network as a model under test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from engine.errors import FineMotionError
from engine.evaluation.scoring import Request
from engine.humanml3d.dataset import Text
from engine.paper.config import FRAMES, PaperConfig
from engine.paper.network import PaperNetwork
from engine.paper.prompts import Prompter
from engine.paper.sampling import sample


@dataclass(frozen=True)
class PaperMaker:
    """It is told each real motion's length, as in the published protocol."""

    network: PaperNetwork
    prompter: Prompter
    config: PaperConfig
    detailed: bool = False  # the steps, run together, take the caption's place

    def __call__(self, requests: Sequence[Request]) -> list[np.ndarray]:
        texts = [each.text for each in requests]
        if (self.detailed or self.config.fusion != "caption") and not all(t.steps for t in texts):
            raise FineMotionError("this model reads step lists; give it some with --fine")
        if self.detailed:
            texts = [Text("", text.steps) for text in texts]
        order = sorted(range(len(requests)), key=lambda n: requests[n].frames)
        made: dict[int, np.ndarray] = {}
        size = 32 if self.network.mean.is_cpu else 256
        for first in tqdm(range(0, len(order), size), "Motions", leave=False, disable=None):
            some = order[first : first + size]
            wanted = [(texts[n], min(requests[n].frames, FRAMES), requests[n].seed) for n in some]
            motions = sample(self.network, self.prompter, self.config, wanted)
            made |= dict(zip(some, motions, strict=True))
        return [made[n] for n in range(len(requests))]
