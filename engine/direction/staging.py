"""What each action's neighbours make of it: poses that go on, and getting up first."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.direction.acts import Act
from engine.model.vocabulary import Label, Vocabulary

_LEAST_RISE = 0.25  # metres that the hips must move between two actions for it to take time
_SECONDS_A_METRE = 3.0
_HELD_S = 0.8
_STANDING, _DOWN = 0.85, 0.72  # heights of the hips
_SQUATS = ("squat", "crouch", "squat_slight")
_LOOKS_AHEAD = 8  # actions


@dataclass(frozen=True)
class Staged:
    act: Act
    getting_up: Act | None  # comes first, within the same steps

    @property
    def seconds(self) -> float:
        lead = self.getting_up.seconds if self.getting_up else 0
        return lead + self.act.seconds * self.act.times


def _left_later(later: Sequence[Act], arms: bool) -> bool:
    """Whether the next thing that the arms, or else the body, are told is to leave their pose."""
    for act in later:
        if act.habit.recovers:
            return arms == (act.label.body == "lower_arms")
        if act.label.body != "hold" and (act.label[arms] or (arms and not act.habit.carries)):
            return False
    return False


class _Stage:
    """Follows the body from one action to the next."""

    def __init__(self, vocabulary: Vocabulary, described: Collection[Label]) -> None:
        self._habit, self._habits, self._described = vocabulary.habit, vocabulary.habits, described
        self._pose = Label("", "", "")  # the last thing done, or what is being held
        self._posture = ""  # what goes on under the arms, such as being seated
        self._height: float | None = None

    def _as(self, act: Act, name: str, seconds: float) -> Act:
        return Act(act.places, Label(name, "", ""), act.mean, self._habit(name), seconds)

    def _way_up(self, act: Act) -> Act | None:
        """The return to standing that begins nearest to where the hips are, if they are down."""
        if self._height is None or self._height > _DOWN:
            return None
        ways = [
            (abs(habit.heights[0] - self._height), name)
            for name, habit in self._habits.items()
            if habit.recovers and habit.heights and habit.heights[0] < _STANDING
        ]
        return (
            self._as(act, name := min(ways)[1], self._habit(name).seconds - 0.3) if ways else None
        )

    def _with_kept_pose(self, act: Act, later: Sequence[Act]) -> Label:
        """Its label, with any part of the last pose that is to go on under or over it."""
        label, pose = act.label, self._pose

        def together(body: str, arms: str) -> bool:
            alike = _SQUATS if body in _SQUATS else (body,)
            return act.keeps or any(Label(each, arms, "") in self._described for each in alike)

        if label.arms and label.body in ("", "hold"):
            if self._posture:  # somebody seated waves from the chair
                return label._replace(body=self._posture)
            held = label.body or together(pose.body, label.arms) or _left_later(later, False)
            return label._replace(body="hold" if held and self._habit(pose.body).stays else "")
        if label.body == "hold" and not any(self._habit(name).stays for name in pose[:2]):
            return label._replace(body=self._posture or "stand")
        may_keep = self._habit(pose.arms).stays and act.habit.carries and not label.arms
        if may_keep and (together(label.body, pose.arms) or _left_later(later, True)):
            return Label(label.body, pose.arms, pose.side, label.side)
        return label

    def play(self, act: Act, before: Act | None, later: Sequence[Act]) -> Staged:
        # An end pose is often worded like the action that reached it. A repeat has the same words.
        restated = before and act.label == self._pose and not act.mean.equal(before.mean)
        if (restated and act.habit.stays) or (act.label.body == "lower_arms" and self._posture):
            act = self._as(act, "hold", _HELD_S)
        elif act.habit.recovers and act.label.body != "lower_arms":
            act = self._way_up(act) or act  # "stands up" is said of chairs and floors alike
        label, getting_up = self._with_kept_pose(act, later), None

        if label.body not in ("hold", self._posture or "hold"):
            start, end = act.habit.heights or (_STANDING + 0.1,) * 2
            rise = start - (self._height or start)
            getting_up = self._way_up(act) if start > _STANDING and not act.habit.recovers else None
            if not getting_up and abs(rise) > _LEAST_RISE and not act.habit.recovers:
                act = replace(act, seconds=act.seconds + _SECONDS_A_METRE * abs(rise) / act.times)
            self._height, self._posture = end, act.habit.rests_in
        if label.body != "hold" or label.arms:
            self._pose = label._replace(body=self._pose.body) if label.body == "hold" else label
        return Staged(replace(act, label=label), getting_up)


def _with_sides(act: Act, vocabulary: Vocabulary, side: str) -> Act:
    """Told no side, the model would turn or kick both ways at once."""
    label = act.label
    own = label.side or side * vocabulary.habit(label.arms or label.body).sided
    body = label.body_side or side * (bool(label.arms) and vocabulary.habit(label.body).sided)
    return replace(act, label=label._replace(side=own, body_side=body))


def staged(
    acts: Sequence[Act], described: Collection[Label], vocabulary: Vocabulary, side: str
) -> Iterator[Staged]:
    """`side` is for actions that name none."""
    acts, stage = (
        [_with_sides(act, vocabulary, side) for act in acts],
        _Stage(vocabulary, described),
    )
    for place, act in enumerate(acts):
        before, later = acts[place - 1] if place else None, acts[place + 1 : place + _LOOKS_AHEAD]
        in_a_row = any(each and each.label == act.label for each in (before, *later[:1]))
        if act.habit.beat_s and (act.times > 1 or in_a_row):
            # Given time to spare, it would fit in one more.
            act = replace(act, seconds=act.habit.beat_s / act.tempo)
        yield stage.play(act, before, later)
