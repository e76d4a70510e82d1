"""Input past a limit, and what the fuzzer found."""

import json

import pytest

from engine import FineMotionError, Script, Step, repeats
from engine.errors import NotEnglish
from engine.formats import bvh, load
from engine.planning.builtin import BuiltinPlanner
from engine.shots import read_shots
from engine.step_files import read_lines, read_script
from tests.motions import gesturing

READERS = {".bvh": load, ".jsonl": read_shots}
BVH = bvh.encode(gesturing(2)).decode()
STILL = "ROOT a { OFFSET 0 0 0 }\nMOTION\nFrames: 99999999\nFrame Time: 0.0001\n"
# The first step is bad too, so these are refused before any step is read.
FILES = {
    "lines": (".txt", "hop for 0 s\n" + "hop\n" * 2000, "2001 steps; the limit is 2000"),
    "rows": (".csv", "text,seconds\nhop,0\n" + "hop,\n" * 2000, "2001 steps"),
    "items": (".json", json.dumps([0] * 2001), "2001 steps"),
    "marks": (".txt", "<step>hop" * 2001, "limit of 2000"),
    "blank lines": (".txt", "\n" * 100_001, "limit of 100,000"),
    "shots": (".jsonl", "x\n" * 100_001, "limit of 100,000"),
    "bytes": (".txt", " " * 12_000_001, "limit of 12 MB"),
    "text": (".txt", "a" * 5001, "5001 characters"),
    "rules under a mark": (".txt", "<step 1>hop" + "\n-" * 90_000, "the limit is 5000"),
    "length": (".txt", "wait for 10 minutes\n" * 7, "4200 s; the limit is 3600"),
    "points": (".json", json.dumps([{"text": "a", "path": [0] * 501}]), "limit of 500"),
    "pose file": (".json", r'[{"text": "a", "poses": [{"file": "c:\new\u0000.bvh"}]}]', "no file"),
    "joints": (".bvh", "ROOT a {" + "JOINT b {" * 1000 + "\nMOTION", "limit of 1000 joints"),
    "frames": (".bvh", STILL, "99999999 frames; the limit"),
    "hours": (".bvh", STILL.replace("0.0001", "1"), "limit of 4 hours"),
    "offset": (".bvh", BVH.replace("OFFSET 0.0000", "OFFSET 1e308"), "beyond the limit"),
    "angle": (".bvh", BVH.rpartition(" ")[0] + " 1e308", "beyond the limit"),
    "spaces": (".bvh", "JOINT" + " " * 200_000 + "\nMOTION", "hierarchy is missing"),
}


@pytest.mark.parametrize(("suffix", "text", "cause"), FILES.values(), ids=FILES)
def test_a_file_past_a_limit(suffix, text, cause, tmp_path):
    (path := tmp_path / f"a{suffix}").write_text(text)
    with pytest.raises(FineMotionError, match=cause) as caught:
        READERS.get(suffix, read_script)(path)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("seconds", [0, -1, 600.1, float("nan"), float("inf"), 10**400])
def test_impossible_seconds(seconds):
    with pytest.raises(FineMotionError, match=r"^a step lasts 0.2 to 600 seconds, not .{1,40}$"):
        Step("", "He walks.", seconds)


@pytest.mark.parametrize(
    "amount", ["0", "-3", "NaN", "infinite", "1e9", "1,000", "99999999999", "a million"]
)
@pytest.mark.parametrize("read", [BuiltinPlanner().plan, read_lines], ids=["planned", "listed"])
def test_an_impossible_time_in_words_is_not_passed_over(read, amount):
    with pytest.raises(FineMotionError, match=amount.removeprefix("a ")):
        read(f"He walks for {amount} seconds.")


def test_a_skeleton_with_both_hips_on_one_spot(tmp_path):
    (path := tmp_path / "a.bvh").write_text(BVH.replace("OFFSET -9.0000 -7", "OFFSET 9.0000 -7"))
    with pytest.raises(FineMotionError, match="one spot"):
        load(path)
    with pytest.raises(FineMotionError, match="one spot"):
        gesturing(2).save(tmp_path / "b.bvh", character=path)


def test_letters_that_match_others_when_case_is_ignored():
    steps = read_lines(
        "Hop (\u017fix \u017f)\nWAIT 1 M\u0130NUTE\nRepeat the f\u0131rst step"
    ).steps
    assert [parts[0].seconds for parts in repeats.expand(steps)] == [6, 60, 6]


def test_python_warns_of_a_step_that_is_not_english(generator):
    with pytest.warns(NotEnglish, match="step 2") as caught:
        generator.generate(Script("", (Step("", "He bows.", 0.5), Step("", "他向前走", 0.5))))
    assert [each.filename for each in caught] == [__file__]
