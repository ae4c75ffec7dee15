"""Damage sound input at random. A parser may refuse the result, but only with a `UserError`.

FUZZ_ROUNDS sets how many times each is tried.
"""

import copy
import json
import os
from contextlib import suppress
from random import Random

import pytest

from knowledge.formats import pattern_file
from knowledge.services.searching import search
from reviews.domain.errors import UserError
from reviews.domain.sources import parse_source
from reviews.formats import model_answer, sentry, unified_diff
from reviews.formats.commit_message import read_message
from reviews.formats.config import policy_file
from reviews.formats.git_notes import read_note
from tests import reports, threads
from tests.layouts.posts import POSTS, entries_read
from tests.postings.posts import annotation, check, gh_review, nitpicks, note, review

pytestmark = pytest.mark.django_db
ROUNDS = int(os.environ.get("FUZZ_ROUNDS") or 60)
ODD = [None, True, -1, 0, 2**70, 1e308, float("nan"), "", " ", "\0", "\ud800", "x" * 3000, [], {}]
ODD += [[None], [[]], {"": {}}, "0000-00-00", "9999-12-31T23:59:59-23:00", "../..", "//[", "²"]
ODD += ["1970-01-01T00:00:00+14:00", "&#" + "9" * 5000, "长" * 900, "\x1c", '"\\377"']
MARKS = [*"\0\r\n\t\"'\\{}[]():,-+@#&*!|>%`<", "\n\n", "@@ -1 +1 @@\n", "```", "9" * 5000, "²", "İ"]
MARKS += ["!!set ", "!!binary ", "? ", "<<: ", " NOT ", "--- ", "\u2028", "2026-13-45"]


def mangled(text, random):
    with suppress(ValueError):
        values = [json.loads(text)] if "\n{" not in text else [*map(json.loads, text.splitlines())]
        if random.random() < 0.8:
            for _ in range(random.randint(1, 3)):
                holder, key = random.choice(list(places(values)))
                holder[key] = copy.deepcopy(random.choice(ODD))
            return "\n".join(map(json.dumps, values))
    for _ in range(random.randint(1, 4)):
        at = random.randint(0, len(text))
        text = text[:at] + random.choice(MARKS) + text[at + random.choice([0, 0, 1, 5, 60]) :]
    return text


def places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key])


def imported(text):
    receipt = reports.upload(text)
    assert "A fault in ocr-web" not in str(receipt.problems), text
    return receipt.state == "imported"


PLACE = {"path": "a.py", "range": {"start": {"line": 1}}, "lines": {"begin": 1}}
SAID = {"id": 1, "databaseId": 1, "body": "Leak", "author": {"login": "a", "username": "a"}}
FRAME = {"filename": "a.py", "lineno": 3, "in_app": True, "context_line": "x"}
NITPICKS = nitpicks(("3-4", "Name the sum."))
FILES = [
    reports.report(reports.issue(confidence=0.5, code="x"), commit="a" * 40),
    reports.ocr_report([reports.ocr_comment(1)]),
    reports.ocr_session([reports.ocr_comment(1)], [reports.ocr_comment(2)]),
    reports.sarif(reports.sarif_result(ruleIndex=0, suppressions=[{"kind": "inSource"}])),
    reports.agent_trace(issues=[reports.issue()]),
    reports.ANNOTATED_DIFF,
    reports.DSH_REPORT,
    json.dumps({"diagnostics": [{"message": "Leak", "location": PLACE, "code": {"value": "a"}}]}),
    json.dumps([{"description": "Leak", "check_name": "a", "fingerprint": "f", "location": PLACE}]),
    json.dumps([threads.comment(reactions={"+1": 1}), threads.reply(2, "Fixed")]),
    json.dumps({"reviewThreads": {"nodes": [{"path": "a.py", "comments": {"nodes": [SAID]}}]}}),
    json.dumps(
        [{"id": "d", "notes": [SAID | {"type": "DiffNote", "position": {"new_path": "a"}}]}]
    ),
    json.dumps(
        {
            "pull_request_number": 7,
            "reviews": [review(1, NITPICKS)],
            "issue_comments": [note(2, "Why?")],
            "check_runs": [check("a", annotation())],
            "files": ["cart.py"],
        }
    ),
    json.dumps({"number": 7, "title": "T", "reviews": [gh_review("PRR_a", NITPICKS)], "files": []}),
    json.dumps([{"id": "d", "individual_note": True, "notes": [SAID | {"body": NITPICKS}]}]),
    NITPICKS,
]
PARSERS = [
    *((imported, text) for text in FILES),
    (
        lambda text: unified_diff.read(text.encode()),
        "--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n-a\n+b\n+c\n",
    ),
    (read_message, "Fix (#1)\n\nReview-Status: pending: x\nReview-Verdict: abc accepted y\n"),
    (
        lambda text: read_note("refs/notes/devtools/discuss", text),
        json.dumps(
            {
                "timestamp": "1",
                "author": "a",
                "description": "b",
                "resolved": True,
                "location": {"path": "a", "range": {"startLine": 1}},
            }
        ),
    ),
    (
        policy_file.parse,
        "schema: 1\nnoise_filter:\n  mute: [{category: style, paths: ['a/**']}]\n  "
        "ignore_patterns: ['a+']\nmodes:\n  deep: {when: complex}\n",
    ),
    (
        pattern_file.read,
        "patterns:\n  - id: a\n    regex: 'eval'\n    severity: high\n    category: bug\n    "
        "message: x\n",
    ),
    (
        lambda text: sentry.read_event(sentry.parse(text.encode())),
        json.dumps(
            {
                "event_id": "a" * 32,
                "timestamp": 1,
                "release": "a@1",
                "tags": [["a", "b"]],
                "exception": {"values": [{"type": "E", "stacktrace": {"frames": [FRAME]}}]},
            }
        ),
    ),
    (model_answer.read, json.dumps({"issues": [reports.issue()]})),
    (search, '(leak OR "a race") -path:src/* after:2026-01 getUser* 连接'),
    (parse_source, "https://user:token@git.example.com:8443/acme/shop.git"),
]


@pytest.mark.parametrize("number", range(len(PARSERS)))
def test_damaged_input_is_read_or_refused_clearly(number):
    (parse, sound), random = PARSERS[number], Random(number)
    assert parse(sound)
    for _ in range(ROUNDS):
        with suppress(UserError):
            parse(mangled(sound, random))


@pytest.mark.parametrize("name", POSTS)
def test_a_damaged_post_is_never_refused(name):
    (author, sound), random = POSTS[name], Random(name)
    assert entries_read(sound, author)
    lines = sound.splitlines(keepends=True)
    for _ in range(ROUNDS):
        some = [random.choice(lines) if random.random() < 0.15 else line for line in lines]
        for text in mangled(sound, random), "".join(some), sound[: random.randrange(len(sound))]:
            entries_read(text, random.choice([author, "github-actions[bot]"]))
