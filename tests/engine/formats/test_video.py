import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

from engine import FineMotionError
from engine.formats import raster
from tests.motions import gesturing, posed


def test_the_nearer_triangle_hides_the_other_and_backs_are_not_drawn():
    corners = np.array([(-0.5, -0.5), (-0.5, 7.5), (7.5, -0.5)])
    points = np.vstack([np.c_[corners / size, [size] * 3] for size in (2, 1, 3)])
    colours = np.repeat(np.eye(3) * 255, 3, axis=0)
    image = raster.shade(points, colours, np.array([(0, 1, 2), (3, 4, 5), (8, 7, 6)]), (8, 8))
    assert image[[0, 3, 7], [0, 3, 7]].tolist() == [[255, 0, 0, 255], [0, 255, 0, 255], [0] * 4]


def test_a_gif_keeps_time_and_follows_the_figure(tmp_path):
    posed(6, root=np.linspace((0, 1, 0), (5, 1, 0), 6)).save(tmp_path / "a.gif")
    delays = []
    for frame in ImageSequence.Iterator(Image.open(tmp_path / "a.gif")):
        delays.append(frame.info["duration"])
        red, _, blue = np.moveaxis(np.asarray(frame.convert("RGB"), int), 2, 0)
        left, right = (np.nonzero(paint > 70)[1].mean() for paint in (blue - red, red - blue))
        assert 150 < right < frame.width / 2 < left < 330
    assert sum(delays) == 200


def test_an_mp4_has_every_frame_at_its_rate(tmp_path):
    gesturing(5).save(tmp_path / "a.mp4", fps=23.976)
    facts, *frames = imageio_ffmpeg.read_frames(tmp_path / "a.mp4")
    assert (facts["codec"], facts["size"], len(set(frames))) == ("h264", (720, 540), 4)
    assert facts["fps"] == pytest.approx(23.976, abs=0.01)


@pytest.mark.parametrize(
    ("clip", "cause"), [(posed(3, 60), "at most 50"), (posed(2000), "limited")]
)
def test_the_limits_of_a_gif(clip, cause, tmp_path):
    with pytest.raises(FineMotionError, match=cause):
        clip.save(tmp_path / "a.gif", fps=clip.fps)
