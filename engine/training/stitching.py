"""Sequences of steps that nobody performed, stitched from segments whose poses and speeds meet."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.model import features
from engine.training.labels import Action
from engine.training.library import MARGIN, STORED_FPS, Library, Piece, Source, states

BLENDED_WEIGHT = 0.15  # of the loss on cross-faded frames, which no person ever moved through
_ENTRY_EVERY = 4  # stored frames
_NEEDS_LINK = 14.0  # squared distance between states
_AT_REST = 0.5
_LONGEST_ONE_OFF_S = 4.2
_STRIDE = STORED_FPS / features.FPS


class Label(NamedTuple):
    body: str
    arms: str
    side: str
    repeats: int


@dataclass
class Stitched:
    """A step and the pieces that perform it."""

    label: Label
    pieces: list[Piece] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(map(len, self.pieces))


class _Entries(NamedTuple):
    """Places where a piece can begin."""

    sources: list[Source]
    times: np.ndarray
    states: np.ndarray
    odds: np.ndarray  # cumulative


def _end_state(piece: Piece) -> np.ndarray:
    return states(piece.motion[-MARGIN - 1], piece.motion[-MARGIN])


def _start_state(piece: Piece) -> np.ndarray:
    return states(piece.motion[MARGIN - 1], piece.motion[MARGIN])


def _gap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.square(first - second).sum(axis=-1)


def _frames(seconds: float) -> int:
    return max(MARGIN + 2, round(seconds * features.FPS))


def join(pieces: list[Piece]) -> tuple[np.ndarray, np.ndarray]:
    """The pieces cross-faded into [frames, width] features, and each frame's weight in the loss."""
    motion = np.concatenate([piece.motion[MARGIN:-MARGIN] for piece in pieces])
    weights, seam = np.ones(len(motion), dtype=np.float32), 0
    for before, after in zip(pieces, pieces[1:], strict=False):
        seam += len(before)
        gap = _gap(_end_state(before), _start_state(after))
        half = min(2 if gap < 1.5 else 3 if gap < 5 else MARGIN, len(before) // 2, len(after) // 2)
        share = (np.sin((np.arange(2 * half) + 0.5) * np.pi / (4 * half)) ** 2)[:, None]
        leaving = before.motion[len(before) + MARGIN - half :][: 2 * half]
        motion[seam - half : seam + half] = leaving + share * (
            after.motion[MARGIN - half :][: 2 * half] - leaving
        )
        weights[seam - half : seam + half] = BLENDED_WEIGHT
    return motion, weights


class Stitcher:
    def __init__(self, library: Library, actions: dict[str, Action]) -> None:
        self._library, self._actions = library, actions
        pools = defaultdict(list)
        for name, sources in library.by_action.items():
            for source in sources:
                count, whole = source.segment.count, source.segment.part == "body"
                pools[name, source.side, count, False].append(source)
                if whole:
                    pools[name, source.side, count, True].append(source)
        self._entries = {key: self._find_entries(pool) for key, pool in pools.items()}
        self._names = [n for n in actions if library.by_action.get(n) or n == "hold"]
        self._odds = np.cumsum([actions[name].share for name in self._names])
        self._carriers = [name for name in self._names if actions[name].carries]
        self._links = list(self._find_links())
        self._link_states = np.array(
            [[_start_state(piece), _end_state(piece)] for piece, _ in self._links]
        )

    def _find_entries(self, pool: list[Source]) -> _Entries:
        """Finely captured sources are drawn more often, and long ones not in proportion."""
        sources, times, found, odds = [], [], [], []
        for source in pool:
            ongoing = self._actions[source.segment.action].ongoing
            latest = source.end - min(1.6, source.seconds - 0.1) * STORED_FPS
            every = max(_ENTRY_EVERY, source.seconds)
            starts = np.arange(source.start, latest, every) if ongoing else np.array([source.start])
            sources += [source] * len(starts)
            times += starts.tolist()
            found += [self._library.state(source, start) for start in starts]
            weight = (source.fps * (source.seconds if ongoing else 1)) ** 0.5
            odds += [
                weight / len(starts) * (1 if n else 1 + len(starts) / 4) for n in range(len(starts))
            ]
        return _Entries(sources, np.array(times), np.array(found), np.cumsum(odds) / sum(odds))

    def _find_links(self) -> "list[tuple[Piece, bool]]":
        """Pieces that lead from one state to another, and whether they finish the step before."""
        links = []
        for name, sources in self._library.by_action.items():
            action = self._actions[name]
            for source in sources:
                if action.links:
                    frames = _frames(min(source.seconds * 0.8, 2.5))
                    links.append(
                        (self._library.piece(source, source.start, source.end, frames), False)
                    )
                elif action.plain:
                    piece = self._library.piece(
                        source, source.end - STORED_FPS, source.end, _frames(1)
                    )
                    if np.square(piece.motion[-MARGIN, features.RATES]).sum() < 2 * _AT_REST:
                        links.append((piece, True))
        return links

    def _enter(
        self, key: tuple[str, str, int, bool], state: np.ndarray | None, rng: np.random.Generator
    ) -> tuple[Source, float]:
        """Of a few random ways into an action, the one nearest to `state`."""
        entries = self._entries[key]
        tries = 1 if state is None else 20 if self._actions[key[0]].ongoing else 4
        drawn = np.searchsorted(entries.odds, rng.random(tries) * entries.odds[-1])
        best = drawn[0 if state is None else _gap(entries.states[drawn], state).argmin()]
        return entries.sources[best], entries.times[best]

    def _keep_on(
        self,
        key: tuple[str, str, int, bool],
        state: np.ndarray | None,
        frames: int,
        rng: np.random.Generator,
    ) -> list[Piece]:
        """About `frames` frames of an ongoing action."""
        pieces: list[Piece] = []
        speed = _STRIDE * rng.uniform(0.92, 1.1)
        while frames > 2 * MARGIN or not pieces:
            source, start = self._enter(key, state, rng)
            length = max(MARGIN + 2, min(frames, int((source.end - start) / speed)))
            pieces.append(self._library.piece(source, start, start + length * speed, length))
            state, frames = _end_state(pieces[-1]), frames - length
        return pieces

    def _once(self, source: Source, rng: np.random.Generator, hold: int = 0) -> Piece:
        """A one-off action at a slightly different speed, with some of the idle time around it."""
        lead, trail = rng.random(2) ** 2 * (min(0.5, source.segment.lead_s), source.segment.trail_s)
        seconds = source.seconds * np.exp(rng.uniform(-0.2, 0.25))
        if seconds > 3 * source.segment.count:
            seconds = rng.uniform(2.2, min(seconds, _LONGEST_ONE_OFF_S)) * source.segment.count
        seconds *= 1 + (lead + trail) / source.seconds
        start = source.start - source.direction * lead * STORED_FPS
        end = source.end + source.direction * trail * STORED_FPS
        return self._library.piece(source, start, end, _frames(seconds), hold)

    def _perform(
        self, name: str, side: str, count: int, state: np.ndarray | None, rng: np.random.Generator
    ) -> list[Piece]:
        action, key = self._actions[name], (name, side, count, True)
        if action.ongoing:
            seconds = rng.uniform(0.6, 2.5) if name == "stand" else rng.uniform(1.3, 4.0)
            return self._keep_on(key, state, _frames(seconds), rng)
        if count > 1 and (key not in self._entries or rng.random() < 0.4):
            pieces = []
            for _ in range(count):
                pieces.append(self._once(self._enter((name, side, 1, True), state, rng)[0], rng))
                state = _end_state(pieces[-1])
            return pieces
        source, _ = self._enter(key, state, rng)
        spare = max(0.0, rng.uniform(1.0, 2.8) - source.seconds)
        if action.stays:
            return [self._once(source, rng, hold=2 + round(spare * features.FPS))]
        pieces = [self._once(source, rng)]
        if spare > 0.35 and rng.random() < 0.7 and ("stand", "", 1, True) in self._entries:
            pieces += self._keep_on(
                ("stand", "", 1, True), _end_state(pieces[0]), _frames(spare), rng
            )
        return pieces

    def _lay_arms_over(
        self, pieces: list[Piece], name: str, side: str, rng: np.random.Generator
    ) -> Piece:
        """`pieces` as one, with an action of the arms in place of their own."""
        key, frames = (name, side, 1, False), sum(map(len, pieces))
        if self._actions[name].ongoing:
            arms = self._keep_on(key, None, frames + 2 * MARGIN, rng)
        else:
            source, _ = self._enter(key, None, rng)
            moving = min(frames, _frames(source.seconds * rng.uniform(0.8, 1.3)))
            arms = [
                self._library.piece(source, source.start, source.end, moving, frames - moving + 1)
            ]

        def whole(parts: list[Piece]) -> np.ndarray:
            return np.concatenate(
                [parts[0].motion[:MARGIN], join(parts)[0], parts[-1].motion[-MARGIN:]]
            )

        acting = [i for i, part in enumerate(features.PARTS) if part.endswith(f"{side.title()}Arm")]
        columns, motion = np.isin(features.PART_OF_COLUMN, acting), whole(pieces)
        motion[:, columns] = whole(arms)[: len(motion), columns]
        return Piece(motion, min(pieces[0].fps, arms[0].fps))

    def _step(
        self, name: str, state: np.ndarray | None, rng: np.random.Generator
    ) -> Stitched | None:
        action = self._actions[name]
        side = ("left", "right")[rng.integers(2)] * action.sided
        count = int(rng.integers(2, 5)) if action.counted and rng.random() < 0.1 else 1
        performed = self._entries.get((name, side, 1, True))
        if performed and not (action.arms and rng.random() > min(0.5, len(performed.sources) / 60)):
            label = Label("", name, side, 1) if action.arms else Label(name, "", side, count)
            return Stitched(label, self._perform(name, side, count, state, rng))
        carried = self._carriers and rng.random() < 0.3
        base = self._carriers[rng.integers(len(self._carriers))] if carried else "stand"
        if (base, "", 1, True) not in self._entries:
            return None
        if carried:
            pieces = self._perform(base, "", 1, state, rng)
        else:
            pieces = self._keep_on((base, "", 1, True), state, _frames(rng.uniform(1.3, 3.2)), rng)
        label = Label(base if carried else "", name, side, 1)
        return Stitched(label, [self._lay_arms_over(pieces, name, side, rng)])

    def _link(self, before: Stitched, after: Stitched, rng: np.random.Generator) -> float:
        """Put a real stop, rise or descent between two steps if it helps. Gives the gap left."""
        end, start = _end_state(before.pieces[-1]), _start_state(after.pieces[0])
        gap = float(_gap(end, start))
        if gap > _NEEDS_LINK and self._links:
            gaps = _gap(self._link_states[:, 0], end) + _gap(self._link_states[:, 1], start)
            best = (gaps * rng.uniform(1, 1.5, len(gaps))).argmin()
            piece, finishes = self._links[best]
            if gaps[best] < 0.7 * gap:
                if finishes and self._actions[before.label.body or before.label.arms].ongoing:
                    before.pieces.append(piece)
                else:
                    after.pieces.insert(0, piece)
                return float(gaps[best])
        return gap

    def draw_action(self, rng: np.random.Generator) -> str:
        return self._names[np.searchsorted(self._odds, rng.random() * self._odds[-1])]

    def sequence(self, frames: int, rng: np.random.Generator) -> list[Stitched]:
        """Random steps that last at least `frames` frames."""
        steps: list[Stitched] = []
        while sum(map(len, steps)) < frames:
            name, last = self.draw_action(rng), steps[-1] if steps else None
            posed = last and any(self._actions[a].stays for a in last.label[:2] if a)
            if last and posed and (name == "hold" or rng.random() < 0.08):
                pose = last.pieces[-1].motion[-MARGIN] * ~features.RATES
                held = np.tile(pose, (_frames(rng.uniform(0.6, 2)) + 2 * MARGIN, 1))
                steps.append(Stitched(Label("hold", "", "", 1), [Piece(held, last.pieces[-1].fps)]))
            elif name != "hold" and (
                step := self._step(name, last and _end_state(last.pieces[-1]), rng)
            ):
                if last:
                    self._link(last, step, rng)
                steps.append(step)
        return steps
