import pytest

from engine import FineMotionError
from engine.planning import choose_planner
from engine.repeats import expand


def plan(description):
    return choose_planner("builtin").plan(description).steps


def told(description):
    texts = (step.text.removeprefix("A person ").removesuffix(".") for step in plan(description))
    return " | ".join(texts)


def test_the_main_example():
    assert [
        (s.name, s.text, s.seconds) for s in plan("a person walks, then kicks with the left leg")
    ] == [
        ("walk", "A person walks.", None),
        ("kick left", "A person kicks with the left leg.", None),
    ]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Walk, turn around and bow.", "walks | turns around | bows"),
        ("First he bows; next he waves. Finally he sat", "bows | waves | sits"),
        ("1. walk\n2. kick with the\nleft leg", "walks | kicks with the left leg"),
        ("He sits down after pacing about", "paces about | sits down"),
        ("He sits after bowing and waving", "bows | waves | sits"),
        ("After bowing, she waves", "bows | waves"),
        ("after bowing he sits", "bows | sits"),
        ("Before sitting down, he turns, then waves", "turns | sits down | waves"),
        ("bows before leaving", "bows | leaves"),
        ("runs after a bus", "runs after a bus"),
        ("is jogging and then crawling", "jogs | crawls"),
        ("a spin followed by a jump", "does a spin | does a jump"),
        ("jumps over a log and lands softly", "jumps over a log and lands softly"),
        ("walks while waving and smiling, then sits", "walks while waving and smiling | sits"),
        ("walks and waves at the same time", "walks and waves at the same time"),
        ("limps, swinging a cane", "limps, swinging a cane"),
        ("With both arms out, he spins", "spins with both arms out"),
        ("takes long, bouncy steps", "takes long, bouncy steps forward"),
        ("is very slowly turning", "very slowly turns"),
        ("leaps and twists in mid-air", "leaps and twists in mid-air"),
        ("paces back and forth", "paces back and forth"),
        ("crawls on hands and knees and rests", "crawls on hands and knees | rests"),
        ("hops up and down, flails arms and legs", "hops up and down | flails arms and legs"),
        ("rocks left and right", "rocks left and right"),
        ("picks up the cups and plates", "picks up the cups and plates"),
        ("steps left and right", "steps left | steps right"),
        (
            "kick with the left leg, then the right",
            "kicks with the left leg | kicks with the right leg",
        ),
        ("turn left 90 degrees, then right", "turns left 90 degrees | turns right 90 degrees"),
        ("raises one arm, then the other", "raises the left arm | raises the right arm"),
        ("kneels down and then back up", "kneels down | stands back up"),
        ("limps slowly then quickly", "limps slowly | limps quickly"),
        ("jumps three times", "jumps | jumps | jumps"),
        ("two left punches", "does a left punch | does a left punch"),
        ("kicks with each leg", "kicks with the left leg | kicks with the right leg"),
        ("walks while clapping twice", "walks while clapping twice"),
        (
            "A zombie moonwalks and frobnicates wildly",
            "A zombie moonwalks | A zombie frobnicates wildly",
        ),
        ("a tall, thin man walks", "A tall, thin man walks"),
        ("a tall, thin and very old man walks", "A tall, thin and very old man walks"),
        ("a quick, high jump, then a bow", "does a quick, high jump | does a bow"),
        ("a big, heavy robot walks", "A big, heavy robot walks"),
        ("picks up a cup, a plate and walks", "picks up a cup, a plate | walks"),
        ("a person doesn't jump", "stands still"),
        ("does not move", "stands still"),
        ("never sits", "stands still"),
        ("a person is not moving", "stands still"),
        ("a person does not jump, kick or sit", "stands still"),
        ("a seated man does not move", "A seated man stays still"),
        ("a zombie doesn't jump but walks", "A zombie walks"),
        ("walks and doesn't jump, then bows", "walks | bows"),
        ("does not wave while walking", "walks"),
        ("never stops walking", "walks"),
        ("walks without swinging the arms", "walks without swinging the arms"),
        ("walks, never looking back", "walks, never looking back"),
        (
            "a seated person gets up, takes two steps and stops",
            "A seated person gets up | takes two steps forward | stops",
        ),
        ("a crouching old man jumps twice", "A crouching old man jumps | An old man jumps"),
        ("a woman in a red dress walks and bows", "A woman walks | A woman bows"),
        ("a man wearing a hat and blue jeans walks", "A man walks"),
        ("a man in a hurry runs and stops", "A man in a hurry runs | A man stops"),
        ("takes four steps", "takes four steps forward"),
        ("takes two steps to the door", "takes two steps to the door"),
        ("takes three steps back", "takes three steps back"),
        ("ein Mann geht", "Ein Mann geht"),
    ],
)
def test_wording(description, expected):
    assert told(description) == expected


@pytest.mark.parametrize(
    ("description", "seconds"),
    [
        ("walk for 3 seconds, run for half a minute and stop", [3, 30, None]),
        ("stands for 1.5s, then walks for 1,5 seconds", [1.5, 1.5]),
        ("jogs for a minute and a half", [90]),
        ("jogs for 1 minute and 20 seconds", [80]),
        ("waits for twenty-five seconds", [25]),
        ("waves for a second, then does a second kick", [1, None]),
        ("jumps twice in 3 seconds", [1.5, 1.5]),
        ("bows twice for 3 seconds each", [3, 3]),
        ("takes four steps forward and two back", [3.0, 1.8]),
        ("takes three steps back", [2.4]),
        ("takes three steps back in 4 seconds", [4]),
        ("walks for 48 frames", [1.6]),
        ("hangs two frames", [None]),
        ("walks for 2-3 seconds", [2]),
        ("walk - 3 seconds", [3]),
        ("walks, does not move for 3 seconds, then runs", [None, 3, None]),
        ("claps three times", [2.0]),
        ("do 5 jumping jacks", [6.1]),
        ("bows, and after 2 seconds jumps", [None, 2, None]),
    ],
)
def test_seconds(description, seconds):
    assert [step.seconds for step in plan(description)] == seconds


def test_names():
    steps = plan("starts to run, lifts her right knee, throws a left hook and stands back up")
    assert [step.name for step in steps] == ["run", "lift right knee", "hook left", "stand up"]


def test_copies_have_their_own_ids():
    assert len({step.id for step in plan("jumps x3")}) == 3


def test_repeats_are_left_for_expand():
    steps = plan("walk, kick, bow, repeat steps 2 and 3 twice")
    assert [step.name for step in expand(steps)[3]] == ["kick", "bow", "kick", "bow"]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("", "no words"),
        (" 12 ?! ", "no words"),
        ("jumps 999999 times", "999999 steps"),
        ("walks for 2 hours", "0.2 to 600 seconds"),
        ("walks for -3 seconds", "negative time"),
        ("walks for minus two seconds", "negative time"),
        ("walk " * 2000, "the limit is 5000"),
    ],
    ids=range(7),
)
def test_errors(description, cause):
    with pytest.raises(FineMotionError, match=cause):
        plan(description)


@pytest.mark.parametrize(
    ("sentence", "texts"),
    [
        ("a person who jumps up", ["A person jumps up."]),
        (
            "a man who is standing with his hands by his sides takes a bow and waves",
            ["A man who is standing with his hands by his sides takes a bow.", "A man waves."],
        ),
        ("he walks, and after that jumps", ["A person walks.", "A person jumps."]),
        ("a person side steps to the right", ["A person sidesteps to the right."]),
        ("a person does a 270 degree jumping spin", ["A person does a 270 degree jumping spin."]),
        ("a person does 360 jumps", ["A person does 360 jumps."]),
        ("a person does two 360 degree spins", ["A person does a 360 degree spin."] * 2),
    ],
)
def test_relative_clauses_split_verbs_and_angles(sentence, texts):
    assert [step.text for step in plan(sentence)] == texts
