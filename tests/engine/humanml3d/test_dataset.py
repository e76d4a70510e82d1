import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import FineMotionError
from engine.humanml3d.arrays import write_array
from engine.humanml3d.dataset import Dataset, Statistics
from engine.humanml3d.texts import Line, mirrored, read_texts, write_lines

STEPS = "<step 1: dip>He dips.</step 1: dip> <step 2: rise>He rises.</step 2: rise>"


@pytest.fixture
def folder(tmp_path):
    for name, frames in (("a", 120), ("b", 60), ("brief", 10)):
        write_array(tmp_path / f"new_joint_vecs/{name}.npy", np.indices((frames, 263))[0])
        write_lines(tmp_path / f"texts/{name}.txt", ["he waits#he/PRON wait/VERB#0.0#0.0"])
    write_lines(tmp_path / "texts/a.txt", ["he nods#x/X#nan#nan", "he dips#x/X#1.0#4.0", "he naps"])
    write_lines(tmp_path / "test.txt", ["a", "b", "brief", "absent"])
    return tmp_path


def test_time_tags_cut_samples_and_what_is_skipped_is_counted(folder):
    split = Dataset(folder).split("test")
    whole, tagged, _ = split.samples
    assert [text.caption for text in whole.texts] == ["he nods", "he naps"]
    assert (tagged.name, tagged.features[0, 0], len(tagged.features)) == ("a@20-80", 20, 60)
    assert "1 motions not of 40 to 199 frames, 1 motions with a file missing" in str(split)


@pytest.mark.parametrize("tail", ["", "#he/PRON#1.0#4.0"])
@pytest.mark.parametrize("zipped", [False, True])
def test_fine_texts_go_line_by_line(folder, tail, zipped):
    content, fine = f"\ufeff\r\n{STEPS}{tail}\r\n".encode(), folder / "fine"
    if zipped:
        with zipfile.ZipFile(fine, "w") as archive:
            archive.writestr("fine-grained/a.txt", content)
            archive.writestr("__MACOSX/fine-grained/._a.txt", b"\xff\0")
    else:
        fine.mkdir()
        (fine / "a.txt").write_bytes(content)
    split = Dataset(folder, fine).split("test")
    ((text,),) = (sample.texts for sample in split.samples)
    assert (text.caption, [step.name for step in text.steps]) == ("he dips", ["dip", "rise"])
    assert split.skipped["captions with no valid steps"] == 2


def test_fine_texts_out_of_line_are_not_paired(folder):
    write_lines(folder / "fine/a.txt", [STEPS])
    write_lines(folder / "fine/b.txt", [STEPS])
    assert [each.name for each in Dataset(folder, folder / "fine").split("test").samples] == ["b"]


def test_a_caption_may_hold_a_hash(tmp_path):
    write_lines(tmp_path / "a.txt", ["dance #2#dance/NOUN#0,5#2"])
    assert read_texts(tmp_path)["a"][0] == Line("dance #2", "dance/NOUN", 0.5, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\nhe nods#x/X#soon#2", "a.txt, line 2: the time tag 'soon'"),
        (b"he nods#he/PRON#0.0", "must end in #tokens#start#end"),
        ("he nods".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_texts_name_the_cause(content, cause, tmp_path):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(FineMotionError, match=cause):
        read_texts(tmp_path)


def test_mirroring_leaves_angles_alone():
    said = mirrored("Left knee at a right angle, upright, turning clockwise to the right")
    assert said == "Right knee at a right angle, upright, turning counterclockwise to the left"


def test_features_of_a_kind_share_a_deviation():
    motion = np.ones((2, 263))
    motion[:, 1:3] = [[-1, 0], [1, 6]]
    found = Statistics.of([motion[:1], motion[1:]])
    assert_allclose([found.mean[1:3], found.std[1:3]], [[0, 3], [2, 2]])
    assert_allclose(found.restored(found.normalised(motion)), motion)
