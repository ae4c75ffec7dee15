"""An endpoint's model reads and searches the reviewed commit."""

import json
from functools import partial

import pytest
from pydantic import ValidationError

from reviews.domain.review.reviewers import Reviewer
from reviews.gateways.git.source import GitSource
from reviews.reviewing.asking import ask
from reviews.reviewing.engine import carry_out
from tests.loopback import Reply
from tests.reports import issue, report
from tests.review.changes import Change, numbered

KEY = "ghp_" + "R8xk2Lq9Zt4Vb7Nc1Md5Hs3Jw6Fy0Pa8Ue2G"
FOUND = report(issue(line=1))


def call(name, **arguments):
    return {"id": "c1", "function": {"name": name, "arguments": json.dumps(arguments)}}


@pytest.fixture
def change(git, tmp_path):
    (tmp_path / "outside.txt").write_text("pelican")
    (git.path / "link.txt").symlink_to(tmp_path / "outside.txt")
    before = {
        "tax.py": f'RATE = 19\nlogin("{KEY}")\n',
        "long.py": numbered("a", 300),
        ".env": "WORD=pelican\n",
        ".env.old": "OTHER=pelican, and some more words\n",
    }
    moved = {".env.old": None, "moved.txt": before[".env.old"]}
    made = Change(git, before, {"cart.py": "total = RATE\n", **moved})
    git.commit("Later", {"tax.py": "RATE = 7\n", "later.txt": "pelican"})
    return made


@pytest.fixture
def converse(change, endpoint, git):
    """Each turn is a list of calls, the text of an answer, or a failure."""

    def run(*turns, **reviewer):
        script = iter(turns)

        def complete(_request):
            if isinstance(turn := next(script), Reply):
                return turn
            said = {"content": turn} if isinstance(turn, str) else {"tool_calls": turn}
            usage = {"prompt_tokens": 600, "completion_tokens": 10}
            return {"choices": [{"message": said}], "usage": usage}

        endpoint.routes["POST /v1/chat/completions"] = complete
        served = {"enabled": True, "url": f"{endpoint.url}/v1", "model": "m", "tools": True}
        plan = change.plan(setup={"reviewers": {"qwen": served | reviewer}})
        return carry_out(plan, partial(ask, folder=git.path, source=change.source)).run

    return run


def told(endpoint):
    return [m["content"] for m in endpoint.requests[-1].json["messages"] if m["role"] == "tool"]


def test_a_model_reads_and_searches_the_reviewed_commit(converse, endpoint):
    run = converse([call("search", text="RATE")], [call("read_file", path="./tax.py")], FOUND)
    assert told(endpoint) == [
        "cart.py:1: total = RATE\ntax.py:1: RATE = 19",
        'The file has 2 lines.\n   1 RATE = 19\n   2 login("[REDACTED]")',
    ]
    assert (run.status, len(run.claims)) == ("complete", 1)
    assert [event.result for event in run.events if event.kind == "tool_call"] == told(endpoint)
    assert sum(event.tokens_in or 0 for event in run.events) == 1800


def test_no_tool_is_offered_unless_the_reviewer_opts_in(converse, endpoint):
    assert converse(FOUND, tools=False).claims
    assert "tools" not in endpoint.requests[0].json
    with pytest.raises(ValidationError, match="only an endpoint"):
        Reviewer(preset="claude", tools=True)


def test_tools_reach_no_secret_and_nothing_outside_the_commit(converse, endpoint, tmp_path):
    paths = [".env", "moved.txt", "link.txt", "later.txt", "../outside.txt", ".git/config"]
    reads = [call("read_file", path=path) for path in [*paths, str(tmp_path / "outside.txt")]]
    searches = [call("search", text=text) for text in ("pelican", KEY[:8], "--help")]
    converse([*reads, *searches], FOUND, max_steps=20)
    assert [text[:12] for text in told(endpoint)] == ["There is no "] * 7 + ["No line hold"] * 3


def test_results_are_bounded(converse, endpoint):
    converse([call("read_file", path="long.py", line_start=50), call("search", text="a_")], FOUND)
    read, found = (text.split("\n") for text in told(endpoint))
    assert (read[1], read[-1], len(found)) == ("  50 a_50 = 50", " 249 a_249 = 249", 30)


def test_a_mistake_is_explained_to_the_model_and_the_review_goes_on(converse, endpoint):
    broken = {"function": {"name": "search", "arguments": "{"}}
    as_object = {"function": {"name": "search", "arguments": {"text": "= 19\0"}}}
    run = converse([call("write_file"), call("read_file"), broken, as_object], FOUND)
    unknown, missing, damaged, fine = told(endpoint)
    assert "no such tool" in unknown and "path Field required" in missing
    assert "Invalid JSON" in damaged and "Wrong" not in fine
    assert run.status == "complete"


def test_calls_past_the_limit_are_not_made_and_the_model_must_answer(converse, endpoint):
    run = converse([call("search", text="RATE")] * 5, FOUND, max_steps=2)
    last = endpoint.requests[-1].json
    assert (len(last["messages"][2]["tool_calls"]), len(told(endpoint))) == (2, 2)
    assert (last["tool_choice"], run.status) == ("none", "complete")
    assert told(endpoint)[-1].endswith("Answer now, with the JSON object.")


@pytest.mark.parametrize(
    ("end", "cause", "tokens"),
    [([call("search", text="x")], "called a tool", 1200), (Reply({}, 400), "400", 600)],
)
def test_a_model_that_never_answers_fails_and_its_steps_are_counted(converse, end, cause, tokens):
    run = converse([call("search", text="RATE")], end, max_steps=1)
    assert run.status == "failed" and cause in run.warnings[0]
    assert sum(event.tokens_in or 0 for event in run.events) == tokens


def test_with_no_commit_the_index_is_read_from_any_folder(git, monkeypatch):
    git.commit("Start", {"app/cart.py": "committed\n", "tax.py": "committed\n"})
    (git.path / "tax.py").write_text("staged\n")
    git.git("add", "tax.py")
    (git.path / "tax.py").write_text("unstaged\n")
    monkeypatch.chdir(git.path / "app")
    assert GitSource(None, "").search("staged", 5) == [("tax.py", 1, "staged")]
    assert GitSource(None, "HEAD").read(["tax.py"]) == {"tax.py": "committed\n"}
