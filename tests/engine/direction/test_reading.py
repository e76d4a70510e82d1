"""What the shipped model makes of words."""

import numpy as np
import pytest
from scipy.signal import find_peaks

from engine import Script, Step
from engine.direction.timeline import lay_out
from engine.motion.skeleton import JOINT

SPELT_OUT = (
    "She stands with her feet under her hips.",
    "She draws her right knee up in front of her.",
    "She shoots the right foot forward until the leg is straight.",
    "She folds the leg and sets the foot back on the floor.",
)


def script(*texts, description=""):
    return Script(description, [Step("", text) for text in texts])


@pytest.fixture
def done(generator):
    def done(*texts, description=""):
        cues = lay_out(
            script(*texts, description=description), generator._director.language, "left", {}
        ).cues
        return [" ".join(filter(None, cue.act.label)) for cue in cues]

    return done


def test_small_steps_are_one_action(generator, done):
    assert done(*SPELT_OUT, description="A woman kicks.") == ["stand", "kick right"]
    clip = generator.generate(script(*SPELT_OUT, description="A woman kicks."))
    foot = clip.joint_positions()[:, JOINT["RightFoot"], 1]
    assert (len(clip.spans), len(find_peaks(foot, prominence=0.3)[0])) == (4, 1)


def test_whole_actions_stay_apart_whatever_the_description_says(done):
    steps = ("He jumps.", "He jumps.", "He bows.", "He claps.")
    assert done(*steps, description="A man walks.") == ["jump", "jump", "bow", "clap"]


def test_the_description_gives_a_plain_step_its_manner(done):
    assert done("He walks.", "He bows.", description="An old man limps and bows.") == [
        "limp",
        "bow",
    ]
    assert done("He marches.", description="An old man limps.") == ["march"]
    assert done("He limps.", "He walks.", description="An old man limps.") == ["limp", "walk"]


def test_where_somebody_goes_is_not_what_is_done(done):
    assert done("He limps to a chair.", "She walks over to the piano.") == ["limp", "walk"]


def test_two_actions_each_keep_their_own_side(done):
    assert done("He sidesteps to the left while waving his right hand.") == [
        "sidestep wave right left"
    ]


def test_a_pose_goes_on_until_it_is_left(done):
    assert done("He raises both arms.", "He walks.", "He lowers his arms.")[1] == "walk arms_up"
    assert done("He raises both arms.", "He walks.")[1] == "walk"
    assert done("He crouches.", "He claps.", "He stands up.") == ["crouch", "hold clap", "rise"]


def test_somebody_who_is_down_gets_up_the_right_way(done):
    assert done("He sits down.", "He drinks.", "He runs.")[1:] == [
        "seated drink",
        "stand_up",
        "run",
    ]
    assert done("He lies down.", "He stands up.") == ["lie_down", "get_up"]


def test_speed_and_size(generator):
    slow, quick = (generator.generate(script(f"He bows {way}.")) for way in ("slowly", "quickly"))
    assert slow.seconds > 1.5 * quick.seconds
    slight, usual = (generator.generate(script(f"He bows{way}.")) for way in (" slightly", ""))
    drops = [np.ptp(clip.joint_positions()[:, JOINT["Head"], 1]) for clip in (slight, usual)]
    assert 0.03 < drops[0] < 0.75 * drops[1]
    aside = generator.generate(script("He kicks high, bending the other knee slightly."))
    assert aside.joint_positions()[:, [JOINT["LeftFoot"], JOINT["RightFoot"]], 1].max() > 0.6


def test_the_unknown_is_owned_up_to(generator):
    doubts = generator.doubts(script("He plays the piano.", "He plays the theremin underwater."))
    assert list(doubts) == [1]
    assert "piano" in doubts[1]


def test_a_detailed_list_is_completed_from_its_description(done):
    steps = ("He stands.", "He takes one step forward.", "He takes one more step.", "He stops.")
    assert done(*steps, description="A man walks while clapping.")[1:] == ["walk clap", "stand"]
    assert done("He walks.", description="A man walks while clapping.") == ["walk"]
    assert done("He walks normally.", description="An old man limps.") == ["walk"]
