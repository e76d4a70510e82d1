"""Round trips and parsers, on made-up input that is the same in every run."""

import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation

from engine import Clip, FineMotionError, Script, Step, repeats
from engine.controls import KeyPose, Route
from engine.formats import bvh, gltf_document
from engine.humanml3d.texts import Line, parse_line
from engine.motion.skeleton import NAMES
from engine.planning.builtin import BuiltinPlanner
from engine.shots import read_shots
from engine.step_files import STEP_KEYS, read_lines, read_script, read_table, write_script
from finemotion_studio.project.clipboard import from_text, to_text
from finemotion_studio.project.files import load_project, save_project
from finemotion_studio.project.state import Plan, State

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)


def phrases(*pieces, between=" "):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=8).map(between.join)


texts = st.text(max_size=12).map(lambda text: " ".join(f"{text} hop".split()))
seconds = st.none() | st.integers(20, 60_000).map(lambda hundredths: hundredths / 100)
metres = st.floats(-1, 1)
routes = st.builds(Route, st.lists(st.tuples(metres, metres), min_size=1), st.none() | metres)
poses = st.builds(KeyPose, st.floats(0, 1), metres, metres.map(lambda angle: (angle,) * 66))
plain_steps = st.lists(st.builds(Step, texts, texts, seconds), min_size=1, max_size=4).map(tuple)
controlled = st.builds(
    Step, texts, texts, seconds, poses=st.lists(poses, max_size=2), route=st.none() | routes
)
scripts = st.builds(Script, texts, st.lists(controlled, min_size=1, max_size=3))
jumbles = st.text(max_size=30) | phrases(
    *["he", "walks", "kick", "then", "while", "not", "repeat", "steps", "twice", "for", "each leg"],
    *["seconds", "times", "0", "2", "1-2", "1.", "-", ",", "\n", "<step 1>", "</step>", "text"],
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@seeded
@given(scripts)
def test_a_step_file_and_a_project_come_back_whole(folder, script):
    write_script(script, folder / "a.json")
    assert read_script(folder / "a.json") == script
    save_project(State(Plan(script.description, script.steps)), folder / "a.finemotion")
    plan = load_project(folder / "a.finemotion").plan
    assert Script(plan.description, plan.steps) == script


@seeded
@given(plain_steps, st.sampled_from(",;\t|"), st.permutations(STEP_KEYS), st.booleans())
def test_a_table_in_any_dialect(steps, delimiter, columns, quoted):
    table = io.StringIO()
    rows = [[getattr(step, column) for column in columns] for step in steps]
    quoting = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    csv.writer(table, delimiter=delimiter, quoting=quoting).writerows([columns, *rows])
    assert read_table(table.getvalue()).steps == steps


@seeded
@given(plain_steps.filter(lambda steps: "\0" not in to_text(steps)))
def test_copied_steps_are_pasted_as_they_were(steps):
    assert from_text(to_text(steps)) == steps


@seeded
@given(
    st.lists(
        st.tuples(phrases("He", "hops,", "caf\xe9", "\u8d70"), seconds), min_size=1, max_size=5
    ),
    st.sampled_from(
        ["", "{}. ", "{})\t", "Step\xa0{}: ", "-\xa0", "\u2022 ", "<step {}>", "<Step\xa0{}:\xa0>"]
    ),
    st.sampled_from(["\n", "\r\n", " \n\n"]),
)
def test_lines_in_any_style(rows, marker, ending):
    lines = [
        marker.format(n) + text + (f" ({time} s)" if time else "")
        for n, (text, time) in enumerate(((text + " on", time) for text, time in rows), 1)
    ]
    expected = tuple(Step("", text + " on", time) for text, time in rows)
    assert read_lines(ending.join(lines)).steps == expected


@seeded
@given(jumbles)
@pytest.mark.parametrize("parse", [BuiltinPlanner().plan, read_lines, read_table])
def test_any_text_gives_steps_or_one_line(parse, text):
    try:
        assert all(repeats.expand(parse(text).steps))
    except FineMotionError as error:
        assert len(str(error).splitlines()) == 1


@seeded
@given(st.lists(phrases(*"aA./\\\xe9\xc9\xdf ", "e\u0301", "SS", "nul", between=""), min_size=1))
def test_each_shot_has_a_file_of_its_own_or_is_reported(folder, names):
    lines = [json.dumps({"name": name, "description": "hop"}) for name in names]
    (folder / "a.jsonl").write_text("\n".join(lines))
    shots, problems = read_shots(folder / "a.jsonl")
    assert len(shots) + len(problems) == len(names)
    assert all((folder / shot.name).resolve().parent == folder.resolve() for shot in shots)
    assert len({shot.name.lower().replace("e\u0301", "\xe9") for shot in shots}) == len(shots)


@seeded
@given(texts, st.integers(0, 999), st.integers(0, 999))
def test_a_humanml3d_line_comes_back(text, start, end):
    line = Line(" ".join(text.replace("#", "").split()), "hop/VERB", start / 10, end / 10)
    assert parse_line(str(line)) == line


@seeded
@given(
    arrays(
        float, (2, len(NAMES), 3), elements=st.sampled_from([0, 90, -90]) | st.floats(-180, 180)
    ),
    arrays(float, (2, 3), elements=st.floats(-100, 100)),
    st.sampled_from([1, 24, 29.97, 240]),
)
def test_any_pose_survives_bvh(angles, root, fps):
    clip = Clip(root, Rotation.from_euler("ZXY", angles, degrees=True).as_matrix(), fps)
    rig = bvh.parse(bvh.encode(clip).decode())
    positions = rig.world()[0][:, [rig.names.index(name) for name in NAMES]]
    np.testing.assert_allclose(positions / 100, clip.joint_positions(), atol=1e-4)
    assert rig.fps == pytest.approx(fps)


@seeded
@given(
    st.lists(arrays(st.sampled_from(["u1", "<i2", "<u4"]), (3, 3)), min_size=1, max_size=4),
    st.booleans(),
)
def test_gltf_arrays_come_back(folder, stored, binary):
    document = gltf_document.Document({"asset": {"version": "2.0"}}, bytearray())
    places = [document.store(values) for values in stored]
    (folder / "a.gltf").write_bytes(document.as_binary() if binary else document.as_text())
    again = gltf_document.read(folder / "a.gltf")
    assert [again.array(place).tolist() for place in places] == [each.tolist() for each in stored]
