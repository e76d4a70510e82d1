"""Key poses, routes and locks, on the shipped model."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import FineMotionError, KeyPose, Route, Script, Step
from engine.motion import editing, routes
from engine.motion.rotations import heading
from engine.step_files import read_script, write_script
from tests.motions import gesturing

WAVE, WALK, BOW = (Step("", text) for text in ("He waves.", "He walks.", "He bows."))
ROUTED = replace(WALK, route=Route([(1, 2), (3, 3), (4, 1)], facing=-90))


def end_of(clip, place):
    last = clip.frames_of(clip.spans[place])[1]
    return clip.root[last, [0, 2]], np.degrees(heading(clip.local_rotations[:, 0], clip.fps)[last])


def test_a_route_is_followed_to_its_target_and_facing(generator):
    clip = generator.generate(Script("", (WAVE, ROUTED, BOW)))
    first, last = clip.frames_of(clip.spans[1])
    place, facing = end_of(clip, 1)
    assert_allclose(place, (4, 1), atol=0.01)
    assert (facing + 90 + 180) % 360 == pytest.approx(180, abs=6)
    assert not routes.strays(ROUTED.route, clip.root[first : last + 1, [0, 2]], -np.pi / 2)
    assert 0.7 < 7 / ((last - first) / 30) < 1.5  # m/s


def test_a_routed_step_is_made_again_when_an_earlier_one_moves_it(generator):
    clip = generator.generate(Script("", (WAVE, ROUTED)))
    again = generator.regenerate(clip, Script("", (Step("", "He turns left."), ROUTED)))
    assert_allclose(end_of(again, 1)[0], (4, 1), atol=0.01)
    same = generator.regenerate(clip, Script("", (WAVE, ROUTED)), seed=5)
    assert_allclose(same.root, clip.root, atol=1e-9)


def test_somebody_walking_backward_faces_away_from_the_target(generator):
    step = Step("", "He walks backward.", route=Route([(0, -3)]))
    place, facing = end_of(generator.generate(Script("", (step,))), 0)
    assert (*place, facing / 100) == pytest.approx((0, -3, 0), abs=0.15)


@pytest.mark.parametrize(("at", "loop"), [(0, False), (0.5, False), (1, False), (1, True)])
def test_a_key_pose_is_met_without_a_jump(generator, at, loop):
    source = gesturing()
    step = Step("", "He stands.", 2, poses=[source.key_pose(30, at)])
    clip, frame = generator.generate(Script("", (step,)), loop=loop), round(60 * at)
    joints = clip.joint_positions()
    assert_allclose(
        joints[frame], editing.moved_to(source, clip, 30, frame).joint_positions()[30], atol=1e-3
    )
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() * 30 < 6


def test_a_new_join_takes_nothing_from_a_locked_step(generator):
    clip = generator.generate(Script("", (WAVE, WALK, BOW)))
    first, _ = clip.frames_of(clip.spans[2])
    again = generator.regenerate(clip, Script("", (WAVE, BOW)), {1}, locked={1})
    kept = again.local_rotations[again.frames_of(again.spans[1])[0] :, 1:]
    assert_allclose(kept, clip.local_rotations[first:, 1:], atol=1e-9)
    with pytest.raises(FineMotionError, match="locked and have never met"):
        generator.regenerate(clip, Script("", (WAVE, BOW)), locked={0, 1})


def test_impossible_controls_are_refused(generator):
    with pytest.raises(FineMotionError, match=r"step 1: its path of 90\.0 m is too long"):
        generator.generate(Script("", (Step("", "He walks.", 1, route=Route([(0, 90)])),)))
    with pytest.raises(FineMotionError, match="loop cannot follow a path"):
        generator.generate(Script("", (ROUTED,)), loop=True)
    for points in ([], [(1,)], [(1, float("nan"))], [1, 2], "ab", 3):
        with pytest.raises(FineMotionError, match="path"):
            Route(points)
    for pose in ((2, 1, (0,) * 66), (-1, 1, (0,) * 66), (0, None, (0,) * 66), (0, 1, (0,) * 3)):
        with pytest.raises(FineMotionError, match="pose"):
            KeyPose(*pose)


def test_a_step_file_names_a_path_and_a_frame_of_a_bvh(tmp_path):
    gesturing().save(tmp_path / "poses.bvh")
    step = {"text": "He walks.", "path": [[0, 3]], "poses": [{"file": "poses.bvh", "frame": 30}]}
    (path := tmp_path / "steps.json").write_text(json.dumps([step]))
    script = read_script(path)
    assert script.steps[0].route == Route([(0, 3)])
    assert_allclose(
        script.steps[0].poses[0].rotations, gesturing().key_pose(30).rotations, atol=0.01
    )
    write_script(script, tmp_path / "again.json")
    assert read_script(tmp_path / "again.json") == script
    path.write_text(json.dumps([step | {"poses": [{"file": "poses.bvh", "frame": 9999}]}]))
    with pytest.raises(FineMotionError, match="step 1: pose 1: there is no frame 9999"):
        read_script(path)


@pytest.mark.parametrize("at", [0, 0.04, 0.95, 1])
def test_a_key_pose_at_the_edge_of_a_regenerated_step_is_met(generator, at):
    walk, source = replace(WALK, seconds=2), gesturing()
    clip = generator.generate(Script("", (WAVE, walk, BOW)))
    script = Script("", (WAVE, replace(walk, poses=[source.key_pose(30, at)]), BOW))
    frame = clip.frames_of(clip.spans[1])[0] + round(60 * at)
    again = clip
    for redo in ((), {1}):
        again = generator.regenerate(again, script, redo, seed=4)
        assert_allclose(again.local_rotations[frame, 1:], source.local_rotations[30, 1:], atol=1e-3)
    with pytest.raises(FineMotionError, match="too near to the locked step"):
        generator.regenerate(clip, script, locked={0, 2})


def test_a_step_whose_seconds_are_cleared_gets_its_own_length_back(generator):
    clip = generator.generate(Script("", (replace(BOW, seconds=8),)))
    assert generator.regenerate(clip, Script("", (BOW,))).seconds < 5
