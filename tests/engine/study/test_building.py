import json
from collections import Counter

import numpy as np
import pytest

from engine import FineMotionError, Script, Step
from engine.humanml3d import body
from engine.motion.editing import moved_to
from engine.planning.chat import Reply
from engine.study.building import Setup, build_motion_study, build_prompt_study
from engine.study.methods import MODES, Checkpoint, Folder, with_mode
from engine.study.sources import read_prompts
from engine.study.store import Study
from tests.motions import apart, gesturing, posed
from tests.studies import TABLE, by_height, motion_folder, motion_study, prompt_study
from trainer.expanding.journal import REPLIES, Journal
from trainer.expanding.prompts import designs


@pytest.fixture
def build(tmp_path):
    def never(*_):
        raise AssertionError("generation began before the input was checked")

    def build(methods, table=TABLE, kinds=("score",), seeds=(0,), generate=never):
        (prompts := tmp_path / "prompts.csv").write_text(table)
        setup = Setup(tmp_path / "a.fmstudy")
        build_motion_study(setup, prompts, methods, kinds, seeds, generate)
        return Study(setup.path)

    return build


def test_the_example_set_suits_every_mode():
    entries = read_prompts(None)
    assert Counter(entry.group for entry in entries) == {"basic": 9, "composite": 21}
    assert all(with_mode(entry.script(), mode).steps for entry in entries for mode in MODES)


@pytest.mark.parametrize(
    ("mode", "description", "texts", "seconds"),
    [
        ("both", "all", "a b c d", 4),
        ("steps", "", "a b c d", 4),
        ("description", "all", "all", 4),
        ("no-ends", "all", "b c", 2),
        ("no-inner", "all", "a d", 2),
    ],
)
def test_input_modes(mode, description, texts, seconds):
    given = with_mode(Script("all", tuple(Step("", text, 1.0) for text in "abcd")), mode)
    assert (given.description, [step.text for step in given.steps]) == (description, texts.split())
    assert sum(step.seconds for step in given.steps) == seconds


def test_a_repeat_keeps_its_meaning_when_steps_are_cut():
    texts = ("He stands.", "He kicks.", "He bows.", "He repeats step 2.", "He rests.")
    given = with_mode(Script("", tuple(Step("", text) for text in texts)), "no-ends")
    assert [step.text for step in given.steps] == ["He kicks.", "He bows.", "He kicks."]


def test_prompts_read_alike_in_each_form(tmp_path):
    line = {"group": "basic", "description": "He bows.", "steps": ["He bends.", "He rises."]}
    files = {
        "a.csv": "\ufeffMine\r\nGroup;Description;Steps\r\nBasic;He bows.;He bends.|He rises.\r\n",
        "b.tsv": "description\tgroup\tsteps\nHe bows.\tbasic\t<step 1>He bends.<step 2>He rises.",
        "c.jsonl": json.dumps(line),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
        (entry,) = read_prompts(tmp_path / name)
        assert entry[:3] == ("1", "basic", "He bows.")
        assert [step.text for step in entry.script().steps] == line["steps"]


def test_a_motion_is_kept_to_a_fifth_of_a_millimetre_and_starts_like_all_others(build):
    away = posed(1, root=(5, 1, -3), Hips=(0, 120, 0))
    moved = moved_to(gesturing(), away).resampled(60)
    with build([Checkpoint("m")], generate=lambda *_: moved) as study:
        assert apart(study.motion(0), gesturing()) < 2e-4


def test_folders_hold_bvh_or_npy_for_each_seed_or_for_all(build, tmp_path):
    folder = motion_folder(tmp_path / "theirs", ["P0", "p1_3", "p1_4", "p2"])
    np.save(folder / "p3.npy", body.from_clip(gesturing(16)))
    methods = [Folder("theirs", folder), Checkpoint("ours")]
    with build(methods, kinds=["preference"], seeds=[3, 4], generate=by_height) as study:
        samples = study.design.samples
        pairs = [tuple(samples[n].seed for n in item.samples) for item in study.design.items]
        assert Counter(pairs) == {(None, 3): 3, (None, 4): 3, (3, 3): 1, (4, 4): 1}
        assert [len(study.motion(n)) for n in range(5)] == [7, 7, 7, 7, 16]


ONE = [Checkpoint("a")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"methods": [*ONE, Checkpoint("A")]}, "same name"),
        ({"methods": [Checkpoint("a", mode="step")]}, "did you mean 'steps'"),
        ({"methods": ONE, "kinds": ["preference"]}, "two methods"),
        ({"methods": ONE, "seeds": [1, 1]}, "given once"),
        ({"methods": ONE, "seeds": range(20_000)}, "limit of 50000"),
        ({"methods": ONE, "table": TABLE + "p9,hard,spin,"}, "line 6: the group must be"),
        ({"methods": ONE, "table": TABLE + "P0,basic,spin,"}, "'P0' is used twice"),
        ({"methods": ONE, "table": "description,grop\nwalk,basic"}, "did you mean 'group'"),
        (
            {"methods": [*ONE, Checkpoint("b", mode="no-ends")], "table": "description\nHe bows"},
            "method b, prompt 1: it needs three steps",
        ),
    ],
)
def test_bad_choices_are_refused_before_generating(build, tmp_path, arguments, cause):
    with pytest.raises(FineMotionError, match=cause):
        build(**arguments)
    assert not list(tmp_path.glob("*.fmstudy"))


def test_a_missing_motion_file_is_named(build, tmp_path):
    with pytest.raises(FineMotionError, match="named p1 or p1_0"):
        build([*ONE, Folder("b", motion_folder(tmp_path / "b", ["p0"]))])


def test_a_study_is_never_replaced(tmp_path):
    before = (path := motion_study(tmp_path / "a.fmstudy")).read_bytes()
    with pytest.raises(FineMotionError, match="already there"):
        motion_study(path)
    assert path.read_bytes() == before


def test_a_prompt_study_asks_about_code_only_where_there_is_some(tmp_path):
    with Study(prompt_study(tmp_path / "a.fmstudy")) as study:
        assert [method.name for method in study.methods] == ["P5", "P8"]
        assert [len(study.design.questions(item)) for item in study.design.items] == [1, 2] * 3
    with (replies := tmp_path / "a.jsonl").open("a") as file:
        file.write('\n{"design": "P8", "caption": "four", "reply": null}\n')
    summary = build_prompt_study(Setup(tmp_path / "b.fmstudy", most_prompts=2), replies)
    assert "prompts: 2, methods: 2, items: 4" in summary
    assert summary.endswith("left out: 1")
    replies.write_text('{"design": "P8", "reply": "x"}')
    with pytest.raises(FineMotionError, match='line 1: there is no "caption"'):
        build_prompt_study(Setup(tmp_path / "c.fmstudy"), replies)


def test_a_prompts_own_file_is_not_taken_for_anothers_seed(build, tmp_path):
    folder = motion_folder(tmp_path / "b", ["hop", "hop_1"])
    table = "name,description\nhop,He hops.\nhop_1,He hops once."
    with build([Folder("b", folder)], table, seeds=[1]) as study:
        assert [sample.seed for sample in study.design.samples] == [None, None]


def test_a_name_that_lost_its_zeros_in_a_spreadsheet_is_explained(build, tmp_path):
    folder = motion_folder(tmp_path / "b", ["000021"])
    with pytest.raises(FineMotionError, match="000021 lost its zeros"):
        build([Folder("b", folder)], "name,description\n21,He hops.")


def journal(folder, design, texts):
    """As the data set builder writes it."""
    written = Journal(folder, designs()[design], "stub")
    for number, text in enumerate(texts):
        written.add(f"caption {number}", Reply(text, "", False, None), 0.0)
    return folder / REPLIES


@pytest.mark.parametrize(("wanted", "items"), [(2, 4), (3, 6), (5, 8)])
def test_a_sample_takes_first_the_captions_that_all_designs_were_given(tmp_path, wanted, items):
    journal(tmp_path, "P8", ["He goes."] * 40)
    replies = journal(tmp_path, "P2", ["He walks."] * 3)
    summary = build_prompt_study(Setup(tmp_path / "a.fmstudy", most_prompts=wanted), replies)
    assert f"prompts: {wanted}, methods: 2, items: {items}," in summary


def test_the_builders_replies_are_shown_without_drafts_and_their_code_is_found(tmp_path):
    step, draft = "<step 1: go>Arm(s) swing.</step 1: go>", "<think>No pseudo-code. " * 1000
    coded = [designs()["P8"].examples[1]["reply"], f"{step}\n\n<step 1: go>SWING arms</step 1: go>"]
    replies = journal(tmp_path, "P8", [*coded, f"{draft}</think>\n{step}", draft])
    summary = build_prompt_study(Setup(path := tmp_path / "a.fmstudy"), replies)
    assert summary.endswith("left out: 1")
    with Study(path) as study:
        shown = [(sample.reply, sample.has_code) for sample in study.design.samples]
    assert shown == [(coded[0], True), (coded[1], True), (step, False)]
