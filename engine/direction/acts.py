"""What a script's steps ask for: each action with its side, manner and amounts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from engine.direction import grouping
from engine.model.language import Language, Reading
from engine.model.vocabulary import SIDES, Habit, Label
from engine.planning import manner
from engine.planning.measures import degrees_in, metres_in
from engine.planning.sequence import split_actions
from engine.planning.sides import first_side, only_side
from engine.script import Step

_MOST_TIMES = 200
_MOST_DESCRIBED = 12  # clauses of a description that are read
_SMALL_STEP_S = 0.6
_AS_PART = 0.7  # of its odds go to an action that the description has and it may be a part of


@dataclass(frozen=True, eq=False)
class Act:
    """One action, or two at once, asked for by one step or by a run of small ones."""

    places: range
    label: Label
    mean: Tensor  # [512], CLIP's tokens averaged
    habit: Habit  # of the body's action, or of the arms' if they act alone
    seconds: float  # the length that suits it
    times: int = 1  # that a one-off action is done
    tempo: float = 1.0  # times the usual speed
    size: float = 1.0  # times the usual depth
    degrees: float | None = None  # how far it must turn toward its side
    metres: float | None = None  # how far it must go
    keeps: bool = False  # it says that the pose before it goes on


@lru_cache(128)
def clauses_of(description: str) -> tuple[str, ...]:
    clauses = split_actions(description)[:_MOST_DESCRIBED] if description.strip() else []
    texts = (c if isinstance(c, str) else f"{c.subject} {c.predicate()}" for c in clauses)
    return tuple(text.strip() for text in texts)


class Interpreter:
    def __init__(self, language: Language) -> None:
        self._read, self._vocabulary = language.read, language.vocabulary
        self._sided_actions = np.array(self._vocabulary.sided)

    def described(self, description: str) -> dict[Label, Reading]:
        """The actions that a description names, without their sides."""
        readings = [self._read(text) for text in clauses_of(description)]
        return {
            self._label([each], int(each.actions.argmax()))._replace(side="", body_side=""): each
            for each in readings
            if each.actions.max() > 0.4
        }

    def acts(self, steps: Sequence[Step], described: dict[Label, Reading]) -> list[Act]:
        readings, names = [self._read(step.text) for step in steps], self._vocabulary.actions
        named = {name for label in described for name in label[:2] if name}
        named |= {self._vocabulary.habit(name).manner_of for name in named} - {""}
        expected = np.array([not named or n in named or self._is_filler(n) for n in names])
        # Chat models write far more steps than actions, with no lengths, and open with a pose.
        spelt_out = names[readings[0].actions.argmax()] == "stand" or any(
            each.phases[each.actions.argmax()].argmax() for each in readings
        )
        untimed = not all(step.seconds for step in steps)
        detailed = spelt_out and untimed and len(steps) > len(described) + 1
        leaning = grouping.DETAILED if detailed and named else grouping.PLAIN
        parts = [self._as_part(each, named) if detailed else each for each in readings]
        runs = list(
            self._joined(grouping.group(parts, expected, self._sided_actions, leaning), parts)
        )
        manners = self._manners(described, {names[action] for _, action in runs})
        acts = []
        for places, action in runs:
            own = readings[places.start : places.stop]
            label, mean = self._label(own, action), torch.stack([r.mean for r in own]).mean(dim=0)
            if label.body in manners and not manner.is_plain(" ".join(r.words for r in own)):
                name, mean = manners[label.body]
                label = self._sided(label._replace(body=name), own)
            acts.append(self._measured(places, label, mean, own))
        return self._with_described_arms(acts, described) if detailed else acts

    def _as_part(self, reading: Reading, named: set[str]) -> Reading:
        """Under "he walks", a step forward is one of the walk's."""
        names, habit = self._vocabulary.actions, self._vocabulary.habit
        part = int(reading.actions.argmax())
        wholes = sorted(named.intersection(habit(names[part]).part_of.split()))
        if not wholes or names[part] in named:
            return reading
        odds, whole = reading.actions[:, None] * reading.phases, names.index(wholes[0])
        phases = np.array([habit(wholes[0]).ongoing, 2, 1, 0])
        odds[whole] += _AS_PART * reading.actions[part] * phases / phases.sum()
        odds[part] *= 1 - _AS_PART
        return replace(
            reading, actions=odds.sum(axis=1), phases=odds / odds.sum(axis=1)[:, None].clip(1e-30)
        )

    def _with_described_arms(self, acts: list[Act], described: dict[Label, Reading]) -> list[Act]:
        """A chat model that spells out one of two things done at once may forget the other."""
        done = {act.label.arms for act in acts}
        pairs = {
            label.body: r
            for label, r in described.items()
            if label.body and label.arms and label.arms not in done
        }
        for place, act in enumerate(acts):
            if (both := pairs.get(act.label.body)) and not act.label.arms:
                label = self._label([both], int(both.actions.argmax()))
                acts[place] = replace(act, label=label._replace(body_side=act.label.side))
        return acts

    def _is_filler(self, name: str) -> bool:
        """Something that a description leaves unsaid."""
        return name in ("stand", "hold", "seated", "lying") or self._vocabulary.habit(name).recovers

    def _joined(
        self, runs: list[tuple[range, int]], readings: list[Reading]
    ) -> Iterator[tuple[range, int]]:
        """A walk that is spelt out foot by foot is one walk, however many feet."""
        last, same = runs[0]
        for places, action in runs[1:]:
            if action == same and self._goes_on(action, readings[last.start : places.stop]):
                last = range(last.start, places.stop)
            else:
                yield last, same
                last, same = places, action
        yield last, same

    def _goes_on(self, action: int, readings: list[Reading]) -> bool:
        """Whether these steps are one stretch of an ongoing action, on one side."""
        habit = self._vocabulary.habit(self._vocabulary.actions[action])
        wholes = all(each.phases[action].argmax() == 0 for each in readings)
        both_sides = habit.sided and {0, 1} <= {each.sides.argmax() for each in readings}
        return habit.ongoing and not (wholes or both_sides)

    def _manners(
        self, described: dict[Label, Reading], stepped: set[str]
    ) -> dict[str, tuple[str, Tensor]]:
        """For a plain action, the form of it that the description names and no step does."""
        bodies = {label.body: reading for label, reading in reversed(described.items())}
        return {
            plain: (name, reading.mean)
            for name, reading in bodies.items()
            if (plain := self._vocabulary.habit(name).manner_of)
            and plain not in bodies
            and name not in stepped
        }

    def _label(self, readings: list[Reading], action: int) -> Label:
        vocabulary = self._vocabulary
        name = vocabulary.actions[action]
        if action >= len(vocabulary.body):
            return self._sided(Label("", name, ""), readings)
        odds = np.max([each.arms[1:] for each in readings], axis=0, initial=0)
        carried = (
            name
            and odds.max(initial=0) > 0.5
            and (vocabulary.habit(name).carries or name == "hold")
        )
        arms = vocabulary.arms[1 + odds.argmax()] if carried else ""
        return self._sided(Label("" if arms and name == "stand" else name, arms, ""), readings)

    def _sided(self, label: Label, readings: list[Reading]) -> Label:
        """With the side that the words give to each action that has sides."""
        odds = np.sum([each.sides for each in readings], axis=0)
        said = any(each.sides.argmax() != SIDES.index("") for each in readings)
        side = SIDES[odds[:2].argmax()] if said else only_side(" ".join(r.words for r in readings))
        body, arms = (side * self._vocabulary.habit(name).sided for name in label[:2])
        if body and arms:
            body, arms = (first_side(self._clause(readings, n)) or "" for n in label[:2])
        return label._replace(side=arms if label.arms else body, body_side=body * bool(label.arms))

    def _clause(self, readings: list[Reading], name: str) -> str:
        """The part of the words that speaks most of an action."""
        parts = [part for each in readings for part in manner.clauses(each.words)]
        number = self._vocabulary.actions.index(name)
        if len(parts) == 1:
            return parts[0]
        return max(parts[:_MOST_DESCRIBED], key=lambda part: self._read(part).actions[number])

    def _modifier(self, readings: list[Reading], name: str, find: Callable[[str], float]) -> float:
        """In "he kicks, bending the other knee slightly", the kick is not slight."""
        if len(readings) > 1 or find(readings[0].words) == 1:
            return 1.0
        return find(self._clause(readings, name))

    def _measured(self, places: range, label: Label, mean: Tensor, readings: list[Reading]) -> Act:
        """With the amounts that the words state, or that are usual for the action."""
        habit, words = self._vocabulary.habit(label.action), " ".join(r.words for r in readings)
        tempo = self._modifier(readings, label.action, manner.tempo_in)
        if habit.graded:  # "very slowly" is slower still
            tempo = {0.5: 0.75, 1.5: 1.15}.get(tempo, 1.0)
        elif habit.flies and tempo != 0.5:
            tempo **= 0.4
        plain = habit.depth and not (habit.graded or habit.degrees or habit.recovers)
        size = self._modifier(readings, label.action, manner.size_in) if plain else 1.0

        seconds = max(habit.seconds, _SMALL_STEP_S * len(readings) * habit.ongoing)
        degrees = degrees_in(words) if habit.degrees else None
        if degrees:
            seconds *= max(0.8, (degrees / habit.degrees) ** 0.7)
        elif habit.degrees and not habit.ongoing:
            degrees = habit.degrees
        metres = metres_in(words) if habit.speed else None
        if metres:
            seconds = max(1.2, 0.4 + metres / habit.speed)
        if metres or degrees or not habit.ongoing:
            seconds /= tempo
        ongoing = habit.ongoing or self._vocabulary.habit(label.arms).ongoing
        times = 1 if ongoing else min(max(each.times or 1 for each in readings), _MOST_TIMES)
        keeps = manner.keeps_pose(words)
        return Act(places, label, mean, habit, seconds, times, tempo, size, degrees, metres, keeps)
