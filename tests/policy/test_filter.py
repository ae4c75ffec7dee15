import json

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.suggestions import later_effect, planted_history, shuffled
from reviews.domain.policy.schema import EMPTY, Policy
from reviews.domain.policy.suggest import suggest
from reviews.formats import registry
from reviews.models import Finding
from reviews.queries.policy.backtest import backtest
from reviews.reviewing.gate import gated
from tests.factories import make_finding
from tests.reports import issue, report, upload


def policy(**rules):
    return Policy.model_validate({"schema": 1, "noise_filter": rules})


def gate(text, rules):
    return gated(registry.read(text.encode()).runs, policy(**rules)).claims


@pytest.mark.parametrize(
    ("rules", "held", "kept"),
    [
        ({"deny_phrases": ["consider REFACTORING"]}, {"message": "Consider\nrefactoring"}, {}),
        ({"deny_phrases": ["建议优化"]}, {"message": "这里建议优化"}, {}),
        ({"ignore_files": ["*.lock", "!keep.lock"]}, {"file": "a/b.lock"}, {"file": "keep.lock"}),
        ({"ignore_files": ["dist/"]}, {"file": "a/dist/b.js"}, {"file": "dist.js"}),
        ({"ignore_patterns": [r"\bTODO\b"]}, {"code": "# TODO"}, {"message": "A TODO"}),
        ({"mute": [{"category": "bug", "paths": ["t/**"]}]}, {"file": "t/a.py"}, {}),
        ({"mute": [{"reviewer": "Qwen"}]}, {}, {"source": "llm:other"}),
        ({"mute": [{"phrase": "NIT:", "category": "bug"}]}, {"message": "Nit: rename"}, {}),
        (
            {"mute": [{"like": "Add a docstring to `load`."}]},
            {"message": "**Consider adding docstrings to `save` and `drop`.**\n\nThey help."},
            {"message": "Add a lock to `load`."},
        ),
        (
            {"mute": [{"paths": ["t/**"], "override_keep": True}], "deny_phrases": ["total"]},
            {"file": "t/a.py", "severity": "critical"},
            {"severity": "critical"},
        ),
        (
            {"mute": [{"phrase": "total"}]},
            {},
            {"severity": "critical"},
        ),
        ({"mute": [{"reviewer": "CodeRabbit"}]}, {"source": "llm:coderabbitai[bot]"}, {}),
        ({"min_severity": "medium"}, {"severity": "NIT"}, {"severity": None}),
        ({"min_confidence": 0.6}, {"confidence": 0}, {}),
        ({"max_comment_length": 30}, {"message": "x" * 31}, {}),
        ({"require_actionable": True}, {"message": "Hmm, odd."}, {"message": "Close the file."}),
        ({"allow_praise": False}, {"message": "Nice work!"}, {"message": "Nice, but it leaks."}),
        ({"max_comments_per_pr": 1}, {"line": 1}, {"severity": "high"}),
        ({"max_nits": 0}, {"severity": "low"}, {}),
        ({"deny_phrases": ["total"]}, {}, {"category": "security"}),
        ({"deny_phrases": ["total"]}, {}, {"source": "human:alice"}),
        ({"deny_phrases": ["x"], "always_keep": {}}, {"message": "x", "severity": "critical"}, {}),
    ],
)
def test_each_rule_holds_back_one_and_keeps_the_other(rules, held, kept):
    claims = gate(report(issue(**held), issue(**kept)), rules)
    assert [claim.suppressed for claim in claims] == [True, False]
    assert claims[0].suppressed_reason.startswith(next(iter(rules)))


ISSUES = st.fixed_dictionaries(
    {
        "message": st.sampled_from(["Nice work", "Close the leak", "consider this", "It is slow"]),
        "file": st.sampled_from(["a.py", "dist/b.js", "t/c.py", ""]),
        "severity": st.sampled_from(["critical", "high", "low", "NIT", None]),
        "category": st.sampled_from(["security", "style", "性能", None]),
        "confidence": st.sampled_from([None, 0.2, 0.9]),
        "code": st.sampled_from(["", "# TODO", "x = 1"]),
        "source": st.sampled_from(["llm:a", "llm:b", "human:c", None]),
    }
)
RULES = st.fixed_dictionaries(
    {},
    optional={
        "deny_phrases": st.just(["Consider"]),
        "ignore_files": st.just(["dist/**"]),
        "ignore_patterns": st.just(["TODO"]),
        "mute": st.just([{"category": "performance"}, {"reviewer": "b", "paths": ["t/"]}]),
        "min_severity": st.just("medium"),
        "min_confidence": st.just(0.5),
        "min_line_count": st.sampled_from([5, 50]),
        "require_actionable": st.booleans(),
        "allow_praise": st.booleans(),
        "max_comments_per_pr": st.integers(0, 4),
        "max_nits": st.integers(0, 2),
    },
)


@pytest.mark.django_db
@settings(max_examples=60)
@given(st.lists(ISSUES, max_size=10), RULES)
def test_the_back_test_and_the_gate_agree(issues, rules):
    text = report(*(issue(line=n + 1, **i) for n, i in enumerate(issues)), changed_lines=20)
    with transaction.atomic():
        upload(text)
        Finding.objects.update(outcome="accepted", basis="manual")
        lost = backtest(None, policy(**rules).noise_filter).lost_findings()
        transaction.set_rollback(True)
    held = {(c.line_start, c.suppressed_reason) for c in gate(text, rules) if c.suppressed}
    assert {(finding.line_start, rule) for finding, rule in lost} == held


@pytest.mark.django_db
def test_the_back_test_lists_losses_first_and_warns_of_exports():
    lost = make_finding("Consider closing it", outcome="accepted", basis="code")
    make_finding("Consider a rename", outcome="ignored", basis="code")
    hidden = make_finding("Key", category="security", path="dist/a.js")
    rules = policy(deny_phrases=["consider"], ignore_files=["dist/"]).noise_filter
    result = backtest(lost.repo, rules).as_json()
    assert next(iter(result.values()))[0]["id"] == lost.id
    assert (result["findings"], result["hidden"]["ignored"]) == (3, 1)
    assert result["protected_in_ignored_files"] == [hidden.id]


def test_suggestions_find_planted_noise_and_nothing_in_shuffled_verdicts():
    history = planted_history(1, 900)
    noise, accepted = later_effect(history[:500], history[500:])
    assert sum(noise) / len(noise) > 0.6
    assert sum(accepted) / len(accepted) < 0.05
    assert suggest(shuffled(history, 1), EMPTY) == suggest(history[:15], EMPTY) == []


def test_a_prompt_is_drafted_from_the_teams_own_reasons():
    history = [
        past._replace(reason="Black owns the formatting here")
        if past.outcome != "accepted"
        else past
        for past in planted_history(2, 500)
    ]
    [drafted] = (s for s in suggest(history, EMPTY) if s.kind == "prompt")
    assert "Black owns the formatting" in drafted.change["prompts"]["categories"]["style"]


@pytest.mark.django_db
@pytest.mark.parametrize("format", ["json", "sarif"])
def test_an_upload_of_the_gates_output_shows_what_was_held_back(cli, tmp_path, format):
    (tmp_path / "p.yaml").write_text("schema: 1\nversion: 4\nnoise_filter: {min_severity: high}")
    text = report(issue(), issue("Leak", severity="high"))
    options = "--policy", "p.yaml", "--format", format, "--fail-on", "high"
    upload(cli("gate", "-", *options, stdin=text, status=1).stdout)
    stored = Finding.objects.values_list("severity", "suppressed_reason", "outcome")
    assert set(stored) == {("medium", "min_severity: high", "open"), ("high", "", "open")}
    assert not (tmp_path / "cli-home").exists()


@pytest.mark.django_db
def test_a_gated_report_holds_the_same_findings_as_the_original(cli):
    text = report(issue(category="空值"), issue("Slow loop", category=None, source=None))
    upload(text)
    assert upload(cli("gate", "-", "--json", stdin=text).stdout).new_findings == 0


def test_the_gate_reads_the_checkouts_policy_and_code(cli, git):
    rules = "schema: 1\nnoise_filter: {ignore_patterns: [TODO]}\nmodes: {balanced: {fail_on: low}}"
    git.commit("Start", {".ocr/policy.yaml": rules, "cart.py": "a\nb\n# TODO\n"})
    text = report(issue(file=str(git.path / "cart.py")))
    assert "0 kept, 1 held back" in cli("gate", "-", stdin=text, cwd=git.path).stdout
    said = cli("gate", "-", "--format=rdjson", stdin=report(issue(line=1)), cwd=git.path, status=1)
    assert json.loads(said.stdout)["diagnostics"][0]["severity"] == "WARNING"
    cli("gate", "-", stdin=report(status="failed"), cwd=git.path, status=2)
