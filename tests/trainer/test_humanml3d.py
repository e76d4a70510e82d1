import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import FineMotionError
from engine.formats import bvh, load
from engine.humanml3d import body, features
from engine.humanml3d.dataset import Dataset, Statistics
from engine.humanml3d.texts import write_lines
from engine.motion import editing
from finemotion_studio.cli import main
from tests.motions import exercising, posed
from trainer.data.catalogue import Caption, Take, read_takes
from trainer.data.humanml3d_export import write_layout
from trainer.data.humanml3d_index import join
from trainer.data.tagging import tokens
from trainer.data.takes import Prepared


@pytest.fixture
def joined(tmp_path, capsys):
    (tmp_path / "cmu/07").mkdir(parents=True)
    for name in ("07/07_01.bvh", "90_02.BVH", "notes.bvh"):
        (tmp_path / "cmu" / name).write_bytes(bvh.encode(exercising()))
    (tmp_path / "index.csv").write_text(
        "source_path,start_frame,end_frame,new_name\n"
        "./pose_data/CMU/07/07_01_poses.npy,20,180,000001.npy\n"
        "./pose_data/CMU/90/90_02_poses.npy,0,20,000002.npy\n"
        "./pose_data/CMU/08/08_01_poses.npy,0,90,000003.npy\n"
        "./pose_data/humanact12/07_01_poses.npy,0,-1,000004.npy\n"
    )
    lines = ["he lifts his left arm#x/X#1.0#4.0", "=he warms up, slowly#x/X#0.0#0.0"]
    write_lines(tmp_path / "texts/000001.txt", lines)
    write_lines(tmp_path / "texts/000002.txt", ["he waits"])
    flags = ["--index", str(tmp_path / "index.csv"), "--texts", str(tmp_path / "texts")]
    assert main(["data", str(tmp_path / "cmu"), *flags, "-o", str(tmp_path / "data")]) == 0
    return tmp_path / "data", capsys.readouterr().out


def test_captions_are_joined_to_cmu_files(joined):
    folder, report = joined
    (take,) = read_takes(folder)
    assert take.key == "cmu/07_01"
    assert take.captions == (
        Caption(2, 5, "he lifts his left arm"),
        Caption(1, 9, "he warms up, slowly"),
        Caption(0, 1, "he waits"),
    )
    for reason in ("motions that are not CMU's", "motions with no BVH", "copies", "BVH files not"):
        assert f"Skipped 1 {reason}" in report


def test_an_ambiguous_frame_number_is_refused(joined, tmp_path):
    index = tmp_path / "index.csv"
    index.write_text(index.read_text().replace(",180,", ",1.200,"))
    with pytest.raises(FineMotionError, match="line 2: end_frame must be plain digits"):
        join(tmp_path / "cmu", index, tmp_path / "texts", tmp_path / "again")


def test_a_repeated_row_counts_once_and_a_conflicting_one_is_refused(joined, tmp_path):
    index, sources = tmp_path / "index.csv", (tmp_path / "cmu", tmp_path / "index.csv")
    header, first, *rest = index.read_text().splitlines()
    index.write_text("\n".join([header, first, *rest, first]))
    assert "Skipped 1 repeated rows" in join(*sources, tmp_path / "texts", tmp_path / "again")
    assert read_takes(tmp_path / "again")[0].captions == read_takes(joined[0])[0].captions
    index.write_text("\n".join([header, first, first.replace(",180,", ",170,")]))
    with pytest.raises(FineMotionError, match=r"line 3: .* other frames"):
        join(*sources, tmp_path / "texts", tmp_path / "third")


def test_a_data_folder_is_written_in_the_layout(joined, tmp_path, capsys):
    out = tmp_path / "layout"
    command = ["data", str(joined[0]), "--humanml3d", "-o", str(out)]
    assert main(command) == 0
    assert "Skipped 1 stretches under 2 s" in capsys.readouterr().out
    samples = Dataset(out).split("train").samples
    assert [len(each.features) for each in samples] == [160, 160, 60, 60]
    for sample, side in zip(samples[2:], ("Left", "Right"), strict=True):
        joints = np.load(out / f"new_joints/{sample.name}.npy")
        assert sample.texts[0].caption == f"he lifts his {side.lower()} arm"
        assert joints[30, :, 1].argmax() == body.INDEX[side + "Hand"]
        assert_allclose(features.to_joints(sample.features), joints, atol=1e-4)
    frames = np.concatenate([each.features for each in samples])
    assert_allclose(Statistics.read(out).mean, frames.mean(axis=0), atol=1e-4)
    assert load(out / "new_joint_vecs/000000.npy").fps == 20

    assert main(command) == 1
    assert "already holds something" in capsys.readouterr().err


def test_verbs_that_look_like_plurals():
    assert tokens("He bends his knees and waves his left hand.") == (
        "he/PRON bends/VERB his/PRON knees/NOUN and/CCONJ waves/VERB his/PRON left/ADJ hand/NOUN"
    )


def test_an_opening_t_pose_is_left_out(tmp_path):
    take = Take("cmu", "07_01", "train", "", "", None, (Caption(0, 3, "he waits"),))
    write_layout([Prepared(take, editing.joined([posed(1), exercising()]))], tmp_path)
    joints = np.load(tmp_path / "new_joints/000000.npy")
    assert_allclose(joints[0], joints[5], atol=1e-3)
