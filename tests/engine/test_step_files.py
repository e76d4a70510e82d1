import json

import pytest

from engine import FineMotionError, Script, Step
from engine.step_files import read_script, script_to_json

STEPS = (Step("walk", "He walks, slowly.", 2.5), Step("bow", "He bows."))


@pytest.fixture
def read(tmp_path):
    def read(suffix, content):
        path = tmp_path / f"steps{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_script(path)

    return read


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".txt", "walk: He walks, slowly. (2.5 s)\n\nbow: He bows."),
        (
            ".TXT",
            "\ufeff# take 1\r\n1. walk: He walks,\r\n  slowly for 2.5 seconds.\r\n2) bow: He bows.",
        ),
        (".txt", "\u2022 **walk**: He walks, slowly. (2.5 s)\n- bow: He bows.\n"),
        (".txt", "<step 1: walk>He walks, slowly. (2.5s)</step 1: walk><Step 2: bow>He bows."),
        (
            ".json",
            '[{"name": "walk", "text": "He walks, slowly.", "seconds": 2.5},'
            '{"name": "bow", "text": "He bows.", "seconds": null}]',
        ),
        (".csv", 'name,text,seconds\nwalk,"He walks, slowly.",2.5\nbow,He bows.\n'),
        (
            ".csv",
            "Take 1;;\n\nName; Text; Seconds\nwalk;He walks, slowly.;2,5\n;;\nbow;He bows.;\n",
        ),
        (".csv", 'name,text,seconds,notes\nwalk,"He walks, slowly.",2.5E+00,ok\nbow,He bows.,,\n'),
        (".tsv", "seconds\tname\ttext\n2.5 s\twalk\tHe walks, slowly.\n\tbow\tHe bows.\n"),
    ],
)
def test_the_same_steps_in_every_form(read, suffix, content):
    assert read(suffix, content) == Script("", STEPS)


def test_plain_lines_and_a_heading(read):
    assert read(".txt", "walks\n2.5 turns\n").steps == (Step("", "walks"), Step("", "2.5 turns"))
    assert read(".txt", "A greeting\n1. bows") == Script("A greeting", (Step("", "bows"),))


def test_a_line_of_emoji_is_a_step_and_a_rule_is_not(read):
    assert read(".txt", "\u2500\u2500\n---\n\U0001f3c3").steps == (Step("", "\U0001f3c3"),)


def test_json_round_trip(read):
    script = Script("Walk, then bow.", STEPS)
    content = script_to_json(script)
    assert content["steps"][1] == {"name": "bow", "text": "He bows.", "seconds": None}
    assert read(".json", json.dumps({**content, "planner": "built-in planner"})) == script


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        (".docx", "", r"ends in \.txt, \.json"),
        (".txt", "\n", "no steps"),
        (".txt", "bows".encode("utf-16"), "save it as UTF-8"),
        (".txt", "bows".encode("utf-16-le"), "save it as UTF-8"),
        (".txt", "bows\nwalks for 2 hours", "line 2: a step lasts"),
        (".json", '[\n"a",]', "not JSON at line 2"),
        (".json", '[{"text": "a", "secnds": 2}]', "step 1: unknown key 'secnds'; did you mean"),
        (".json", '[{"text": "a", "seconds": NaN}]', "not nan"),
        (".json", '[{"text": "a", "text": "b"}]', "given twice"),
        (".csv", "walk,He walks,2", "needs a header row"),
        (".csv", "name,text,duration\n", "unknown column 'duration'"),
        (".csv", "name,text,seconds\na,b,c,2", "line 2: more cells than columns"),
        (".csv", "name,text,seconds\na,b,soon", "line 2: seconds must be a number"),
        (".csv", "name,text,seconds\na,b,-2", "line 2: a step lasts"),
        (".csv", 'name,text\na,"b\nc,d', "bad quoting"),
    ],
)
def test_errors(read, suffix, content, cause):
    with pytest.raises(FineMotionError, match=cause):
        read(suffix, content)
