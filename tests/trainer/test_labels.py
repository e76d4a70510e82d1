from dataclasses import replace

import numpy as np
import pytest

from engine import FineMotionError
from engine.motion.rotations import about_y
from engine.motion.skeleton import JOINT
from engine.planning.sides import swap_sides
from engine.training.labels import Segment
from tests.motions import exercising
from trainer.data.catalogue import Caption, Take
from trainer.data.takes import Prepared
from trainer.labels import manual, phrases, segment
from trainer.labels.labeller import label
from trainer.labels.vocabulary import ACTIONS

TAKE = Take("lab", "a", "train", "squats | ", "", None, ())


def found(clip, action, take=TAKE):
    return [s for s in label(Prepared(take, clip)) if s.action == action and s.start_s < s.end_s]


def test_a_take_is_cut_where_the_action_changes():
    (squat,) = found(exercising(), "squat")
    assert (squat.start_s, squat.end_s) == (pytest.approx(7, abs=0.3), pytest.approx(9.4, abs=0.3))
    assert found(exercising(), "stand")[0].end_s == pytest.approx(2, abs=0.3)


def test_the_side_comes_from_the_motion_and_not_the_caption():
    take = replace(TAKE, captions=(Caption(0, 11, "he lifts his right arm"),))
    assert [s.side for s in found(exercising(), "raise_arm", take)] == ["left"]
    assert [s.side for s in found(exercising().mirrored(), "raise_arm", take)] == ["right"]


def test_a_measurement_needs_words_to_confirm_it():
    silent = replace(TAKE, description="something | ")
    assert not found(exercising(), "squat", silent)
    assert found(exercising(), "squat", replace(silent, captions=(Caption(6, 10, "he squats"),)))


def test_reviews_reject_trim_and_add():
    first = Segment("a", 1, 3, "kick", "left", 1, "body", 0, 0)
    second, twice = replace(first, start_s=3, end_s=5), replace(first, end_s=5, count=2)
    trimmed, new = replace(second, start_s=3.5), replace(first, side="right")
    reviews = [replace(first, part="none"), trimmed, new]
    assert segment.corrected([first, second, twice], reviews) == [trimmed, new]


def test_a_label_file_needs_few_columns_and_known_actions(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("take,start_s,end_s,action\nlab/a,1,2.5,Bow\n")
    assert segment.read_segments(path) == [Segment("lab/a", 1, 2.5, "bow", "", 1, "body", 0, 0)]
    path.write_text("take,start_s,end_s,action\nlab/a,1,2.5,kick\n")
    with pytest.raises(FineMotionError, match="line 2: the side of kick"):
        segment.read_segments(path)


def test_the_shipped_labels_and_wording_fit_the_vocabulary():
    assert (
        len(segment.read_segments(segment.MEASURED))
        > len(segment.read_segments(segment.REVIEWED))
        > 0
    )
    assert set(phrases.read_wording()) == {*ACTIONS, phrases.UNKNOWN}


def test_mirrored_wording():
    text = "Upright, he turns leftward, counter-clockwise, on the right foot."
    assert swap_sides(text) == "Upright, he turns rightward, clockwise, on the left foot."
    kicks = [
        p for p in phrases.make_phrases(["kick"]) if p.text.lower().rstrip(".") == "right kick"
    ]
    assert {p.label.side for p in kicks} == {"right"}


def test_the_manual_lists_what_the_shipped_model_knows():
    assert manual.page() == manual.PAGE.read_text(encoding="utf-8")


def test_held_out_pairs_have_no_wording():
    labels = {p.label[:2] for p in phrases.make_phrases(["march", "walk", "clap", "wave"])}
    assert labels >= {("walk", "clap"), ("march", "wave")}
    assert ("march", "clap") not in labels


def test_a_turn_of_the_head_is_found_on_its_own_side():
    clip = exercising()
    local = clip.local_rotations.copy()
    turn = np.interp(np.arange(len(clip)) / clip.fps, (0.4, 0.9, 1.9, 2), (0, 1, 1, 0))
    local[:, JOINT["Head"]] = about_y(-turn)
    looks = found(replace(clip, local_rotations=local), "look_side")
    assert [(s.side, s.part) for s in looks] == [("right", "arms")]
