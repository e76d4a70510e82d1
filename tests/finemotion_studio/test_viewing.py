"""The viewport, the timeline and the takes, through the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from engine.motion.skeleton import JOINT
from finemotion_studio.viewer import renderer, viewport
from finemotion_studio.views import takes


@pytest.fixture
def with_opengl(themed):
    if not renderer.renderer():
        pytest.skip("needs OpenGL")


def blue(pixels):
    return (pixels[..., 2] > 130) & (pixels[..., 2] > pixels[..., 0] + 75)


def orange(pixels):
    return (pixels[..., 0] > 130) & (pixels[..., 0] > pixels[..., 2] + 75)


def top_of(pixels):
    return (pixels[40:].max(axis=2) > 175).any(axis=1).argmax()


def on_screen(studio, *point):
    view = studio.window.viewport
    return QPointF(*view.seen_by().project(np.array([point]), view.width(), view.height())[0])


def test_left_is_blue_and_each_view_shows_its_side(studio, with_opengl):
    studio.window.viewport.setFocus()
    studio.keys("Alt+1")
    front = studio.pixels()
    assert (
        np.nonzero(orange(front))[1].mean() < front.shape[1] / 2 < np.nonzero(blue(front))[1].mean()
    )
    studio.keys("Alt+3")
    assert orange(studio.pixels()).sum() > 5 * blue(studio.pixels()).sum()
    studio.keys("Alt+7")
    above = studio.pixels()
    assert np.nonzero(blue(above))[1].mean() < np.nonzero(orange(above))[1].mean()
    studio.keys("Alt+1", "X")
    assert 0 < blue(studio.pixels()).sum() < 0.5 * blue(front).sum()


def test_the_picture_follows_the_playhead_and_the_camera(made, with_opengl):
    made.playback.stop_at(30)
    walking = made.pixels()
    made.playback.stop_at(int(made.motion.root[:, 1].argmin()))
    assert top_of(made.pixels()) > top_of(walking) + 30
    assert abs(np.nonzero(orange(made.pixels()))[1].mean() - walking.shape[1] / 2) < 60
    made.playback.stop_at(30)
    made.keys("G")
    assert (np.abs(made.pixels() - walking).max(axis=2) > 15).sum() > 2000
    made.keys("G")
    view = made.window.viewport
    made.drag(view, QPoint(20, 200), QPoint(140, 200))
    assert np.abs(made.pixels() - walking).mean() > 1
    middle = np.nonzero(orange(made.pixels()))[1].mean()
    made.drag(view, QPoint(20, 200), QPoint(120, 200), button=Qt.MouseButton.MiddleButton)
    assert np.nonzero(orange(made.pixels()))[1].mean() == pytest.approx(middle + 100, abs=12)


def test_a_drawn_path_is_followed_and_its_target_can_be_dragged(made):
    made.select(0)
    made.keys("P")
    view, way = made.window.viewport, [(0.3, 0, 1), (1, 0, 1.8), (2, 0, 2)]
    made.drag(view, *(on_screen(made, *point) for point in way))
    assert made.motion.root[made.motion.edges[1], [0, 2]] == pytest.approx((2, 2), abs=0.08)
    assert np.linalg.norm(made.motion.root[:, [0, 2]] - (1, 1.8), axis=1).min() < 0.1
    x, z = made.document.plan.steps[0].route.points[-1]
    made.drag(view, on_screen(made, x, 0, z), on_screen(made, 1.5, 0, 3))
    assert made.motion.root[made.motion.edges[1], [0, 2]] == pytest.approx((1.5, 3), abs=0.08)


def test_a_pinned_pose_changes_nothing_and_then_survives_new_takes(made):
    before, frame = made.motion, int(made.motion.root[:, 1].argmin())
    made.playback.stop_at(frame)
    made.keys("I")
    assert np.allclose(made.motion.channels, before.channels, atol=1e-5)
    made.keys("Ctrl+T")
    apart = np.abs(np.abs(made.motion.channels[:, 7:]) - np.abs(before.channels[:, 7:])).max(axis=1)
    assert apart[frame] < 1e-3 < apart[frame - 15]


def test_variations_are_shown_side_by_side_and_a_click_keeps_one(made, with_opengl):
    made.select(1)
    made.keys("Ctrl+Shift+R")
    offered, pixels = list(made.session.generating.variations), made.pixels()
    assert made.playback.range == made.motion.edges[1:3]
    quarters = [q for half in np.array_split(pixels, 2) for q in np.array_split(half, 2, axis=1)]
    assert min(orange(quarter).sum() for quarter in quarters) > 100
    assert len({motion.channels.tobytes() for motion in offered}) == 4
    made.click(made.window.viewport, made.window.viewport.rect().bottomLeft() + QPoint(30, -30))
    assert (made.motion, made.document.state.shown, made.playback.range) == (offered[2], 2, None)


def test_takes_bring_back_their_script_and_can_be_starred_noted_and_overlaid(made, with_opengl):
    first = made.motion
    made.describe("A woman runs")
    made.will_type("the good one")
    made.keys("S", "N")
    kept = made.document.state.takes[1]
    assert (kept.starred, kept.note, kept.motion.model) == (True, "the good one", first.model)
    rows = made.window.takes
    made.click(rows.viewport(), rows.visualRect(rows.model().index(1)).center())
    assert (made.motion, made.names) == (first, ["walk", "squat", "wave"])
    assert made.window.script.description.text() == "A person walks, squats and waves"
    assert orange(made.pixels(rows)).sum() > 20
    made.playback.stop_at(0)
    alone = made.pixels()
    made.click(
        rows.viewport(),
        rows.visualRect(rows.model().index(0)).center(),
        Qt.KeyboardModifier.ControlModifier,
    )
    assert (made.motion, made.session.overlay) == (first, kept.motion)
    assert (np.abs(made.pixels() - alone).max(axis=2) > 25).sum() > 1000


def test_blocks_are_dragged_to_reorder_and_retime(made):
    line = made.window.timeline

    def at(frame, y=40):
        return QPointF(line.x_of(frame), y)

    made.drag(line, at(20), at(60), at(made.motion.edges[2] - 5))
    assert (made.names, made.session.places) == (["squat", "walk", "wave"], [1])
    made.drag(line, at(made.motion.edges[1] - 0.2), at(45))
    assert (made.document.plan.steps[0].seconds, made.motion.edges[1]) == (1.5, 45)

    made.drag(line, at(10, 8), at(50, 8))
    assert (made.playback.frame, made.playback.playing) == (50, False)
    line.setFocus()
    made.keys("Right", "Right", "Left")
    assert made.playback.frame == 51
    made.drag(line, at(10, 8), at(14, 8), modifier=Qt.KeyboardModifier.ShiftModifier)
    frames = []
    made.keys("]", "Space")
    made.playback.moved.connect(lambda: frames.append(made.playback.frame))
    made.qtbot.waitUntil(lambda: len(frames) > 12)
    assert (set(frames) <= {10, 11, 12, 13, 14}, made.playback.speed) == (True, 2)
    scale = line.scale
    made.keys("=")
    assert line.scale > 1.5 * scale


def test_contacts_and_curves_are_those_of_the_take(made):
    walk = made.session.analysis.planted[: made.motion.edges[1]]
    assert np.abs(np.diff(walk * 1, axis=0)).sum(axis=0).min() >= 2
    assert orange(made.pixels(made.window.timeline)[-26:]).sum() > 1000
    made.keys("C")
    curves = made.window.docks["curves"].widget()
    curves.joint.setCurrentIndex(JOINT["LeftLeg"])
    times, bend = curves.lines["X"].getOriginalDataset()
    assert bend.max() > 80
    assert made.motion.step_at(round(30 * times[bend.argmax()])).name == "squat"


def test_without_opengl_the_rest_works(launch, monkeypatch):
    for module in (viewport, takes):
        monkeypatch.setattr(module, "renderer", lambda: None)
    studio = launch()
    studio.describe("A person bows")
    pixels = studio.pixels()
    assert studio.motion.seconds > 1
    assert (blue(pixels).sum(), (pixels.min(axis=2) > 150).sum() > 300) == (0, True)
