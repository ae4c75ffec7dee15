"""How the guide reads one sentence of a comment."""

import pytest

from knowledge.queries.guide.history import wording
from knowledge.queries.guide.history.practices import LINT, TITLES, practices_in

ASKED = {
    "tests": "Can we add a test for the empty cart?",
    "tests-can-fail": "With the fix reverted, the test would still pass.",
    "table-tests": "Could this be a parametrized test?",
    "sleeping-tests": "Please don't sleep in tests.",
    "release-notes": "This needs a changelog entry.",
    "versions-in-docs": "Missing a versionadded marker.",
    "docs": "The new flag should be documented.",
    "docstrings": "Please add a docstring.",
    "comments": "这段逻辑加个注释吧",
    "idle-comments": "This comment is redundant.",
    "dead-code": "Remove the commented-out block.",
    "logger": "Use the logger instead of print.",
    "log-levels": "This should be at debug level.",
    "secret-logs": "We must not log the API key.",
    "secrets": "That is a hard-coded password.",
    "constants": "Move 3600 into a constant.",
    "settings": "The port should be configurable.",
    "translation": "This label needs to be translated.",
    "duplication": "This logic is duplicated in the importer.",
    "small-units": "This function is getting long.",
    "reuse": "We already have a helper for that.",
    "clear-names": "Can it have a more descriptive name?",
    "consistent-names": "Rename it for consistency.",
    "early-returns": "Prefer an early return.",
    "swallowed-errors": "不要吞掉异常",
    "specific-exceptions": "Avoid a bare except.",
    "error-messages": "Please raise a more helpful error.",
    "failing-calls": "Add error handling for the request.",
    "transactions": "Wrap both writes in a transaction.",
    "panics": "Avoid unwrap in library code.",
    "nulls": "This needs a null check.",
    "bounds": "需要先判断是否越界",
    "leaks": "The file is never closed.",
    "timeouts": "Without a timeout this can hang.",
    "compatibility": "This is a breaking change.",
    "private": "It should be private.",
    "pinning": "Please pin the action.",
    "unrelated": "This change seems unrelated.",
    "loop-queries": "This causes N+1 queries.",
    "loop-work": "Move the lookup outside the loop.",
    "copies": "Avoid the extra allocation.",
    "benchmarks": "Can you share a benchmark?",
    "rerunnable-migrations": "Make the migration idempotent.",
    "sql": "This allows SQL injection.",
    "paths": "This allows path traversal.",
    "markup": "This opens the page to XSS.",
    "temporary-files": "Use mktemp.",
    "theme": "Avoid hardcoded colors.",
    "screen-readers": "The button is missing an aria-label.",
    "error-causes": "This loses the original error.",
    "races": "This is not thread-safe.",
    "renders": "This causes unnecessary re-renders.",
    "dependencies": "Let's not add a new dependency.",
    "lock-files": "We use pnpm, so remove package-lock.json.",
    "generated": "Do not edit generated files.",
    LINT: "ESLint reports a magic number.",
}


def test_each_practice_is_recognised_and_taken_for_no_other():
    assert {key: practices_in(ASKED[key]) for key in (*TITLES, LINT)} == {k: {k} for k in ASKED}


@pytest.mark.parametrize(
    "sentence", ["Let's not add a test.", "It is not a breaking change.", "Why pin the version?"]
)
def test_speaking_against_a_practice_does_not_ask_for_it(sentence):
    assert practices_in(sentence) == set()


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("nit: could you please use `urljoin` here?", "Use `urljoin`."),
        ("I think it would be better to keep handlers small", "Keep handlers small."),
        ("Have you considered caching the rates?", "Consider caching the rates."),
        ("Could you explain the retry?", "Could you explain the retry?"),
        ("Can we not cache the rates?", "Can we not cache the rates?"),
        ("这里不要手动拼接路径吧", "不要手动拼接路径。"),
        (":)", ""),
    ],
)
def test_courtesies_go_and_the_meaning_stays(written, plain):
    assert wording.plainly(written) == plain
