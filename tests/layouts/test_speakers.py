"""Who said it, and how severe they called it."""

import pytest

from reviews.domain.findings.threads import CommentRecord
from reviews.formats.bots.comment import read_comment
from reviews.formats.bots.known import is_plain_tool
from reviews.formats.threads.common import author_fields
from tests.layouts import posts

ACTIONS = "github-actions[bot]"
BADGE = "![bug · high](https://badges.example/bug-high-red)\nx may be zero."
OCR = f"<!-- ocr-4348-1-fa6dc4387a4c2473 -->\n{BADGE}"
RABBIT = "It leaks.\n\n<!-- This is an auto-generated comment by CodeRabbit -->"
IMPORTANT = "**Suggestion:** Bind the name. [security, importance: 10]\n```suggestion\nq(x)\n```"
GEMINI = "![high](https://www.gstatic.com/codereviewagent/high-priority.svg)\n\nIt leaks."


def said(body="It leaks.", login="acme[bot]", is_bot=None, **fields):
    who = author_fields(login, is_bot)
    return read_comment(CommentRecord(source_id="1", thread_id="1", body=body, **who, **fields))


def who(*given, **fields):
    one = said(*given, **fields)
    return one.account, one.claim.reviewer, one.claim.reviewer_kind


@pytest.mark.parametrize(
    ("body", "login", "expected"),
    [
        (OCR, ACTIONS, (f"{ACTIONS}/ocr", "ocr", "ai")),
        (OCR, "github-actions", (f"{ACTIONS}/ocr", "ocr", "ai")),
        (OCR, "ann", ("ann/ocr", "ocr", "ai")),
        (OCR, "acme[bot]", ("acme[bot]", "acme[bot]", "ai")),
        (BADGE, ACTIONS, (ACTIONS, "ocr", "ai")),
        (IMPORTANT, "gitea-actions", ("gitea-actions/pr-agent", "pr-agent", "ai")),
        (RABBIT, "group_7_bot_0a", ("group_7_bot_0a/coderabbit", "coderabbitai[bot]", "ai")),
        (RABBIT, "", ("ghost/coderabbit", "coderabbitai[bot]", "ai")),
        (GEMINI, "", ("ghost", "gemini-code-assist[bot]", "ai")),
        (GEMINI, "ann", ("ann", "ann", "human")),
        (posts.quoted(OCR), "ann", ("ann", "ann", "human")),
        (f"```\n{OCR}\n```", "ann", ("ann", "ann", "human")),
        ("Line too long.", ACTIONS, (ACTIONS, ACTIONS, "tool")),
        ("It leaks.", "", ("ghost", "ghost", "human")),
        ("It leaks.", "service_account_group_7", (*["service_account_group_7"] * 2, "ai")),
        ("It leaks.", "SourceryAI", ("SourceryAI", "SourceryAI", "ai")),
    ],
)
def test_a_shared_login_gives_way_to_the_reviewer_that_signed(body, login, expected):
    assert who(body, login, False) == expected


@pytest.mark.parametrize("login", ["claude", "cursor"])
def test_a_person_may_have_a_bots_login(login):
    assert who("It leaks.", login, False) == (login, login, "human")
    as_bot = f"{login}[bot]", f"{login}[bot]", "ai"
    assert who("It leaks.", login, None) == who("It leaks.", login, True) == as_bot


def test_entries_and_posts_belong_to_the_writer_of_their_layout():
    shared, own = (f"{ACTIONS}/pr-agent", "pr-agent", "ai"), "qodo-code-review[bot]"
    assert who(login=ACTIONS, kind="entry", marker="pr-agent") == shared
    assert who(posts.SUGGESTIONS, ACTIONS, kind="conversation") == shared
    assert who(login="qodo-code-review", kind="entry", marker="pr-agent") == (own, own, "ai")


def test_an_account_stays_within_the_length_of_a_name():
    account = said(OCR, "a" * 200).account
    assert len(account) == 200 and account.endswith("/ocr")


def test_an_annotation_is_a_tools_unless_a_known_reviewer_made_it():
    assert who(login="acme-lint[bot]", kind="annotation")[2] == "tool"
    assert who(login="cursor[bot]", kind="annotation")[2] == "ai"
    assert said(kind="annotation", labels=["warning"]).claim.severity == "medium"


def test_a_pipelines_login_is_no_plain_tool():
    assert all(map(is_plain_tool, ["codecov[bot]", "deepsource-io", "vercel[bot]"]))
    assert not any(map(is_plain_tool, [ACTIONS, "gitea-actions", "claude[bot]", "ann"]))


@pytest.mark.parametrize(
    ("body", "severity", "category"),
    [
        ("![bug · high](https://badges.example/x)\nIt leaks.", "high", "bug"),
        ("[test · low]\nIt leaks.", "low", "tests"),
        ("![](https://img.example/badge/severity-major-red) It leaks.", "high", None),
        ("![](https://img.example/badge/security-critical) It leaks.", "unknown", "security"),
        ('It leaks. <img src="https://a.example/b.svg" alt="Low severity">', "low", None),
        ('<img src="https://a.example/severity_major.svg?v=2"/>It leaks.', "high", None),
        ("**Minor** · **Security & Privacy** · **Quick win**\n\nIt leaks.", "low", "security"),
        ("It leaks.\n\n<!-- **Medium Severity** -->", "medium", None),
        ("**Suggestion:** It leaks. [security, importance: 10]", "high", "security"),
        ("**Suggestion:** It leaks. [possible issue, importance: 7]", "medium", None),
        ("**Suggestion:** It leaks. [performance]", "unknown", "performance"),
        ("It leaks. ![error](https://files.example/screenshot.png)", "unknown", None),
    ],
)
def test_badges_and_tags_are_read_for_any_bot(body, severity, category):
    claim = said(body).claim
    assert (claim.message, claim.severity, claim.category) == ("It leaks.", severity, category)


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("**Bug:** It leaks.\n<sub>Severity: HIGH</sub>", "high"),
        ("**Suggestion:** It leaks. [type error]\n\n**Severity Level:** Major ⚠️", "high"),
        ("<sub>:red_circle: HIGH RISK</sub>\n\nIt leaks.", "high"),
        ("It leaks.\n```yaml\nseverity: high\n```", "unknown"),
    ],
)
def test_a_stated_severity_is_read_outside_code(body, severity):
    assert said(body).claim.severity == severity


def test_a_persons_picture_is_no_badge():
    assert said("![error](https://a.example/b.svg) Look.", "ann").claim.severity == "unknown"


def test_qodos_inline_comment_reads_as_its_entry_does():
    claim = said(
        '<img src="https://a.example/a.svg" alt="Action required">\n\n'
        "1\\. Lost cent <code>🐞 Bug</code> <code>⛨ Security</code>\n\nUse `- 1`",
        "qodo-code-review[bot]",
    ).claim
    assert claim.message == "Lost cent\n\nUse `- 1`"
    assert (claim.severity, claim.category) == ("high", "security")
