import pytest

from engine import FineMotionError, Step
from engine.repeats import expand

FIRST = [Step(name, f"He does {name} to the left.", 1.0 + i) for i, name in enumerate("wxyz")]


def last(*texts):
    return expand([*FIRST, *(Step("r", text) for text in texts)])[-1]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("He repeats steps 2-4", "xyz"),
        ("Repeat steps 2\u20134 for as long as needed.", "xyz"),
        ("repeat step 2 twice", "xx"),
        ("repeat steps 1, 3 and 4, 2 more times", "wyzwyz"),
        ("steps 2 and 3", "xy"),
        ("repeats 2 through 4", "xyz"),
        ("She does step two to step three again", "xy"),
        ("repeats the previous step", "z"),
        ("repeats the last two steps", "yz"),
        ("repeats the first step", "w"),
        ("A person does it again.", "z"),
        ("Repeat 3 times", "zzz"),
        ("He then repeats the whole sequence.", "wxyz"),
        ("Finally, he repeats step 1.", "w"),
        ("He steps back and repeats steps 1-2, then bows.", "rwxr"),
    ],
)
def test_repeats(text, names):
    assert "".join(step.name for step in last(text)) == names


@pytest.mark.parametrize(
    "text",
    [
        "takes 2-4 steps",
        "He steps 2 metres to the left.",
        "He repeatedly jumps.",
        "He does this dance.",
        "He repeats a kick.",
        "He does the moves to a song.",
        "He lifts an arm and repeats this motion several times.",
        "He jumps again.",
    ],
)
def test_plain_steps(text):
    assert last(text) == [Step("r", text)]


def test_nested_repeats_keep_their_seconds():
    assert [s.seconds for s in last("repeat steps 1-2", "repeat steps 4-5")] == [4, 1, 2]


def test_the_other_side():
    assert last("repeats step 1 on the other side") == [Step("w", "He does w to the right.", 1.0)]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["repeat step 5"], "step 5 repeats itself"),
        (["repeat step 6", "bow"], "step 5 repeats step 6, which comes after it"),
        (["repeat steps 2-900000"], "step 5 repeats step 900000, which does not exist"),
        (["repeat step 0"], "step 0, which does not exist"),
        (["repeat steps 3-2"], "lower number first"),
        (["repeat step 1 999999999 times"], "limit of 2000 steps"),
        (["repeat everything"] * 30, "limit of 2000 steps"),
        (["repeat step 4 1000 times"], "the limit is 3600"),
    ],
)
def test_errors(texts, cause):
    with pytest.raises(FineMotionError, match=cause):
        last(*texts)


def test_a_first_step_has_nothing_to_repeat():
    with pytest.raises(FineMotionError, match="step 1 is a repeat, but no step comes before"):
        expand([Step("", "He does it again.")])
