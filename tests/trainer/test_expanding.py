import json
import threading

import pytest

from engine import FineMotionError
from engine.humanml3d.texts import read_texts, write_lines
from engine.planning.chat import Reply
from finemotion_studio.cli import main
from tests import chat_stub
from trainer.expanding.building import sole_use
from trainer.expanding.prompts import designs, find_prompt
from trainer.expanding.replies import description
from trainer.expanding.statistics import statistics

STEPS = "<step 1: left hop>He hops left.</step 1: left hop> <step 2: end>He rests.</step 2: end>"
CODE = "<step 1: left hop>hop(left)</step 1: left hop>"
FREE = ("--price", "0", "0")
DOLLAR_A_REPLY = ("--price", "0", "10000", "--max-tokens", "100")


class Scripted(chat_stub.Handler):
    """Gives the server's `failures` first, and then answers by the caption."""

    def do_POST(self):
        stub = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stub.requests.append(body)
        if stub.together:
            stub.together.wait(10)
        status = stub.failures.pop() if stub.failures else 200
        if status is None:
            return
        text = "What?" if "mumble" in body["messages"][-1]["content"] else f"{STEPS}\n\n{CODE}"
        usage = {"usage": {"prompt_tokens": 9, "completion_tokens": 100}}
        filtered = {"error": {"code": "content_filter"}}
        answer = filtered if status == 400 else chat_stub.completion(text) | usage
        payload = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)


@pytest.fixture
def expand(stub, tmp_path, capsys):
    stub.RequestHandlerClass, stub.failures, stub.together = Scripted, [], None
    write_lines(tmp_path / "texts/1.txt", ["mumble#x/X#0.0#0.0", "he hops left#x/X#1.0#3.5"])
    write_lines(tmp_path / "texts/M1.txt", ["mumble#x/X#0.0#0.0", "he hops right#x/X#1.0#3.5"])
    write_lines(tmp_path / "texts/2.txt", ["he hops left", "he skips", "he leaps"])

    def run(*flags):
        paths = [str(tmp_path / "texts"), "-o", str(tmp_path / "out")]
        status = main(["expand", *paths, "--base-url", stub.url, "--wait-s", "0", *flags])
        return status, "".join(capsys.readouterr())

    return run


def test_the_data_set_is_line_by_line_mirrored_and_without_code(expand, stub, tmp_path):
    stub.together = threading.Barrier(4)  # no answer until all four requests are under way
    status, said = expand(*FREE)
    assert (status, len(stub.requests)) == (0, 4)
    assert "left blank: 1 no step marks" in said
    fine = read_texts(tmp_path / "out/P8")
    assert [line.text for line in fine["1"]] == ["", STEPS, ""]
    twin = fine["M1"][1]
    assert (twin.text, twin.start_s, twin.end_s) == (STEPS.replace("left", "right"), 1, 3.5)
    assert list(statistics(fine).values()) == [3, 5, 5, 5, 10, 5, 0, 10]
    raw = map(json.loads, (tmp_path / "out/replies.jsonl").read_text().splitlines())
    found = {(each["design"], each["caption"], each["reply"]) for each in raw}
    assert {("P8", "mumble", "What?"), ("P8", "he skips", f"{STEPS}\n\n{CODE}")} < found


def test_nothing_is_sent_without_a_cap(expand, stub):
    status, said = expand("--price", "1000", "1000")
    assert (status, stub.requests) == (0, [])
    assert "4 are still to ask" in said and "out, or $" in said and "Nothing was sent" in said


def test_the_cap_holds_across_runs_and_nothing_is_paid_twice(expand, stub, tmp_path):
    for _ in range(2):
        status, said = expand(*DOLLAR_A_REPLY, "--max-cost", "2.5")
        assert (status, len(stub.requests)) == (1, 2)
        assert "cap of $2.5" in said and "Spent in this folder: $2.00" in said
    with (tmp_path / "out/replies.jsonl").open("a") as file:
        file.write('{"design": "P8", "capt')
    for _ in range(2):
        assert expand(*DOLLAR_A_REPLY, "--max-cost", "9")[0] == 0
        assert len(stub.requests) == 4
    assert stub.requests[0]["max_tokens"] == 100


def test_a_busy_server_is_asked_again_and_a_lost_reply_counts_as_spent(expand, stub):
    stub.failures = [429, 503, None]
    status, said = expand(*DOLLAR_A_REPLY, "--max-cost", "9", "--workers", "1")
    assert (status, len(stub.requests)) == (0, 7)
    assert "Spent in this folder: $5.00" in said


@pytest.mark.parametrize(("failure", "asked", "cause"), [(401, 1, "wants a key"), (500, 3, "500")])
def test_lasting_failures_stop_the_run(failure, asked, cause, expand, stub):
    stub.failures = [failure] * 9
    status, said = expand(*FREE, "--workers", "1", "--retries", "2")
    assert (status, len(stub.requests)) == (1, asked)
    assert cause in said


def test_a_filtered_caption_does_not_block_the_rest(expand, stub):
    stub.failures = [400]
    status, said = expand(*FREE)
    assert (status, len(stub.requests)) == (0, 4)
    assert "left blank: 1 refused" in said


def test_a_prompt_study_asks_every_design_the_same(expand, stub):
    for design in ("p5", "P6"):
        assert expand(*FREE, "--prompt", design, "--sample", "2")[0] == 0
    asked = [each["messages"][-1]["content"] for each in stub.requests]
    assert len(asked) == 4 and set(asked[:2]) == set(asked[2:])
    assert "another model" in expand(*FREE, "--prompt", "P5", "--model", "other")[1]


def test_two_runs_cannot_share_a_folder(expand, tmp_path):
    with sole_use(tmp_path / "out"):
        assert "another run" in expand(*FREE)[1]


def test_the_eight_designs():
    prompts = list(designs().values())
    assert [len(each.examples) for each in prompts] == [0, 1, 1, 1, 1, 1, 2, 2]
    assert [each.marked for each in prompts] == [False] * 3 + [True] * 5
    assert len({each.digest for each in prompts}) == 8
    kept = [
        description(Reply(p.examples[0]["reply"], "", False, None), p.marked) for p in prompts[1:]
    ]
    assert kept[0] == kept[1] and len(set(kept[3:])) == 1


def test_prompt_files(tmp_path):
    path = tmp_path / "my own.toml"
    path.write_text(f'instructions = "Expand."\n[[examples]]\nrequest = "hop"\nreply = "{STEPS}"')
    prompt = find_prompt(str(path))
    assert (prompt.design, prompt.marked) == ("my_own", True)
    assert [each["content"] for each in prompt.messages("x")] == ["Expand.", "hop", STEPS, "x"]
    path.write_text('instruction = "Expand."')
    with pytest.raises(FineMotionError, match="did you mean 'instructions'"):
        find_prompt(str(path))


@pytest.mark.parametrize(
    ("text", "cut_off", "reason"),
    [
        ("<step 1>He hops.", False, "do not pair up"),
        ("<step 1>He hops.</step 2>", False, "do not pair up"),
        ("<step 1>He hops.</step 1><step 3>He rests.</step 3>", False, "out of order"),
        ("<step 1> </step 1>", False, "an empty step"),
        (CODE, False, "no step marks"),
        (STEPS, True, "cut off"),
        ("I'm sorry, that is no motion.", False, "refused"),
    ],
)
def test_invalid_replies(text, cut_off, reason):
    with pytest.raises(FineMotionError, match=reason):
        description(Reply(text, "", cut_off, None), marked=True)


def test_drafts_chatter_and_cut_code_are_dropped():
    text = f"<think>{CODE}</think>Here:\n{STEPS}\n\nPseudo-code:\n{CODE[:22]}"
    assert description(Reply(text, "", True, None), marked=True) == STEPS
