"""A `Generator` as a model under test."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from engine.errors import FineMotionError, NotEnglish
from engine.evaluation.scoring import Request
from engine.generator import Generator
from engine.humanml3d import body, features
from engine.humanml3d.dataset import FRAMES
from engine.motion import editing
from engine.planning import BuiltinPlanner
from engine.script import SHORTEST_STEP_S, Script, Step


class StudioMaker:
    """Performs a text's own steps, or else those that the built-in planner writes for its caption.

    With `own_steps` it always plans. The model chooses the lengths, unless `true_lengths` shares
    the real one out among the steps.
    """

    def __init__(
        self, generator: Generator, true_lengths: bool = False, own_steps: bool = False
    ) -> None:
        self.refused: set[str] = set()  # captions that had to be performed as one step
        self._generator, self._true_lengths = generator, true_lengths
        self._own_steps = own_steps

    def __call__(self, requests: Sequence[Request]) -> list[np.ndarray]:
        progress = tqdm(requests, "Motions", unit="clip", leave=False, disable=None)
        with warnings.catch_warnings(action="ignore", category=NotEnglish):  # captions have typos
            return [self._make(request) for request in progress]

    def _make(self, request: Request) -> np.ndarray:
        caption = request.text.caption
        try:
            given = () if self._own_steps else request.text.steps
            return self._perform(given or BuiltinPlanner().plan(caption).steps, request)
        except FineMotionError:
            self.refused.add(caption)
            return self._perform((Step("", caption),), request)

    def _perform(self, steps: tuple[Step, ...], request: Request) -> np.ndarray:
        if self._true_lengths:
            seconds = max(request.frames / body.FPS / len(steps), SHORTEST_STEP_S)
            steps = tuple(replace(step, seconds=seconds) for step in steps)
        clip = self._generator.generate(Script(request.text.caption, steps), request.seed)
        return features.from_clip(editing.cut(clip.resampled(body.FPS), 0, FRAMES[-1]))
