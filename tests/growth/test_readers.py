"""Reading a file takes work in proportion to its size, also where its records share something."""

import json
from random import Random

import pytest

from reviews.domain import redaction
from reviews.formats import registry
from reviews.formats.source_file import scrub
from tests.growth.steps import assert_linear
from tests.postings.posts import annotation, check, gh_review, nitpicks, review


def words(count):
    random = Random(count)
    return ["".join(random.choices("qxzj", k=8)) for _ in range(count)]


def sarif(results, rule=None, **run):
    tool = {"driver": {"name": "lint", "rules": [{"id": "R", **(rule or {})}]}}
    listed = [{"ruleId": "R", "message": {"text": "m"}, **result} for result in results]
    return json.dumps({"version": "2.1.0", "runs": [{"tool": tool, "results": listed, **run}]})


def tags_of_a_rule(size):
    return sarif(
        [{"properties": {"severity": "low"}}] * size, {"properties": {"tags": words(size)}}
    )


def roots_of_a_run(size):
    places = [{"physicalLocation": {"artifactLocation": {"uri": word}}} for word in words(size)]
    bases = {word: {"uri": f"/{word}/"} for word in words(size)}
    return sarif([{"locations": [place]} for place in places], originalUriBaseIds=bases)


def bad_records(size):
    return json.dumps({"issues": [{"message": "m"}, *words(size)]})


def damaged_lines(size):
    return '{"issues": []}\n' + "".join(f'{{"{word}\n' for word in words(size))


def secrets(size):
    return json.dumps({"issues": [{"message": f'pwd="{word}"'} for word in words(size)]})


def tags_of_a_comment(size):
    return f"@@ -1 +1 @@\n+a\n# AI: {'[bug] ' * size}m"


def markdown_findings(size):
    found = "".join(f"- [P1] a.py:1 — {word}\n  more\n\n" for word in words(size))
    return f"## 评审范围\n### `codex`（ok）\n{found}"


def posts_of_a_request(size):
    reviews = [review(n, nitpicks(("1-2", word))) for n, word in enumerate(words(size), 1)]
    runs = [check("a", *map(annotation, words(size)))]
    lists = {"reviews": reviews, "check_runs": runs, "files": words(size)}
    return json.dumps({"pull_request_number": 7} | lists)


def requests_from_gh(size):
    said = ({"reviews": [gh_review(word, word)], "files": [{"path": word}]} for word in words(size))
    return json.dumps([{"number": n} | one for n, one in enumerate(said, 1)])


def equal_entries_of_a_saved_body(size):
    return nitpicks(*[("1-2", "Name the sum.")] * size)


@pytest.mark.parametrize(
    "make",
    [
        *(tags_of_a_rule, roots_of_a_run, bad_records, damaged_lines, secrets),
        *(tags_of_a_comment, markdown_findings),
        *(posts_of_a_request, requests_from_gh, equal_entries_of_a_saved_body),
    ],
)
def test_reading_is_linear(make):
    assert_linear(lambda text: registry.read(scrub(text.encode())), make, 120)


def test_no_search_for_one_token_runs_on_past_the_next():
    """RE2 is linear for one match. It reads on while an earlier start could still match."""
    text = "eyJaaaaaaaa-AKIA0000000000000000-" * 20
    whole_token = f"{text}.eyJaaaaaaaa.aaaaaaaa"
    for rule in redaction._RULES:
        pattern = redaction._compiled(rule.pattern, True)
        if first := pattern.search(text.encode()):
            assert pattern.search(whole_token.encode()).span() == first.span()
    assert "AKIA" not in redaction.redact(text)
    assert redaction.redact(whole_token) == redaction.MARK
