"""Performances of one action, drawn from the library to follow on from a given state."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.random import Generator as Rng

from engine.model import features
from engine.training.labels import Action
from engine.training.library import STORED_FPS, STRIDE, Library, Source
from engine.training.pieces import MARGIN, Piece, frames_in, gap, overlaid

_ENTRY_EVERY = 4  # stored frames
_LONGEST_ONE_OFF_S = 4.2
State = np.ndarray | None  # None at the start of a sequence


class Pool(NamedTuple):
    """Names the segments that may stand in for each other."""

    action: str
    side: str = ""
    repeats: int = 1
    arms_only: bool = False  # those whose arms will do, whatever the rest of the body does


STANDING = Pool("stand")


class _Entries(NamedTuple):
    """Places where a piece can begin."""

    sources: list[Source]
    times: np.ndarray
    states: np.ndarray
    odds: np.ndarray  # cumulative


class Performer:
    def __init__(self, library: Library, actions: dict[str, Action]) -> None:
        self._library, self._actions = library, actions
        pools = defaultdict(list)
        for name, sources in library.by_action.items():
            for source in sources:
                if source.segment.part != "arms":
                    pools[Pool(name, source.side, source.segment.count)].append(source)
                if actions[name].arms:
                    pools[Pool(name, source.side, arms_only=True)].append(source)
        self.sizes = {pool: len(sources) for pool, sources in pools.items()}
        self._entries = {pool: self._find_entries(sources) for pool, sources in pools.items()}

    def _find_entries(self, pool: list[Source]) -> _Entries:
        """Finely captured sources are drawn more often, and long ones not in proportion."""
        sources, times, odds = [], [], []
        for source in pool:
            ongoing = self._actions[source.segment.action].ongoing
            latest = source.end - 1.6 * STORED_FPS if ongoing else source.start
            later = np.arange(source.start, latest, max(_ENTRY_EVERY, source.seconds))[1:]
            weight = (source.fps * (source.seconds if ongoing else 1)) ** 0.5 / (1 + len(later))
            sources += [source] * (1 + len(later))
            times += [source.start, *later]
            odds += [weight * (1 + len(later) / 4), *[weight] * len(later)]  # starts are precious
        states = np.array(list(map(self._library.state, sources, times, strict=True)))
        return _Entries(sources, np.array(times), states, np.cumsum(odds))

    def distance(self, pool: Pool, state: np.ndarray) -> float:
        """The gap from `state` to the nearest way into the pool."""
        entries = self._entries.get(pool)
        return float(gap(entries.states, state).min()) if entries else np.inf

    def _enter(self, pool: Pool, state: State, rng: Rng) -> tuple[Source, float]:
        """Of a few random ways in, the one nearest to `state`."""
        entries, action = self._entries[pool], self._actions[pool.action]
        tries = 1 if state is None else 20 if action.ongoing or action.recovers else 3
        drawn = np.searchsorted(entries.odds, rng.random(tries) * entries.odds[-1])
        best = drawn[0 if state is None else gap(entries.states[drawn], state).argmin()]
        return entries.sources[best], entries.times[best]

    def _cut(
        self, source: Source, start: float, end: float, frames: int, hold: int, rng: Rng
    ) -> Piece:
        piece = self._library.piece(source, start, end, frames, hold)
        if source.segment.part == "legs" and STANDING in self.sizes:
            relaxed = self.keep_on(STANDING, None, len(piece) + 2 * MARGIN, rng)
            return overlaid([piece], relaxed, features.arm_columns(""))
        return piece

    def keep_on(self, pool: Pool, state: State, frames: int, rng: Rng) -> list[Piece]:
        """An ongoing action, for `frames` frames or up to `2 * MARGIN` fewer."""
        pieces: list[Piece] = []
        speed = STRIDE * rng.uniform(0.92, 1.1)
        while frames > 2 * MARGIN or not pieces:
            source, start = self._enter(pool, state, rng)
            length = max(MARGIN + 2, min(frames, int((source.end - start) / speed)))
            pieces.append(self._cut(source, start, start + length * speed, length, 0, rng))
            state, frames = pieces[-1].end, frames - length
        return pieces

    def _once(self, source: Source, rng: Rng, hold: int = 0) -> Piece:
        """A one-off action at a slightly different speed, with some of the idle time around it."""
        segment = source.segment
        lead, trail = rng.random(2) ** 2 * (min(0.5, segment.lead_s), segment.trail_s)
        seconds = source.seconds * float(np.exp(rng.uniform(-0.2, 0.2)))
        if seconds > 2.6 * segment.count:
            seconds = rng.uniform(1.9, min(seconds, _LONGEST_ONE_OFF_S)) * segment.count
        seconds *= 1 + (lead + trail) / source.seconds
        start = source.start - source.direction * lead * STORED_FPS
        end = source.end + source.direction * trail * STORED_FPS
        return self._cut(source, start, end, frames_in(seconds), hold, rng)

    def perform(self, pool: Pool, state: State, rng: Rng) -> list[Piece]:
        action = self._actions[pool.action]
        if action.ongoing:
            seconds = rng.uniform(0.6, 2.5) if pool == STANDING else rng.uniform(1.3, 4.0)
            return self.keep_on(pool, state, frames_in(seconds), rng)
        if pool.repeats > 1 and (pool not in self.sizes or rng.random() < 0.5):
            pieces = []
            for _ in range(pool.repeats):
                pieces.append(self._once(self._enter(pool._replace(repeats=1), state, rng)[0], rng))
                state = pieces[-1].end
            return pieces
        source, _ = self._enter(pool, state, rng)
        spare = max(0.0, rng.uniform(1.0, 2.8) - source.seconds)
        if action.stays:
            return [self._once(source, rng, hold=2 + round(spare * features.FPS))]
        pieces = [self._once(source, rng)]
        if spare > 0.35 and rng.random() < 0.7 and STANDING in self.sizes:
            pieces += self.keep_on(STANDING, pieces[0].end, frames_in(spare), rng)
        return pieces

    def lay_arms_over(self, body: list[Piece], name: str, side: str, rng: Rng) -> Piece:
        """`body`, with an action of the arms in place of its own."""
        pool, frames = Pool(name, side, arms_only=True), sum(map(len, body))
        columns = features.overlaid_columns(side, self._actions[name].head)
        if self._actions[name].ongoing:
            return overlaid(body, self.keep_on(pool, None, frames + 2 * MARGIN, rng), columns)
        source, _ = self._enter(pool, None, rng)
        moving = min(frames, frames_in(source.seconds * rng.uniform(0.8, 1.3)))
        arms = self._library.piece(source, source.start, source.end, moving, frames - moving + 1)
        return overlaid(body, [arms], columns)
