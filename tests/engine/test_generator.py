"""The shipped model, through the Python interface."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import find_peaks

from engine import FineMotionError, Script, Step
from engine.motion.rotations import heading
from engine.motion.skeleton import JOINT

WALK = Step("walk", "A person walks forward.", 2.0)
SQUAT = Step("", "A person does a deep squat.", 2.5)
WAVE = Step("wave", "A person waves the right hand.", 2.0)
SCRIPT = Script("A person walks, squats and waves.", (WALK, SQUAT, WAVE))


@pytest.fixture(scope="module")
def clip(generator):
    return generator.generate(SCRIPT, seed=3)


def heights(clip, joint):
    return clip.joint_positions()[:, JOINT[joint], 1]


def fastest_joint(clip):
    return np.linalg.norm(np.diff(clip.joint_positions(), axis=0), axis=-1).max() * clip.fps


def test_each_step_happens_in_its_own_time(clip):
    assert (clip.fps, clip.joint_positions().shape) == (30, (196, 22, 3))
    assert clip.root[60, 2] > 1
    assert 60 < clip.root[:, 1].argmin() < 135
    assert clip.root[:, 1].min() < 0.7
    assert heights(clip, "RightHand")[150:].max() > 1.35 > heights(clip, "LeftHand")[150:].max()
    assert clip.joint_positions()[..., 1].min() >= 0


@pytest.mark.parametrize(("side", "other"), [("Left", "Right"), ("Right", "Left")])
def test_the_named_leg_kicks(generator, side, other):
    kick = generator.generate(Script("", (Step("", f"A person kicks with the {side} leg."),)))
    assert heights(kick, side + "Foot").max() > 0.45 > heights(kick, other + "Foot").max()
    assert 1 < kick.seconds < 3


def test_the_seed_decides_the_take(generator, clip):
    assert_array_equal(generator.generate(SCRIPT, seed=3).local_rotations, clip.local_rotations)
    assert np.abs(generator.generate(SCRIPT, seed=4).root - clip.root).max() > 0.02


def test_a_repeat_performs_the_steps_it_names(generator):
    clip = generator.generate(Script("", (SQUAT, WAVE, Step("", "He repeats steps 1-2."))))
    assert clip.seconds == 9
    assert clip.root[135:210, 1].min() < 0.7 < clip.root[225:, 1].min()


def test_a_long_step_keeps_going(generator):
    clip = generator.generate(Script("", (replace(WALK, seconds=40),)))
    assert np.linalg.norm(np.diff(clip.root[::120], axis=0), axis=1)[:-1].min() > 2
    assert fastest_joint(clip) < 8


def test_the_shortest_script_works(generator):
    assert len(generator.generate(Script("", (replace(WALK, seconds=0.2),)), loop=True)) == 7


def test_a_loop_ends_as_it_begins(generator):
    clip = generator.generate(Script("", (WALK,)), loop=True)
    assert_allclose(clip.local_rotations[-1, 1:], clip.local_rotations[0, 1:], atol=1e-6)
    joints = clip.in_place().joint_positions()
    assert np.abs(joints[-1] - joints[0]).max() < 0.02
    assert clip.root[-1, 2] > 1


def test_regenerating_changes_only_that_step(generator, clip):
    again = generator.regenerate(clip, SCRIPT, steps={1}, seed=8)
    assert_array_equal(again.joint_positions()[:61], clip.joint_positions()[:61])
    assert_allclose(again.local_rotations[135:, 1:], clip.local_rotations[135:, 1:], atol=1e-9)
    assert np.abs(again.local_rotations[70:125] - clip.local_rotations[70:125]).max() > 0.05
    assert fastest_joint(again) < 8


def test_regenerating_after_a_reorder_keeps_the_steps_and_remakes_the_join(generator, clip):
    again = generator.regenerate(clip, Script("", (WAVE, WALK)))
    assert [span.step for span in again.spans] == [WAVE, WALK]
    assert_allclose(again.local_rotations[:48, 1:], clip.local_rotations[135:183, 1:], atol=1e-9)
    assert_allclose(again.local_rotations[73:, 1:], clip.local_rotations[13:61, 1:], atol=1e-9)
    assert fastest_joint(again) < 8


def test_reworded_and_retimed_steps_are_made_anew(generator, clip):
    steps = (replace(WALK, seconds=3), replace(SQUAT, text="A person stands still."), WAVE)
    again = generator.regenerate(clip, Script("", steps))
    assert again.seconds == 7.5
    assert again.root[:, 1].min() > 0.85


@pytest.mark.parametrize(
    ("text", "degrees"), [("He turns 70 degrees to the right.", -70), ("She turns left.", 90)]
)
def test_turns_go_as_far_as_they_say(generator, text, degrees):
    clip = generator.generate(Script("", (Step("", text),)))
    facing = np.degrees(heading(clip.local_rotations[:, 0], clip.fps))
    assert facing[-1] - facing[0] == pytest.approx(degrees, abs=15)


def test_a_count_in_a_step_is_performed(generator):
    clip = generator.generate(Script("", (Step("", "He squats five times."),)))
    assert len(find_peaks(-clip.root[:, 1], prominence=0.2)[0]) == 5


def test_jumps_in_a_row_are_not_padded_with_extra_ones(generator):
    clip = generator.generate(Script("", [Step("", "He jumps.") for _ in range(3)]))
    assert len(find_peaks(clip.root[:, 1], height=1.08, prominence=0.1)[0]) == 3


def test_a_time_in_a_step_sets_its_length(generator):
    assert generator.generate(Script("", (Step("", "He waves for 5 seconds."),))).seconds == 5


def test_a_step_has_time_to_get_up_and_a_wave_stays_seated(generator):
    sit, jump = Step("", "He sits down."), Step("", "He jumps.")
    alone, after = (generator.generate(Script("", s)).spans[-1] for s in ([jump], [sit, jump]))
    assert after.end_s - after.start_s > alone.end_s + 0.8
    assert generator.generate(Script("", (sit, WAVE))).root[-1, 1] < 0.75


def test_an_action_known_only_from_sparse_capture(generator):
    assert generator.generate(Script("", (Step("", "He takes one step back."),))).root[-1, 2] < -0.2


def test_a_distance_sets_the_length(generator):
    clip = generator.generate(Script("", (Step("", "He walks forward 6 metres."),)))
    assert np.linalg.norm(clip.root[-1] - clip.root[0]) == pytest.approx(6, rel=0.2)


def test_unknown_steps_are_reported(generator):
    unknown = (Step("", "She rides a unicycle."), Step("", "Он медленно танцует."))
    assert list(generator.doubts(Script("", (WALK, *unknown)))) == [1, 2]


def test_bad_requests_are_refused(generator, clip):
    with pytest.raises(FineMotionError, match="seed"):
        generator.generate(SCRIPT, seed=-1)
    with pytest.raises(FineMotionError, match="no step at place 3"):
        generator.regenerate(clip, SCRIPT, steps={3})
    with pytest.raises(FineMotionError, match="limit"):
        Script("", [replace(WALK, seconds=600)] * 7)
    for seconds in (0, -1, float("nan"), 1e9, "2"):
        with pytest.raises(FineMotionError, match="seconds"):
            replace(WALK, seconds=seconds)
