"""The protocol: which motions are made, and how often each figure is measured."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.errors import FineMotionError, located
from engine.evaluation import metrics
from engine.evaluation.config import GROUP, Protocol
from engine.evaluation.evaluator import STRIDE, Evaluator
from engine.evaluation.metrics import Estimate
from engine.humanml3d import body, features
from engine.humanml3d.dataset import Sample, Text

REAL, SHUFFLED, HALVES = "Real motion", "Real motion, shuffled text", "Two halves of real motion"
_TOES = [body.INDEX["LeftToeBase"], body.INDEX["RightToeBase"]]


@dataclass(frozen=True)
class Request:
    """All that a model is told. It never sees the real motion."""

    text: Text
    frames: int  # the real motion's length, at 20 fps
    seed: int


# A model under test: for each request, [frames, 263] features that are not normalised.
Maker = Callable[[Sequence[Request]], Sequence[np.ndarray]]
Figures = dict[str, float]
Row = dict[str, Estimate]
# Gives a draw's figures, from a store or by measuring them.
Keeper = Callable[[int, Callable[[], list[Figures]]], list[Figures]]


def _artefacts(motions: Sequence[np.ndarray]) -> Figures:
    joints = [features.to_joints(motion) for motion in motions]
    slides = [metrics.foot_slide(body.placed(each)[:, _TOES], body.FPS) for each in joints]
    jerks = [metrics.jerk(each, body.FPS) for each in joints]
    return {"foot_slide": float(np.mean(slides)), "jerk": float(np.mean(jerks))}


def _matching(motions: np.ndarray, texts: np.ndarray, rng: np.random.Generator) -> Figures:
    tops = metrics.r_precision(motions, texts, rng)
    return {
        **{f"top_{n}": float(top) for n, top in enumerate(tops, start=1)},
        "mm_distance": metrics.mm_distance(motions, texts),
    }


def _row(draws: Sequence[Sequence[Figures]]) -> Row:
    """Repeats on one draw share their motions, so with several draws each counts once."""
    names = draws[0][0]
    if len(draws) == 1:
        return {name: Estimate.of([figures[name] for figures in draws[0]]) for name in names}
    return {
        name: Estimate.of([float(np.mean([figures[name] for figures in draw])) for draw in draws])
        for name in names
    }


def check_enough(samples: Sequence[Sample]) -> None:
    if len(samples) < GROUP:
        raise FineMotionError(f"scoring needs {GROUP} motions or more, not {len(samples)}")


class Bench:
    """One evaluator, test set and protocol. Every model meets the same texts, seeds and groups."""

    def __init__(self, evaluator: Evaluator, samples: Sequence[Sample], protocol: Protocol) -> None:
        check_enough(samples)
        self._evaluator, self._samples, self._protocol = evaluator, samples, protocol
        count = min(protocol.draws or protocol.repeats, protocol.repeats)
        self._repeats = [range(draw, protocol.repeats, count) for draw in range(count)]
        # Each draw takes a motion's next caption.
        firsts = self._rng(0).integers(2**20, size=len(samples))
        seeds = self._rng(1).integers(2**31, size=(count, len(samples)))
        self._requests = [
            [
                Request(each.texts[(first + draw) % len(each.texts)], len(each.features), int(seed))
                for each, first, seed in zip(samples, firsts, seeds[draw], strict=True)
            ]
            for draw in range(count)
        ]
        self._texts = [evaluator.embed_texts([r.text for r in draw]) for draw in self._requests]
        self._real = evaluator.embed_motions([each.features for each in samples])

    def _rng(self, purpose: int, repeat: int = 0) -> np.random.Generator:
        return np.random.default_rng([self._protocol.seed, purpose, repeat])

    def _figures(self, motions: np.ndarray, draw: int, fixed: Figures) -> list[Figures]:
        return [
            _matching(motions, self._texts[draw], self._rng(2, repeat))
            | {"diversity": metrics.diversity(motions, self._rng(3, repeat))}
            | fixed
            for repeat in self._repeats[draw]
        ]

    def references(self) -> dict[str, Row]:
        """The best that a model could do, chance, and the FID that sampling alone gives."""
        real, fixed = self._real, _artefacts([each.features for each in self._samples])
        rows = defaultdict(list)
        for draw, repeats in enumerate(self._repeats):
            rows[REAL].append(self._figures(real, draw, fixed))
            shuffled, halves = [], []
            for repeat in repeats:
                rng = self._rng(4, repeat)
                shuffled.append(_matching(real, rng.permutation(self._texts[draw]), rng))
                halves.append({"fid": metrics.fid(*np.array_split(rng.permutation(real), 2))})
            rows[SHUFFLED].append(shuffled)
            rows[HALVES].append(halves)
        return {name: _row(draws) for name, draws in rows.items()}

    def _draw(self, make: Maker, draw: int) -> list[Figures]:
        motions = _made(make, self._requests[draw])
        embedded = self._evaluator.embed_motions(motions)
        fixed = {"fid": metrics.fid(embedded, self._real)} | _artefacts(motions)
        return self._figures(embedded, draw, fixed)

    def score(self, make: Maker, kept: Keeper = lambda _, measure: measure()) -> Row:
        draws = [kept(n, partial(self._draw, make, n)) for n in range(len(self._requests))]
        return _row(draws) | self._multimodality(make)

    def _multimodality(self, make: Maker) -> Row:
        protocol, rng = self._protocol, self._rng(5)
        takes = []
        for place in rng.permutation(len(self._samples))[: protocol.mm_texts]:
            asked, seeds = self._requests[0][place], rng.integers(2**31, size=protocol.mm_takes)
            requests = [Request(asked.text, asked.frames, int(seed)) for seed in seeds]
            takes.append(self._evaluator.embed_motions(_made(make, requests)))
        if not takes:
            return {}
        values = [metrics.multimodality(np.stack(takes), rng) for _ in range(protocol.repeats)]
        return {"multimodality": Estimate.of(values)}

    def table(self, makers: Mapping[str, Maker]) -> dict[str, Row]:
        rows = self.references()
        for name, make in makers.items():
            with located(name):
                rows[name] = self.score(make)
        return rows


def _made(make: Maker, requests: Sequence[Request]) -> Sequence[np.ndarray]:
    motions = make(requests)
    if len(motions) != len(requests):
        raise FineMotionError(f"the model made {len(motions)} motions for {len(requests)} texts")
    for motion, request in zip(motions, requests, strict=True):
        shaped = motion.shape[1:] == (features.WIDTH,) and len(motion) >= STRIDE
        if not (shaped and np.isfinite(motion).all()):
            raise FineMotionError(
                f"the motion for {request.text.caption[:60]!r} must be finite, and "
                f"[{STRIDE} or more frames, {features.WIDTH}]"
            )
    return motions
