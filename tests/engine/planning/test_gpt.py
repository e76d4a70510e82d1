import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from engine import FineMotionError, Script, Step
from engine.planning import choose_planner
from engine.planning.gpt import GptPlanner
from engine.planning.marks import parse_marks
from engine.planning.server import find_server
from tests.chat_stub import REPLY, completion

KEY = "not-a-real-key-123"


def test_a_plan_from_a_server_that_needs_no_key(stub):
    script = choose_planner(model="llama3", base_url=stub.url).plan("walk for 3 s and bow")
    assert script.steps == (Step("walk", "He walks forward.", 3.0), Step("bow", "He bows."))
    [(path, headers, body)] = stub.requests
    assert (path, body["model"], headers["Authorization"]) == (
        "/v1/chat/completions",
        "llama3",
        None,
    )
    assert body["messages"][-1] == {"role": "user", "content": "walk for 3 s and bow"}
    examples = [m["content"] for m in body["messages"] if m["role"] == "assistant"]
    assert [len(parse_marks(example)[1]) for example in examples] == [3, 4]


def test_reasoning_is_passed_over(stub):
    stub.answer = 200, completion(f"<think><step 1: x>A draft.</step 1: x></think>{REPLY}")
    assert [s.name for s in choose_planner(base_url=stub.url).plan("go").steps] == ["walk", "bow"]


def test_a_key_goes_only_where_it_was_meant_for(stub, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    choose_planner(base_url=stub.url).plan("bow")
    assert stub.requests[0][1]["OpenAI-Organization"] is None
    monkeypatch.setenv("OPENAI_BASE_URL", stub.url)
    choose_planner().plan("bow")
    monkeypatch.setenv("FINEMOTION_PLANNER_KEY", "own")
    choose_planner().plan("bow")
    sent = [headers["Authorization"] for _, headers, _ in stub.requests]
    assert sent == [None, f"Bearer {KEY}", "Bearer own"]


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (401, {"error": {"message": f"Bad key {KEY}"}}, "rejected the key in OPENAI_API_KEY"),
        (429, {"error": {"message": "slow down"}}, "limiting the rate"),
        (429, {"error": {"code": "insufficient_quota"}}, "quota .* is used up"),
        (404, {"error": {"message": 'model "x" not found'}}, "has no model 'gpt-4o-mini'"),
        (404, "404 page not found", "usually ends in /v1"),
        (500, {"error": {"message": f"oops\n{KEY}"}}, r"HTTP 500: oops \*\*\*"),
        (200, f"<html>{KEY}", "malformed reply"),
        (200, {"choices": []}, "malformed reply"),
        (200, completion(None), "empty reply"),
        (200, completion(None, refusal="Not that."), "refused: Not that"),
        (200, completion("", "content_filter"), "refused"),
        (200, completion("Sorry, I cannot."), 'no steps. It said: "Sorry'),
        (200, completion("<step 1: a></step 1: a>"), "unusable plan: step 1"),
        (200, completion("<step 1: a>He wal", "length"), "cut off"),
        (200, completion("<step 1: a>He bows.</step 1: a><step 2: b>He wal"), "cut off"),
    ],
)
def test_failures(stub, monkeypatch, status, body, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", stub.url)
    stub.answer = status, body
    with pytest.raises(FineMotionError, match=cause) as caught:
        choose_planner().plan("bow")
    assert "\n" not in str(caught.value)
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_time_out(stub):
    stub.answer = None
    with pytest.raises(FineMotionError, match=r"did not answer within 0\.2 seconds"):
        GptPlanner(find_server(stub.url), "m", timeout_s=0.2).plan("bow")


def test_no_connection(stub):
    stub.shutdown()
    stub.server_close()
    with pytest.raises(FineMotionError, match=r"cannot connect to 127\.0\.0\.1"):
        choose_planner(base_url=stub.url).plan("bow")


def test_the_choice_and_its_name(monkeypatch):
    assert choose_planner().name == "built-in planner"
    with pytest.raises(FineMotionError, match="needs OPENAI_API_KEY"):
        choose_planner("gpt")
    with pytest.raises(FineMotionError, match="must look like"):
        choose_planner(base_url="localhost:11434")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert choose_planner().name == "gpt-4o-mini at api.openai.com"
    assert choose_planner("builtin").name == "built-in planner"
    monkeypatch.setenv("FINEMOTION_PLANNER_MODEL", "qwen")
    assert (
        choose_planner(base_url="http://me:pw@localhost:8080/v1").name == "qwen at localhost:8080"
    )


def test_slow_libraries_are_not_imported():
    code = (
        "import sys, engine.planning as p; p.choose_planner(base_url='http://localhost/v1');"
        "p.choose_planner().plan('bow'); assert not {'openai', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])


def test_a_step_is_rewritten_with_its_neighbours_in_view(stub):
    script = Script("", (Step("walk", "He walks."), Step("kick", "He kicks.")))
    stub.answer = (
        200,
        completion("<step 1: walk>He walks.</step> <step 2: hop>He hops. (2 s)</step>"),
    )
    steps = choose_planner(base_url=stub.url).rewrite(script, 1, "hop\ninstead")
    assert steps == [Step("hop", "He hops.", 2)]
    assert stub.requests[0][2]["messages"][-1]["content"].endswith("Rewrite step 2: hop instead")


def test_a_stored_key_goes_only_to_its_own_server(stub, monkeypatch):
    for origin in ("https://api.openai.com", stub.url.removesuffix("/v1")):
        choose_planner(
            "gpt", None, stub.url, lambda asked, own=origin: KEY * (asked == own)
        ).check()
    monkeypatch.setenv("FINEMOTION_PLANNER_KEY", "first")
    choose_planner("gpt", None, stub.url, lambda _: KEY).check()
    sent = [headers["Authorization"] for _, headers, _ in stub.requests]
    assert sent == [None, f"Bearer {KEY}", "Bearer first"]
