"""Batches of training windows: stitched sequences, and real takes with their own transitions."""

from collections import defaultdict
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from engine.model import features, text
from engine.model.network import Conditions
from engine.model.vocabulary import Label, Vocabulary
from engine.planning.measures import degrees_in
from engine.training.library import STORED_FPS, STRIDE, Library, Source
from engine.training.pack import Pack
from engine.training.pieces import join
from engine.training.stitching import Stitcher

_REAL_SHARE = 0.15
_NO_TEXT_SHARE = 0.08  # for guidance
_DESCRIBED_SHARE = 0.45
_KNOWN_SHARE = 0.3
_STRAY_TEXT_SHARE = 0.2  # a neighbour or the description may overrule a step's own words
_MOST_STEPS = 7
_MOST_TOKENS = 14


@dataclass(frozen=True, eq=False)
class _Window:
    motion: np.ndarray  # [frames, width]
    weights: np.ndarray  # [frames]
    source_fps: np.ndarray  # [frames]
    steps: list[tuple[Label, float, float]]  # with first frame and the one past the last
    captions: list[int]


@dataclass(frozen=True)
class Batch:
    motion: Tensor  # [batch, frames, width]
    weights: Tensor  # [batch, frames], in the loss
    by_head: Tensor  # [batch, frames], flags of where the action is one of the head
    given: Conditions

    def to(self, device: torch.device) -> Batch:
        return Batch(*(getattr(self, each.name).to(device) for each in fields(self)))

    def repeated(self, times: int) -> Batch:
        tensors = (self.motion, self.weights, self.by_head, *self.given.tensors())
        motion, weights, by_head, *given = (torch.cat([each] * times) for each in tensors)
        return Batch(motion, weights, by_head, Conditions(*given))


def _in_turn(
    label: Label, count: int, first: float, stop: float
) -> list[tuple[Label, float, float]]:
    """An action that is done `count` times is that many steps, as it is in generation."""
    return [(label, a, b) for a, b in pairwise(np.linspace(first, stop, count + 1))]


def _known(frames: int, rng: np.random.Generator) -> np.ndarray:
    """[frames, parts]: a start to continue, both ends, key poses, or the path."""
    known = np.zeros((frames, len(features.PARTS)), dtype=bool)
    kind = rng.random()
    if kind < 0.35:
        known[: rng.integers(2, frames // 2)] = True
    if 0.12 < kind < 0.45:
        known[-rng.integers(2, frames // 3) :] = True
    if 0.4 <= kind < 0.78:
        known[rng.integers(frames, size=rng.integers(1, 5)), 1:] = True
    known[:, 0] |= kind >= 0.72
    return known


def _smooth_path(motion: np.ndarray) -> None:
    """A drawn path has none of the sway of a real one."""
    motion[:, features.RATES] = gaussian_filter1d(motion[:, features.RATES], 3, axis=0)


class Samples:
    def __init__(self, pack: Pack, split: str, vocabulary: Vocabulary, frames: int) -> None:
        self._pack = replace(pack, clips={})  # a worker needs only the library's copy of them
        self._vocabulary, self._frames = vocabulary, frames
        as_captured = any(action.as_captured for action in pack.actions.values())
        self._real_share = _REAL_SHARE * (2 if as_captured else 1)
        self._library = Library(pack, split)
        self._stitcher = Stitcher(self._library, pack.actions)
        self._phrases = defaultdict(list)
        for index, phrase in enumerate(pack.phrases):
            # No segment is sure to have a text's angle; generation steers to it instead.
            if phrase.split == "train" and degrees_in(phrase.text) is None:
                self._phrases[phrase.label].append(index)
        self._descriptions = defaultdict(list)
        for index, description in enumerate(pack.descriptions):
            self._descriptions[description.action or description.take].append(index)

    def _stitched(self, rng: np.random.Generator) -> _Window:
        first = int(rng.integers(20)) * (rng.random() < 0.4)  # most windows open with a step
        steps, edges = self._stitcher.sequence(first + self._frames, rng)
        pieces = [piece for step in steps for piece in step.pieces]
        motion, weights = join(pieces)
        rates = np.repeat([piece.fps for piece in pieces], [len(piece) for piece in pieces])
        edges -= first
        timed = [
            each
            for step, times in zip(steps, pairwise(edges), strict=True)
            for each in _in_turn(step.label, step.repeats, *times)
        ]
        shown = slice(-edges[0], self._frames - edges[0])
        return _Window(motion[shown], weights[shown], rates[shown], timed, [])

    def _real(self, rng: np.random.Generator) -> _Window | None:
        """A window around one segment, with whichever others fit beside it. Gaps have no text."""
        sources = self._library.by_action[self._stitcher.draw_action(rng)]
        centre = sources[rng.integers(len(sources))]
        length = self._frames * STRIDE
        # Only these windows show a long one-off action at its own pace, so it need not fill them.
        must_fill = not self._pack.actions[centre.segment.action].as_captured
        if (
            centre.direction < 0
            or centre.segment.part != "body"
            or (must_fill and centre.last - centre.first < 0.8 * length)
        ):
            return None
        start = centre.start + rng.random() * (centre.end - length - centre.start)
        start = max(centre.first, min(start, centre.last - length))
        times = start + STRIDE * np.arange(self._frames)

        others = [
            s for s in self._library.by_take[centre.segment.take] if s.mirrored == centre.mirrored
        ]
        chosen: list[Source] = []
        for each in (centre, *(others[n] for n in rng.permutation(len(others)))):
            shown = each.segment.part == "body" and start < each.end and each.start < times[-1]
            apart = all(
                min(each.end, c.end) - max(each.start, c.start) < 4 * STRIDE for c in chosen
            )
            if shown and apart and each.direction > 0:
                chosen.append(each)
        chosen.sort(key=lambda each: each.start)
        edges = (
            np.array([(each.start, each.end) for each in chosen]).reshape(-1, 2) - start
        ) / STRIDE
        for before, after in pairwise(edges):
            if after[0] - before[1] < 0.7 * features.FPS:
                before[1] = after[0] = (before[1] + after[0]) / 2
        # Unlabelled frames may be climbing or glitching, so they count only beside labelled ones.
        frames = np.arange(self._frames)[:, None]
        weights = ((edges[:, 0] - 6 < frames) & (frames < edges[:, 1] + 6)).any(axis=1)
        if must_fill and weights.mean() < 0.6:
            return None

        steps = []
        for each, (first, stop) in zip(chosen, edges, strict=True):
            name = each.segment.action
            label = self._pack.actions[name].label(name, each.side)
            steps += _in_turn(label, each.segment.count, first, stop)
        middle_s = (times.mean() - centre.first) / STORED_FPS
        captions = [
            index
            for index in self._descriptions[centre.segment.take]
            if self._pack.descriptions[index].start_s
            <= middle_s
            <= self._pack.descriptions[index].end_s
        ]
        motion, rates = self._library.play(centre, times), np.full(self._frames, centre.fps)
        return _Window(motion, weights & (times <= centre.last), rates, steps, captions)

    def _as_told(self, label: Label, rng: np.random.Generator) -> Label:
        """The label, or now and then a more general one that is true of the same motion."""
        also = self._pack.actions[label.body].also if label.body else ""
        if also in self._pack.actions and rng.random() < 0.2:
            label = label._replace(body=also)
        if label == ("stand", "", "", "") and rng.random() < 0.08:
            return Label("", "", "")  # asked for something unknown, the figure just stands
        return label

    def _phrase(self, label: Label, rng: np.random.Generator) -> int:
        """As a rule, any text that is true of the label, or of one of its two actions."""
        body, arms, side, body_side = label
        texts = self._phrases[Label(body, arms, side or body_side)]
        if body and arms and (not texts or rng.random() < 0.5):
            texts = self._phrases[Label(body, "", body_side)] + self._phrases[Label("", arms, side)]
        elif side:
            texts = texts + self._phrases[Label(body, arms, "")]
        if not texts or rng.random() < _STRAY_TEXT_SHARE:
            return int(rng.integers(len(self._pack.phrases)))
        return texts[rng.integers(len(texts))]

    def _describe(
        self, window: _Window, labels: list[Label], rng: np.random.Generator
    ) -> int | None:
        """The take's own caption, or else perhaps a sentence about one of the steps."""
        if window.captions or not labels or rng.random() > _DESCRIBED_SHARE:
            return int(rng.choice(window.captions)) if window.captions else None
        if rng.random() < 0.35:  # a stale one, as after the steps have been edited
            return int(rng.integers(len(self._pack.descriptions)))
        place = int(rng.integers(len(labels)))
        name = labels[place].action
        if not self._descriptions[name]:
            return None
        return int(rng.choice(self._descriptions[name]))

    def batch(self, size: int, rng: np.random.Generator) -> Batch:
        means = np.zeros((size, _MOST_STEPS, text.WIDTH), np.float32)
        numbers = np.zeros((size, _MOST_STEPS, 4), np.int64)
        times = np.zeros((size, _MOST_STEPS, 2), np.float32)
        worded = np.zeros((size, _MOST_STEPS), bool)
        tokens = np.zeros((size, _MOST_TOKENS, text.WIDTH), np.float32)
        described = np.zeros((size, _MOST_TOKENS), bool)
        known = np.zeros((size, self._frames, len(features.PARTS)), bool)
        windows, by_head = [], np.zeros((size, self._frames), bool)
        for row in range(size):
            tries = (self._real(rng) for _ in range(5 * (rng.random() < self._real_share)))
            window = next(filter(None, tries), None) or self._stitched(rng)
            windows.append(window)
            if rng.random() < _KNOWN_SHARE:
                known[row] = _known(self._frames, rng)
                if known[row, :, 0].all() and rng.random() < 0.6:
                    _smooth_path(window.motion)
            if rng.random() < _NO_TEXT_SHARE:
                continue
            steps = [step for step in window.steps if step[2] > 0][:_MOST_STEPS]
            labels = [label for label, _, _ in steps]
            if (index := self._describe(window, labels, rng)) is not None:
                sentence = np.roll(self._pack.description_tokens[index], 1, axis=0)[:_MOST_TOKENS]
                tokens[row, : len(sentence)], described[row, : len(sentence)] = sentence, True
            for place, label in enumerate(labels):
                told = self._as_told(label, rng)
                means[row, place] = self._pack.phrase_means[self._phrase(told, rng)]
                numbers[row, place] = self._vocabulary.numbers(told)
                times[row, place], worded[row, place] = steps[place][1:], True
                if any(
                    self._pack.actions[name].head
                    for name in label[:2]
                    if name in self._pack.actions
                ):
                    by_head[row, slice(*times[row, place].clip(0).astype(int))] = True

        def stacked(name: str) -> Tensor:
            return torch.from_numpy(np.array([getattr(w, name) for w in windows], np.float32))

        parts = (means, numbers, times, worded, tokens, described, stacked("source_fps"), known)
        given = Conditions(*map(torch.as_tensor, parts))
        return Batch(stacked("motion"), stacked("weights"), torch.from_numpy(by_head), given)
