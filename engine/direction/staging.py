"""What each action's neighbours make of it: poses that go on, and getting up first."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.direction.acts import Act
from engine.model.vocabulary import Label, Vocabulary

_LEAST_RISE = 0.25  # metres that the hips must move between two actions for it to take time
_SECONDS_A_METRE = 3.0
_STANDING = 0.85  # hips at least this high


@dataclass(frozen=True)
class Staged:
    act: Act
    getting_up: Act | None  # comes first, within the same steps

    @property
    def seconds(self) -> float:
        lead = self.getting_up.seconds if self.getting_up else 0
        return lead + self.act.seconds * self.act.times


def _with_sides(act: Act, vocabulary: Vocabulary, side: str) -> Act:
    """Told no side, the model would turn or kick both ways at once."""
    label = act.label
    own = label.side or side * vocabulary.habit(label.arms or label.body).sided
    body = label.body_side or side * (bool(label.arms) and vocabulary.habit(label.body).sided)
    return replace(act, label=label._replace(side=own, body_side=body))


def _ended_later(later: Sequence[Act], ending: str, part: int) -> bool:
    """Whether the next thing that the body (0) or the arms (1) are told is to leave their pose."""
    for act in later:
        if act.label.body == ending:
            return True
        if act.label.body != "hold" and (act.label[part] or not act.habit.carries):
            return False
    return False


def _with_kept_pose(
    before: Label, acts: Sequence[Act], described: Collection[Label], vocabulary: Vocabulary
) -> Label:
    """The label of the first of `acts`, with any part of the pose before it that is to go on."""
    act, later, habit = acts[0], acts[1:], vocabulary.habit
    label = act.label

    def together(body: str, arms: str) -> bool:
        depths = ("squat", "crouch", "squat_slight")
        alike = depths if body in depths else (body,)
        return act.keeps or any(Label(each, arms, "") in described for each in alike)

    if label.arms and not label.body and (habit(before.body).stays or before.body == "hold"):
        if together(before.body, label.arms) or _ended_later(later, "rise", 0):
            return label._replace(body="hold")
    elif label.body and not label.arms and habit(before.arms).stays and act.habit.carries:
        if together(label.body, before.arms) or _ended_later(later, "lower_arms", 1):
            return Label(label.body, before.arms, before.side, label.side)
    return label


def _getting_up(act: Act, height: float, vocabulary: Vocabulary) -> Act | None:
    """The way back to standing that begins nearest to this height of the hips."""
    ways = {
        name: habit
        for name, habit in vocabulary.habits.items()
        if habit.recovers and habit.heights and habit.heights[0] < _STANDING
    }
    if not ways:
        return None
    name = min(ways, key=lambda each: abs(ways[each].heights[0] - height))
    return Act(act.places, Label(name, "", ""), act.mean, ways[name], ways[name].seconds - 0.4)


def staged(
    acts: Sequence[Act], described: Collection[Label], vocabulary: Vocabulary, side: str
) -> Iterator[Staged]:
    """`side` is for actions that name none."""
    acts = [_with_sides(act, vocabulary, side) for act in acts]
    height, posture, pose = None, "", Label("", "", "")
    for place, act in enumerate(acts):
        habit, getting_up = act.habit, None
        neighbours = [*acts[max(0, place - 1) : place], *acts[place + 1 : place + 2]]
        if habit.beat_s and (act.times > 1 or act.label in [each.label for each in neighbours]):
            # Given time to spare, it would fit in one more.
            act = replace(act, seconds=habit.beat_s / act.tempo)
        label = _with_kept_pose(pose, acts[place : place + 8], described, vocabulary)
        posed = any(vocabulary.habit(name).stays for name in pose[:2])
        if label.body == "hold" and not posed:
            label = label._replace(body=posture or "stand" * (not label.arms))
        if (
            label.arms and label.body in ("", "hold") and posture
        ):  # seated, one waves from the chair
            label = label._replace(body=posture)
        elif label.body != "hold":
            start, end = habit.heights or (_STANDING + 0.1,) * 2
            rise = start - (start if height is None else height)
            if height and rise > _LEAST_RISE and start > _STANDING:
                getting_up = _getting_up(act, height, vocabulary)
            if not getting_up and abs(rise) > _LEAST_RISE and not habit.recovers:
                act = replace(act, seconds=act.seconds + _SECONDS_A_METRE * abs(rise) / act.times)
            height, posture = end, habit.rests_in
        if label.body != "hold" or label.arms:
            pose = label._replace(body=pose.body) if label.body == "hold" else label
        yield Staged(replace(act, label=label), getting_up)
