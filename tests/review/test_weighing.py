"""What is reviewed first, by whom, and how much a finding counts."""

import json

import pytest

from reviews.domain.errors import UserError
from reviews.domain.review.situation import Tally
from reviews.formats import model_answer
from reviews.formats.output import trace
from reviews.reviewing.engine import carry_out
from reviews.reviewing.gate import blocks, is_blocking
from reviews.services.policy.versions import set_policy
from tests.factories import make_repo
from tests.policy.editors import Editor, drafted
from tests.reports import issue, report
from tests.review.changes import ENDPOINT, Change, answered, named, numbered

AGREEING = "modes: {balanced: {fail_on: high, require_agreement: true}}"
ONE_FILE_EACH = {"token_budget": 200}


@pytest.fixture
def cart(git):
    return Change(git, {}, {"cart.py": numbered("a", 20) + "eval(x)\n"})


@pytest.fixture
def large(git):
    paths = "README.md", "app/cart.py", "app/login.py", "tests/test_login.py"
    return Change(git, {}, dict.fromkeys(paths, numbered("a", 22)))


def order_of(plan):
    return [path for packet in plan.packets for path in packet.paths]


def test_the_riskiest_files_are_sent_and_the_rest_are_listed(large):
    plan = large.plan(setup=ONE_FILE_EACH | {"max_requests": 2})
    assert order_of(plan) == ["app/login.py", "app/cart.py"]
    result = answered(plan)
    assert (result.run.status, result.unreviewed) == (
        "partial",
        {"README.md", "tests/test_login.py"},
    )
    assert [warning.split()[1] for warning in result.run.warnings] == [
        "tests/test_login.py,",
        "README.md,",
    ]
    assert result.risks == (("app/login.py", "it handles logins or permissions"),)


def test_a_budget_counts_every_reviewer_and_keeps_the_leading_requests(large):
    plan = large.plan(setup=ONE_FILE_EACH | named("a", "b"))
    assert plan.within_budget(plan.tokens, "spent") == plan
    cut = plan.within_budget(2 * plan.packets[0].tokens + 1, "today's budget is spent")
    assert (order_of(cut), len(cut.left_out), plan.gaps) == (["app/login.py"], 3, [])
    assert cut.gaps[0] == "Skipped app/cart.py, whole or in part: today's budget is spent."
    assert answered(plan.within_budget(0, "spent")).run.status == "partial"


def test_a_reviewer_that_cannot_be_reached_leaves_every_file_unreviewed(large):
    def ask(_reviewer, _packet):
        raise UserError("No answer.")

    result = carry_out(large.plan(setup=ONE_FILE_EACH), ask)
    assert (result.run.status, len(result.unreviewed)) == ("failed", 4)
    assert [event.title for event in result.run.events if event.kind == "error"] == ["qwen"]


@pytest.mark.parametrize("agent", [{"command": ["my-agent"]}, {"preset": "claude"}])
def test_a_command_line_agent_never_reviews_an_untrusted_change(cart, agent):
    reviewers = {"agent": {"enabled": True, "model": "agent"} | agent}
    found = {"agent": [issue()]}
    assert answered(cart.plan(setup={"reviewers": reviewers}), by=found).run.claims

    alone = cart.plan(setup={"reviewers": reviewers}, is_untrusted=True, reviewers=["agent"])
    result = answered(alone, by=found)
    assert (result.run.status, result.run.claims, result.unreviewed) == ("partial", (), {"cart.py"})

    both = cart.plan(setup={"reviewers": reviewers | {"qwen": ENDPOINT}}, is_untrusted=True)
    run = answered(both, by=found).run
    assert (run.status, run.claims) == ("complete", ())
    assert "agent was not run" in run.warnings[0]


def test_with_agreement_required_one_models_finding_is_kept_but_does_not_block(cart):
    policy = f"{AGREEING}\npatterns: [{{id: no-eval, regex: eval, severity: high, message: Eval}}]"
    plan = cart.plan(policy, named("a", "b"))
    shared, lone = issue("Shared", severity="high"), issue("Lone", line=10, severity="critical")
    run = answered(plan, by={"a": [shared, lone, lone], "b": [shared]}).run
    assert {claim.message: is_blocking(claim, plan.mode) for claim in run.claims} == {
        "Shared": True,
        "Lone": False,
        "Eval": True,
    }
    alone = answered(cart.plan(AGREEING, named("a", "b")), by={"a": [lone]}).run
    assert blocks(alone, plan.mode.fail_on) and not blocks(alone, plan.mode.fail_on, plan.mode)


def test_agreement_that_one_reviewer_cannot_give_makes_the_review_partial(cart):
    run = answered(cart.plan(AGREEING)).run
    assert run.status == "partial"
    assert "only one can run" in run.warnings[0]


def test_the_commands_obey_require_agreement(cli, tmp_path):
    (policy := tmp_path / "policy.yaml").write_text(f"schema: 1\n{AGREEING}")
    for name in "ab":
        (tmp_path / f"{name}.json").write_text(report(issue(severity="high", source=f"llm:{name}")))
    assert "1 kept" in cli("gate", tmp_path / "a.json", "--policy", policy).stdout
    both = cli("merge", *sorted(tmp_path.glob("?.json")), "--policy", policy, "--json", status=1)
    cli("gate", "-", "--policy", policy, stdin=both.stdout, status=1)


def test_the_editor_switches_agreement_on_and_off(maintainer_client):
    set_policy(repo := make_repo(), "schema: 1\nmodes: {deep: {fail_on: high}}", "bo")
    editor = Editor(maintainer_client, "modes").send({"mode-0-require_agreement": "on"})
    assert list(drafted(repo).modes) == ["deep"]
    assert drafted(repo).modes["deep"].require_agreement
    del editor.fields["mode-0-require_agreement"]
    editor.send()
    assert not drafted(repo).modes["deep"].require_agreement


@pytest.mark.parametrize(
    ("key", "tally", "stated", "expected"),
    [
        (("qwen", "bug"), Tally(2, 30), 0.9, 0.275),
        (("qwen", "bug"), Tally(30, 30), 0.4, 0.85),
        (("qwen", "bug"), Tally(0, 1), 0.9, 0.818),
        (("qwen", "bug"), Tally(0, 0), 0.9, 0.9),
        (("qwen", "bug"), Tally(0, 30), None, None),
        (("qwen", "style"), Tally(0, 30), 0.9, 0.9),
        (("other", "bug"), Tally(0, 30), 0.9, 0.9),
    ],
)
def test_confidence_follows_the_teams_verdicts_before_the_filter(
    cart, key, tally, stated, expected
):
    plan = cart.plan("noise_filter: {min_confidence: 0.5}", tallies={key: tally})
    run = answered(plan, issue(confidence=stated)).run
    assert [(c.confidence, c.suppressed) for c in run.claims] == [(expected, expected == 0.275)]
    assert any("the team accepted" in event.body for event in run.events) == (stated != expected)


def test_each_finding_names_the_line_of_the_trace_that_made_it(cart):
    run = answered(cart.plan("patterns: [{id: no-eval, regex: eval}]"), issue()).run
    steps = {str(step["seq"]): step for step in map(json.loads, trace.write(run).splitlines())}
    assert {(steps[c.step]["type"], steps[c.step]["title"]) for c in run.claims} == {
        ("answer", "qwen"),
        ("text", "pattern:no-eval"),
    }


@pytest.mark.parametrize(
    ("given", "last", "kept"),
    [
        ("    a = 0\n", 20, "    a = 0"),
        ("a = 0", 25, ""),
        ("a_20 = 20", 20, ""),
        ('a = "[REDACTED]"', 20, ""),
    ],
    ids=["fits", "past the end", "changes nothing", "would lose a secret"],
)
def test_a_replacement_is_kept_only_if_it_can_be_applied(cart, given, last, kept):
    [claim] = answered(cart.plan(), issue(line=20, line_end=last, replacement=given)).run.claims
    assert claim.replacement == kept


def test_what_a_model_copies_from_the_format_is_not_taken_for_its_review():
    [example] = [line for line in model_answer.FORMAT.split("\n") if line.startswith("{")]
    copied = model_answer.parse(example)
    assert (copied.claims, copied.summary, copied.risks) == ([], "", [])
    assert "repeats the example" in str(copied.problems[0])
    [claim] = model_answer.parse(example.replace("what is wrong", "It leaks")).claims
    assert (claim.message, claim.suggestion, claim.replacement) == ("It leaks", "", "")


def test_an_answer_may_start_with_its_summary():
    text = 'Here it is: {"summary": "Adds tax.", "fixed": [123], "issues": [{"message": "No"}]}'
    answer = model_answer.parse(text)
    assert (answer.summary, answer.fixed, len(answer.claims)) == ("Adds tax.", {"123"}, 1)
    with pytest.raises(UserError, match="damaged or cut off"):
        model_answer.parse(text[:-3])
