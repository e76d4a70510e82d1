import pytest
from numpy.testing import assert_allclose

from engine import FineMotionError
from engine.motion.skeleton import JOINT
from tests.motions import apart, exercising
from trainer.data.catalogue import read_takes
from trainer.labels.sheets import write_sheets


def test_dropped_takes_are_reported_with_the_reason(built):
    report = "\n".join(built.report)
    assert "Kept 2 takes" in report
    assert "shorter than 0.8 s: lab/brief" in report
    assert "not found in lab_positions.npz: lab/lost" in report
    assert "the BVH is cut off" in report


def test_positions_are_solved_and_put_on_the_floor(built):
    clip = built.pack.clips["lab/sparse"]
    assert clip.fps == 12
    assert_allclose(clip.joint_positions()[:, JOINT["LeftToeBase"], 1], 0.02, atol=0.005)
    assert apart(clip, exercising(12)) < 0.03


def test_tables_as_spreadsheets_save_them(tmp_path):
    (tmp_path / "takes.csv").write_bytes(
        b"\xef\xbb\xbfMy takes\r\n"
        b'Source;Take;Split;Positions fps\r\n\r\nlab; "a;b";Train;12,5\r\n;;;\r\n'
    )
    (take,) = read_takes(tmp_path)
    assert (take.key, take.split, take.positions_fps) == ("lab/a;b", "train", 12.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,take\nlab,a", "header row with the columns: source, take, split"),
        ("source,take,split\nlab,a,dev", "line 2: split must be"),
        ("source,take,split\nlab,a,val\nlab,a,val", "line 3: take a is listed twice"),
        ("source,take,split,positions_fps\nlab,a,val,fast", "positions_fps must be a number"),
        ("source,take,split,positions_fps\nlab,a,val,1e-9", "must be from 1 to"),
    ],
)
def test_bad_tables_name_the_line(text, cause, tmp_path):
    (tmp_path / "takes.csv").write_text(text)
    with pytest.raises(FineMotionError, match=cause):
        read_takes(tmp_path)


def test_sheets_of_actions_and_takes(built, tmp_path):
    assert write_sheets(built.pack, ["squat", "lab/full"], tmp_path) == 2
    assert {path.name for path in tmp_path.iterdir()} == {"squat-01.png", "lab_full-01.png"}
