import json

import pytest

from reviews.models import Finding
from tests.reports import issue, report, upload
from tests.review.test_review import DIFF, agent

BODY = "def total(items):\n    first = 1\n" + "    step()\n" * 10


def saying(*issues):
    return agent(f"print({report(*issues)!r})")


@pytest.fixture
def review(run, reviewers):
    return lambda *options, **more: run("review", *options, **more)


@pytest.fixture
def changed(git):
    git.commit("Old", {"src/cart.py": BODY, "src/tax.py": "a\n", "srcs.py": "a\n"})
    git.commit("New", {"src/cart.py": BODY + "    done()\n", "src/tax.py": "b\n", "srcs.py": "b\n"})
    return git


def sent(endpoint, part=1):
    return endpoint.requests[-1].json["messages"][part]["content"]


def test_a_change_from_git_is_sent_with_its_function_and_tools(
    review, reviewers, changed, endpoint
):
    reviewers(qwen={"tools": True})
    changed.git("reset", "-q", "--soft", "HEAD~")
    (changed.path / "src/cart.py").write_text("not staged\n")
    review("--staged", cwd=changed.path / "src")
    assert "first = 1" in sent(endpoint)
    assert "not staged" not in sent(endpoint)
    assert endpoint.requests[-1].json["tools"]


def test_a_piped_diff_gives_a_model_no_access_to_the_checkout(review, reviewers, changed, endpoint):
    reviewers(qwen={"tools": True})
    assert "qwen had no tools" in review(stdin=DIFF).out
    assert "tools" not in endpoint.requests[-1].json


def test_the_language_is_asked_of_the_model(review, endpoint):
    review("--language", "简体中文", stdin=DIFF)
    assert "in this language: 简体中文" in sent(endpoint, 0)


def test_only_the_named_reviewer_runs_and_it_must_be_enabled(review, reviewers, endpoint):
    reviewers(qwen={}, mine=saying(issue()), off={"enabled": False})
    [found] = json.loads(review("--reviewer", "mine", "--json", stdin=DIFF).out)["issues"]
    assert found["source"] == "mine"
    assert "'off' is not enabled" in review("--reviewer", "off", stdin=DIFF, status=2).err
    assert "Enabled: qwen, mine." in review("--reviewer", "x", stdin=DIFF, status=2).err
    assert endpoint.requests == []


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("tax.py", ["src/tax.py"]),
        ("src/tax.py", ["src/tax.py"]),
        ("../srcs.py", ["srcs.py"]),
        (".", ["src/cart.py", "src/tax.py"]),
    ],
)
def test_file_narrows_a_change_and_the_report_says_so(review, changed, endpoint, name, paths):
    said = review("--commit", "HEAD", "--file", name, cwd=changed.path / "src").out
    assert f"--file leaves out {3 - len(paths)} of the 3 changed files." in said
    lines = sent(endpoint).split("\n")
    assert sorted(json.loads(line[6:]) for line in lines if line.startswith("File: ")) == paths


def test_file_with_no_change_reviews_the_whole_file(review, changed, endpoint):
    endpoint.answer = lambda _: report(issue(file="src/新 a.py", line=2))
    (changed.path / "src/新 a.py").write_text(BODY)
    said = review("--file", "新 a.py", cwd=changed.path / "src").out
    assert said.startswith("src/新 a.py:2  medium bug")
    assert "read as newly added" in said


def test_a_file_that_cannot_be_reviewed_is_never_a_clean_review(review, changed, endpoint):
    (changed.path.parent / "far.py").write_text("a\n")
    (changed.path / "a.patch").write_text(DIFF)
    for options, cause in (
        (["x.py", "--commit", "HEAD"], "the change does not touch it"),
        (["x.py"], "there is no such file"),
        (["src"], "to review a folder"),
        (["../far.py"], "it is outside"),
        (["a.patch"], "with --diff"),
    ):
        assert cause in review("--file", *options, status=2).err
    assert endpoint.requests == []


def test_the_output_folder_is_imported_as_one_review(db, review, endpoint, tmp_path):
    endpoint.answer = lambda _: report(issue())
    review("--output-dir", out := tmp_path / "a/b", stdin=DIFF)
    (out / "ocr-report.md").unlink()
    (out / "ocr-report.md").symlink_to(other := tmp_path / "other")
    review("--output-dir", out, "--fail-on", "low", stdin=DIFF, status=1)
    assert not other.exists()
    assert "### qwen\n" in (out / "ocr-report.md").read_text()
    for name in "ocr-report.json", "agent-trace.log":
        assert upload((out / name).read_bytes(), name).findings == 1
    assert Finding.objects.count() == 1


def test_a_bad_output_folder_costs_no_request(review, endpoint, tmp_path):
    (tmp_path / "out").touch()
    assert "cannot be written" in review("--output-dir", tmp_path / "out", stdin=DIFF, status=2).err
    assert endpoint.requests == []


def test_each_reviewer_has_a_section_and_each_finding_is_listed_once(review, reviewers):
    both, alone = issue("Input reaches eval", severity="high"), issue("Odd name", line=1)
    reviewers(a=saying(both, alone), b=saying(both), quiet=saying(), broken=agent("exit(1)"))
    text = review(stdin=DIFF).out
    assert [line for line in text.split("\n") if line.startswith("== ")] == [
        "== a and b: 1 of 1 kept.",
        "== a: 1 of 1 kept. 1 reported with others.",
        "== b: 1 reported with others.",
        "== quiet: No findings.",
        "== broken: It did not finish; see the warnings.",
    ]
    assert text.count("Input reaches eval") == 1


def test_a_lone_reviewer_that_found_nothing_has_no_empty_section(review):
    assert review("--format", "markdown", stdin=DIFF).out.endswith("### qwen\n\nNo findings.\n")


def test_the_gate_gives_patterns_one_section_and_keeps_names_as_text(run):
    sources = "pattern:a", "pattern:b", "@all <b>"
    given = report(*(issue(f"Fault {n}", source=source) for n, source in enumerate(sources)))
    markdown = run("gate", "-", "--format", "markdown", stdin=given).out
    headings = [line for line in markdown.split("\n") if line.startswith("### ")]
    assert headings == ["### Patterns", "### @\u200ball \\<b\\>"]
    assert "2 of 2 kept.\n\n- **medium** bug · cart.py:3: Fault 0\n- " in markdown


def test_a_mode_that_requires_agreement_blocks_only_on_it(review, run, reviewers, git, tmp_path):
    mode = "{fail_on: high, require_agreement: true}"
    git.commit("Policy", {".ocr/policy.yaml": f"schema: 1\nmodes: {{balanced: {mode}}}\n"})
    grave, kept = saying(issue(severity="high")), tmp_path / "report.json"
    for second, status in (saying(), 0), (grave, 1):
        reviewers(a=grave, b=second)
        said = review("--report", kept, stdin=DIFF, status=status).err
        assert ("only when two reviewers agree" in said) == (status == 0)
        run("gate", kept, status=status)
