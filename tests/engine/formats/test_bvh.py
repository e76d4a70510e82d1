import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageColor
from scipy.spatial.transform import Rotation

from engine import FineMotionError
from engine.formats import bvh, load
from engine.motion.mannequin import SIDE_COLOURS
from engine.motion.skeleton import OFFSETS
from tests.motions import apart, gesturing, posed

TEXT = bvh.encode(gesturing()).decode()
TINY = """HIERARCHY
ROOT base joint { OFFSET 9 9 9 CHANNELS 5 Yrotation Xposition Yposition Zposition Zrotation
  JOINT arm { OFFSET 1 0 0 CHANNELS 1 Zrotation End Site { OFFSET 2 0 0 } }
}
MOTION
Frames: 1
Frame Time: 0.033367
90 10 20 30 90 -90
"""


def test_channels_apply_in_the_order_given():
    rig = bvh.parse(TINY)
    assert rig.names == ("base joint", "arm", "")
    assert rig.fps == pytest.approx(29.97, abs=0.001)
    assert_allclose(rig.world()[0][0], [(10, 20, 30), (10, 21, 30), (10, 21, 28)], atol=1e-9)


def test_files_are_in_centimetres_with_a_root_at_zero():
    lines = bvh.encode(posed(2, root=(1, 0.5, 0), Hips=(0, 30, 0))).decode().splitlines()
    assert lines[3].split() == ["OFFSET", "0.0000", "0.0000", "0.0000"]
    assert_allclose(np.array(lines[-1].split()[:6], float), (100, 50, 0, 0, 0, 30))


@pytest.mark.parametrize(
    "text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.replace(" ", "\t") + "\n\n"]
)
def test_a_saved_clip_loads_again(text, tmp_path):
    (tmp_path / "a.bvh").write_bytes(text.encode())
    clip = load(tmp_path / "a.bvh")
    assert clip.fps == 30
    assert apart(clip, gesturing()) < 1e-4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a BVH file"),
        (TEXT[:-500], "is cut off"),
        (TEXT + "1 2 3", "too many values"),
        (TEXT.replace("}", "", 1), "cut off"),
        (TEXT.replace("0.033333333", "0"), "frames of 0 s"),
        (TEXT.rstrip().rpartition(" ")[0] + " nan", "not a finite number"),
        (TINY, "not a humanoid"),
    ],
)
def test_bad_files_name_the_cause(text, cause, tmp_path):
    (tmp_path / "a.bvh").write_text(text)
    with pytest.raises(FineMotionError, match=cause):
        load(tmp_path / "a.bvh")


def test_an_unknown_suffix_writes_nothing(tmp_path):
    with pytest.raises(FineMotionError, match=r"suffix must be \.bvh"):
        gesturing().save(tmp_path / "a.doc")
    assert not list(tmp_path.iterdir())


def test_a_contact_sheet_shows_both_sides(tmp_path):
    gesturing().save(tmp_path / "a.png")
    colours = {colour for _, colour in Image.open(tmp_path / "a.png").getcolors(10**6)}
    assert {ImageColor.getrgb(SIDE_COLOURS[side]) for side in ("Left", "Right")} <= colours


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZYX"])
def test_any_channel_order_with_positions_on_every_joint(order, tmp_path):
    clip = gesturing(9)
    channels = "CHANNELS 6 " + " ".join(f"{axis}rotation {axis}position" for axis in order)
    header = re.sub("CHANNELS.*", channels, TEXT[: TEXT.index("MOTION")])
    header = re.sub(r"(ROOT|JOINT) (Left|Right)?", r"\1 take 1:\2 ", header)
    places = np.tile(OFFSETS, (len(clip), 1, 1))
    places[:, 0] = clip.root
    angles = Rotation.from_matrix(clip.local_rotations).as_euler(order, degrees=True)
    values = np.stack([angles, places[..., ["XYZ".index(axis) for axis in order]] * 100], axis=-1)
    rows = "\n".join(" ".join(map(str, frame.ravel())) for frame in values)
    (tmp_path / "a.bvh").write_text(f"{header}MOTION\nFrames: 9\nFrame Time: .0333333\n{rows}")
    assert apart(load(tmp_path / "a.bvh"), clip) < 1e-4


def test_position_channels_of_zero_leave_a_bone_as_it_is():
    text = TINY.replace("1 Zrotation", "2 Xposition Zrotation").replace("90 -90", "90 0 -90")
    assert_allclose(bvh.parse(text).world()[0], bvh.parse(TINY).world()[0])
