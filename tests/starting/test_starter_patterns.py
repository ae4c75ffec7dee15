from pathlib import Path

import pytest

from knowledge.models import Pattern
from knowledge.services import patterns
from reviews.formats import unified_diff
from reviews.formats.config.starter_patterns import languages_of, starters
from reviews.reviewing.rules import found_by_rules

EVERY = [starter.pattern for starter in starters()]
each_starter = pytest.mark.parametrize("starter", starters(), ids=lambda one: one.pattern.id)


def found_in(path, text):
    lines = text.split("\n")
    diff = f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n+" + "\n+".join(lines)
    return list(found_by_rules(unified_diff.read(diff.encode()), EVERY))


def rules_broken(path, text):
    return [claim.rule for claim in found_in(path, text)]


@each_starter
def test_a_matching_example_is_reported_once_and_by_no_other_pattern(starter):
    assert starter.matching
    for example in starter.matching:
        assert rules_broken(*example) == [starter.pattern.id], example


@each_starter
def test_a_finding_is_on_the_lines_of_the_fault_and_not_its_neighbours(starter):
    for path, text in starter.matching:
        [claim] = found_in(path, f"above()\n{text}\nbelow()")
        assert (claim.line_start, claim.line_end) == (2, 2 + text.count("\n")), (path, text)


@each_starter
def test_a_harmless_example_is_reported_by_no_pattern(starter):
    assert starter.harmless
    for example in starter.harmless:
        assert rules_broken(*example) == [], example


@each_starter
def test_a_comment_a_document_or_vendored_code_is_not_reported(starter):
    path, text = starter.matching[0]
    for sign in "#", "//", " *":
        assert rules_broken(path, "\n".join(f"{sign} {line}" for line in text.split("\n"))) == []
    if starter.languages:
        assert rules_broken("guide.md", text) == rules_broken(f"lib/vendor/{path}", text) == []


def test_a_test_may_cut_corners_but_not_keep_a_breakpoint():
    text = "session.get(url, verify=False)\nbreakpoint()"
    assert rules_broken("tests/get.py", text) == ["debugger-left-in"]
    assert sorted(rules_broken("latest/get.py", text)) == ["debugger-left-in", "tls-not-verified"]


def test_the_manual_names_every_starter():
    manual = (Path(__file__).parents[2] / "docs/starting.md").read_text()
    assert [pattern.id for pattern in EVERY if f"`{pattern.id}`" not in manual] == []


def test_vendored_files_do_not_make_a_language():
    paths = ["src/a.py", "node_modules/x/a.js", "deploy/Dockerfile", "notes.go.md"]
    assert languages_of(paths) == ["python", "shell"]


def test_the_library_takes_every_starter_as_it_is(db):
    assert patterns.add_starters("cy").warnings == []
    stored = {pattern.key: pattern.entry for pattern in Pattern.objects.all()}
    assert stored == {starter.pattern.id: starter.entry for starter in starters()}
    assert all(entry["message"] and entry["fix"] and entry["cwe"] for entry in stored.values())
