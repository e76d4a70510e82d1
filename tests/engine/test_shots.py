import json

import pytest

from engine import FineMotionError, Step
from engine.shots import Shot, read_shots


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        path = tmp_path / "shots.jsonl"
        path.write_text("\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines))
        return read_shots(path)

    return read


def test_good_shots_survive_a_bad_line(read):
    shots, problems = read(
        {"name": "take 1.a", "description": "He bows.", "seed": 2**63 - 1},
        "",
        "{oops",
        {"name": "b", "steps": [{"text": "He walks.", "seconds": 2}]},
    )
    assert shots == [
        Shot(1, "take 1.a", "He bows.", None, 2**63 - 1),
        Shot(4, "b", "", (Step("", "He walks.", 2),), None),
    ]
    assert [problem[:28] for problem in problems] == ["line 3: not JSON at column 2"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        *(({"name": n}, "name") for n in ("", "..", "../a", "a\\b", "C:a", "a\nb", "a.", 7)),
        ({"name": "x" * 201}, "longer than"),
        ({"name": "nul.take"}, "reserved on Windows"),
        ({"name": "LONGNA~1"}, "can stand for another"),
        ({"name": "CAFE\u0301"}, "taken by line 1"),
        *(({"seed": seed}, "the seed must be") for seed in (-1, 2**63, 1.5, True, "7")),
        ({"sead": 1}, "did you mean 'seed'?"),
        ({"steps": [{"txt": "a"}]}, "step 1: unknown key 'txt'"),
        ({"steps": "walk"}, "must be a list"),
        ({"description": " "}, 'needs a "description" or "steps"'),
    ],
)
def test_problems(read, change, cause):
    good = {"name": "caf\u00e9", "description": "bow"}
    shots, [problem] = read(good, {**good, "name": "other", **change})
    assert len(shots) == 1
    assert problem.startswith("line 2: ") and cause in problem and "\n" not in problem


@pytest.mark.parametrize(("text", "cause"), [("\n", "no shots"), ("[\n{}\n]", "on each line")])
def test_unusable_files(read, text, cause):
    with pytest.raises(FineMotionError, match=cause):
        read(text)
