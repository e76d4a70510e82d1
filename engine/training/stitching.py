"""Sequences of steps that nobody performed, stitched from segments whose poses and speeds meet."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator as Rng

from engine.errors import FineMotionError
from engine.model import features
from engine.model.vocabulary import Label
from engine.training.labels import Action
from engine.training.library import STORED_FPS, Library
from engine.training.performer import STANDING, Performer, Pool, State
from engine.training.pieces import MARGIN, Piece, frames_in, gap, overlaid

_NEEDS_LINK = 14.0  # gaps between states
_TOO_FAR = 45.0
_CARRIED_SHARE = 0.45  # of arm actions, done while the body does something else
_WIND_UP = 3  # frames
_COUNTED_SHARE = 0.15


@dataclass
class Stitched:
    """A step and the pieces that perform it."""

    label: Label
    pieces: list[Piece]
    repeats: int = 1  # the model is told of this many steps, one for each time

    def __len__(self) -> int:
        return sum(map(len, self.pieces))


class Stitcher:
    def __init__(self, library: Library, actions: dict[str, Action]) -> None:
        self._actions, self._performer = actions, Performer(library, actions)
        self._names = list(filter(self._can_perform, actions))
        if not self._names:
            raise FineMotionError(
                "a split of the pack has no label of the whole body to learn from"
            )
        self._odds = np.cumsum([actions[name].share for name in self._names])
        self._carriers = [name for name in self._names if actions[name].carries]
        self._overlays = [name for name in self._names if actions[name].arms]
        self._recoveries = [name for name in self._names if actions[name].recovers]
        self._links = list(self._find_links(library))
        self._link_states = np.array([(piece.start, piece.end) for piece, _ in self._links])

    def _can_perform(self, name: str) -> bool:
        pool, sizes = Pool(name, "left" * self._actions[name].sided), self._performer.sizes
        return pool in sizes or (STANDING in sizes and pool._replace(arms_only=True) in sizes)

    def _find_links(self, library: Library) -> Iterator[tuple[Piece, bool]]:
        """Pieces that lead from one state to another, and whether each is a coming to rest."""
        for name in self._names:
            for source in library.by_action[name]:
                if self._actions[name].links and source.segment.part == "body":
                    frames = frames_in(min(source.seconds * 0.8, 2.5))
                    yield library.piece(source, source.start, source.end, frames), False
                elif self._actions[name].plain:
                    last = library.piece(source, source.end - STORED_FPS, source.end, frames_in(1))
                    if last.ends_at_rest:
                        yield last, True

    def _link(self, before: Stitched, after: Stitched, rng: Rng) -> bool:
        """Put a real stop, rise or descent between two steps if it helps; do they now meet?"""
        end, start = before.pieces[-1].end, after.pieces[0].start
        direct = gap(end, start)
        if direct > _NEEDS_LINK and self._links:
            gaps = gap(self._link_states[:, 0], end) + gap(self._link_states[:, 1], start)
            best = (gaps * rng.uniform(1, 1.5, len(gaps))).argmin()
            piece, stops = self._links[best]
            if gaps[best] < 0.7 * direct:
                if stops and self._actions[before.label.action].ongoing and not before.label.arms:
                    before.pieces.append(piece)
                else:
                    after.pieces.insert(0, piece)
                return True
        return bool(direct < _TOO_FAR)

    def _side(self, name: str, rng: Rng) -> str:
        return ("left", "right")[rng.integers(2)] * self._actions[name].sided

    def _draw(self, names: list[str], rng: Rng) -> str:
        """One of `names` by its share, or "" if there are none."""
        odds = np.cumsum([self._actions[name].share for name in names])
        return names[np.searchsorted(odds, rng.random() * odds[-1])] if names else ""

    def _carrier(self, arms: str, rng: Rng) -> Pool:
        """An action of the body for these arms to be laid over."""
        name = self._draw([n for n in self._carriers if self._actions[n].may_carry(arms)], rng)
        return Pool(name, name and self._side(name, rng))

    def _with_arms(self, name: str, side: str, state: State, rng: Rng) -> Stitched | None:
        performer = self._performer
        body = self._carrier(name, rng) if rng.random() < _CARRIED_SHARE else Pool("")
        if body.action:
            pieces = performer.perform(body, state, rng)
        elif STANDING in performer.sizes:
            pieces = performer.keep_on(STANDING, state, frames_in(rng.uniform(1.3, 3.2)), rng)
        else:
            return None
        label = Label(body.action, name, side, body.side)
        return Stitched(label, [performer.lay_arms_over(pieces, name, side, rng)])

    def _step(self, name: str, state: State, rng: Rng) -> Stitched | None:
        action, performer, side = self._actions[name], self._performer, self._side(name, rng)
        whole_bodies = performer.sizes.get(Pool(name, side), 0) / (60 if action.stays else 10)
        if action.arms and rng.random() >= min(0.4, whole_bodies):
            return self._with_arms(name, side, state, rng)
        count = int(rng.integers(2, 5)) if action.counted and rng.random() < _COUNTED_SHARE else 1
        pool = Pool(name, side, count)
        if action.recovers and state is not None:
            # Somebody who is told to stand up, and already stands, does not sit down first.
            pool = min(pool, STANDING, key=lambda each: performer.distance(each, state))
        return Stitched(action.label(name, side), performer.perform(pool, state, rng), count)

    def _after_a_pose(self, last: Stitched, rng: Rng) -> Stitched | None:
        """Sometimes a step that holds all of the pose or a part of it, or one that leaves it."""
        choice, piece, label = rng.random(), last.pieces[-1], last.label
        if choice < 0.1 and (not label.body or self._stays(label.body)):
            return Stitched(Label("hold", "", ""), [piece.held(frames_in(rng.uniform(0.6, 2)))])
        if choice < 0.3 and self._recoveries:
            name = min(self._recoveries, key=lambda n: self._performer.distance(Pool(n), piece.end))
            return self._step(name, piece.end, rng)
        if choice < 0.48 and self._stays(label.arms):
            return self._under_held_arms(last, rng)
        if choice < 0.48 and not label.arms and (name := self._draw(self._overlays, rng)):
            side, body = self._side(name, rng), piece.held(frames_in(rng.uniform(1.3, 3)))
            arms = self._performer.lay_arms_over([body], name, side, rng)
            return Stitched(Label("hold", name, side), [arms])
        return None

    def _under_held_arms(self, last: Stitched, rng: Rng) -> Stitched | None:
        piece, (_, arms, side, _) = last.pieces[-1], last.label
        if not (body := self._carrier(arms, rng)).action:
            return None
        pieces = self._performer.perform(body, piece.end, rng)
        columns = features.overlaid_columns(side, self._actions[arms].head)
        both = overlaid(pieces, [piece.held(sum(map(len, pieces)))], columns)
        return Stitched(Label(body.action, arms, side, body.side), [both])

    def draw_action(self, rng: Rng) -> str:
        return self._names[np.searchsorted(self._odds, rng.random() * self._odds[-1])]

    def _stays(self, name: str) -> bool:
        return bool(name) and self._actions[name].stays

    def _is_posed(self, step: Stitched) -> bool:
        return self._stays(step.label.body) or self._stays(step.label.arms)

    def _opening(self, rng: Rng) -> tuple[list[Stitched], int]:
        """A first step, after some frames of standing if it is one that begins from there."""
        name = self.draw_action(rng)
        action, steps = self._actions[name], []
        if not (action.ongoing or action.recovers) and STANDING in self._performer.sizes:
            pieces = self._performer.keep_on(STANDING, None, 2 * MARGIN, rng)
            steps.append(Stitched(Label("stand", "", ""), pieces))
        step = self._step(name, steps[0].pieces[-1].end if steps else None, rng)
        if step and steps:
            self._link(steps[0], step, rng)
        return ([*steps, step], sum(map(len, steps))) if step else ([], 0)

    def sequence(self, frames: int, rng: Rng) -> tuple[list[Stitched], np.ndarray]:
        """Random steps, and the [steps + 1] frames at which they change.

        The step that matters first begins at frame 0, and the last ends at `frames` or later.
        """
        steps, lead_in = self._opening(rng)
        while sum(map(len, steps)) < lead_in + frames + MARGIN:
            last = steps[-1] if steps else None
            step = self._after_a_pose(last, rng) if last and self._is_posed(last) else None
            state = last.pieces[-1].end if last else None
            step = step or self._step(self.draw_action(rng), state, rng)
            # A few joins that cannot be made well are kept, since users will ask for them.
            if step and (not last or self._link(last, step, rng) or rng.random() < 0.1):
                steps.append(step)
        # A figure that is still stays so to the end of its step; the wind-up belongs to the next.
        still = [s.label.body in ("stand", "hold") or self._stays(s.label.action) for s in steps]
        edges = np.cumsum([0, *map(len, steps)]) - _WIND_UP * np.array([0, *still])
        return steps, edges - edges[1] * bool(lead_in)
