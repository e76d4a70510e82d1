import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from engine import FineMotionError
from engine.study.design import Answer
from engine.study.merging import merge
from engine.study.questions import ALIGNMENT, PREFERENCE, QUALITY, TEXT
from engine.study.results import Results
from engine.study.sitting import Sitting
from engine.study.store import Study
from tests.studies import METHODS, motion_study


@pytest.fixture
def path(tmp_path):
    return motion_study(tmp_path / "a #1?.fmstudy")


def score(path, name, *values):
    with Study(path) as study:
        sitting = Sitting(study, name)
        sitting.place = 0
        for value in values:
            sitting.watched()
            for question in (TEXT, QUALITY):
                sitting.choose(question, value)
            sitting.forward()
    return path


def copy(path, name):
    return Path(shutil.copy(path, path.with_stem(name)))


def test_a_saved_file_of_format_1_still_reads(tmp_path):
    path = shutil.copy(Path(__file__).with_name("format-1.fmstudy"), tmp_path)
    with Study(Path(path)) as study:
        assert [method.name for method in study.methods] == list(METHODS)
        assert study.design.kinds == ["score", "preference", "alignment"]
        assert study.design.prompts[2].description == "walk, bow"
        assert study.motion(4).root[0] == pytest.approx([0, 2, 0])
        assert list(study.raters().values()) == ["scripted"]
        assert [saved.answer for saved in study.answers().values()] == [
            Answer({"text": 4.5, "quality": 2}, comment="test data"),
            Answer({"preference": 0}),
            Answer({"alignment": 1}, frozenset({"redundancy", "ending"})),
        ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 2", "in format 2 and this program reads up to 1"),
        ("PRAGMA application_id = 0", "not a FineMotion study"),
        ("CREATE TRIGGER t AFTER INSERT ON answers BEGIN DELETE FROM answers; END", "tables"),
        ("UPDATE study SET design = replace(design, 'walk', 'talk')", "checksum"),
        ("DELETE FROM methods WHERE place = 1", "a method is missing"),
        ("DELETE FROM motions", "a motion is missing"),
        ("UPDATE motions SET frames = substr(frames, 1, 20)", "is damaged"),
        ("UPDATE answers SET answer = replace(answer, '3', '7')", "an answer is invalid"),
        ("UPDATE answers SET answer = '[]'", "is damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(path, change, cause):
    with closing(sqlite3.connect(score(path, "A", 3))) as base, base:
        base.execute(change)
    with pytest.raises(FineMotionError, match=cause), Study(path) as study:
        study.answers()
        study.motion(0)


def test_a_cut_or_foreign_file_is_refused_and_left_alone(path):
    for content, cause in ((path.read_bytes()[:9000], "damaged"), (b"text" * 99, "not a Fine")):
        path.write_bytes(content)
        with pytest.raises(FineMotionError, match=cause):
            Study(path)
        assert path.read_bytes() == content


def test_a_raters_copy_holds_no_names_and_no_answers(path):
    with Study(score(path, "Organiser", 3)) as study:
        study.write_blind_copy(blind := path.with_stem("blind"))
    assert not any(word.encode() in blind.read_bytes() for word in (*METHODS, "Organiser", "alone"))
    with Study(blind) as study, pytest.raises(FineMotionError, match="a rater's copy"):
        Results(study)


def test_merging_keeps_the_later_answer_in_any_order_and_only_once(path):
    early = score(copy(path, "early"), "A", 1, 2)
    late = score(copy(early, "late"), "a ", 5)
    found = []
    for name, files in (("x", [early, late]), ("y", [late, early])):
        with Study(copy(path, name)) as study:
            merge(study, files)
            before = study.path.read_bytes()
            assert merge(study, files) == [f"{f.name}: 0 of 2 answers were new" for f in files]
            assert study.path.read_bytes() == before
            found.append(study.answers())
    assert found[0] == found[1]
    assert sorted(saved.answer.values["text"] for saved in found[0].values()) == [2, 5]


def test_two_raters_of_one_name_stay_apart(path):
    files = [score(copy(path, name), "A", 3) for name in "xy"]
    with Study(path) as study:
        assert "counted apart" in merge(study, files)[-1]
        assert list(study.raters().values()) == ["A", "A (2)"]


def test_a_file_of_another_study_stops_the_whole_merge(path, tmp_path):
    files = [score(copy(path, "good"), "A", 3), motion_study(tmp_path / "twin.fmstudy")]
    with Study(path) as study:
        with pytest.raises(FineMotionError, match=r"twin\.fmstudy is from another study"):
            merge(study, files)
        assert not study.answers()


def test_order_and_sides_differ_by_rater_and_last(tmp_path):
    def walk(sitting):
        return [sitting.shown for sitting.place in range(len(sitting.order))]

    with Study(motion_study(tmp_path / "a.fmstudy", ["preference"], seeds=range(20))) as study:
        first, again, second = (walk(Sitting(study, name)) for name in "AAB")
    assert first == again
    assert list(map(sorted, first)) != list(map(sorted, second))
    assert set(first) != set(second)
    assert 10 < sum(left < right for left, right in first) < 70


def test_skipped_items_wait_at_the_end(tmp_path):
    with Study(motion_study(tmp_path / "a.fmstudy", ["preference"])) as study:
        sitting = Sitting(study, "A")
        for answered in (False, True, False, True):
            if answered:
                sitting.watched()
                sitting.choose(PREFERENCE, 0.5)
            sitting.forward()
        sitting = Sitting(study, "A")
        assert sitting.at_end and sitting.done == 2
        sitting.revisit()
        assert sitting.place == 0 and not sitting.may_answer
        sitting.forward()
        assert sitting.place == 2


def test_errors_belong_to_partial_alignment(tmp_path):
    with Study(motion_study(tmp_path / "a.fmstudy", ["alignment"])) as study:
        sitting = Sitting(study, "A")
        sitting.watched()
        sitting.toggle("ending")
        assert sitting.complete and sitting.answer.faults == {"ending", "redundancy"}
        sitting.toggle("redundancy")
        assert not sitting.complete and not sitting.answer.faults
        sitting.toggle("mismatch")
        sitting.choose(ALIGNMENT, 2)
        assert sitting.answer == Answer({"alignment": 2})


def test_two_sittings_of_one_rater_add_to_each_others_answers(path):
    with Study(path) as study, Study(path) as again:
        first, second = Sitting(study, "A"), Sitting(again, "A")
        for sitting, question in ((first, TEXT), (second, QUALITY)):
            sitting.watched()
            sitting.choose(question, 4)
        first.comment("fine")
        (saved,) = study.answers().values()
    assert saved.answer == Answer({"text": 4, "quality": 4}, comment="fine")


def test_a_name_is_known_however_its_letters_are_encoded(path):
    with Study(path) as study:
        assert study.rater("Caf\u00e9") == study.rater("cafe\u0301")
        joined = "\u0645\u06cc\u200c\u0631\u0648\u062f"  # Persian spelling needs the non-joiner
        rater = study.rater(joined)
        assert study.raters()[rater] == joined
        with pytest.raises(FineMotionError, match="printable"):
            study.rater("\u200c")


def test_a_file_that_is_moved_while_open_says_so(path):
    with Study(path) as study:
        rater = study.rater("A")
        path.rename(path.with_stem("elsewhere"))
        with pytest.raises(FineMotionError, match="moved or replaced"):
            study.save(rater, 0, Answer({"text": 3}))


def test_a_file_that_comes_back_unrated_is_pointed_out(path):
    with Study(path) as study:
        assert merge(study, [unrated := copy(path, "x")]) == [f"{unrated} holds no answers"]
