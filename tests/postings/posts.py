"""Review bodies and conversation comments as GitHub gives them."""

import json

from reviews.models import Finding
from tests.reports import upload

RABBIT = "coderabbitai[bot]"


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def section(heading, *entries, path="cart.py"):
    """One of CodeRabbit's folds. Each entry is its lines and its title."""
    listed = "\n\n---\n\n".join(f"`{at}`: **{title}**\n\nIt matters." for at, title in entries)
    file = f"<details>\n<summary>{path} ({len(entries)})</summary><blockquote>\n\n{listed}\n\n"
    end = "</blockquote></details>\n\n"
    return (
        f"<details>\n<summary>{heading} ({len(entries)})</summary><blockquote>\n\n{file}{end}{end}"
    )


def nitpicks(*entries, **place):
    return "**Actionable comments posted: 0**\n\n" + section("Nitpick comments", *entries, **place)


def duplicates(*entries):
    return "**Actionable comments posted: 0**\n\n" + section("Duplicate comments", *entries)


def review(id, body, by=RABBIT, pull=7, commit="a" * 40, **fields):
    return {
        "id": id,
        "body": body,
        "user": user(by),
        "state": "COMMENTED",
        "commit_id": commit,
        "submitted_at": f"2026-01-05T11:{id % 60:02}:00Z",
        "html_url": f"https://github.com/acme/shop/pull/{pull}#pullrequestreview-{id}",
        "pull_request_url": f"https://api.github.com/repos/acme/shop/pulls/{pull}",
    } | fields


def note(id, body, by="alice", pull=7, **fields):
    at = f"2026-01-05T12:{id % 60:02}:00Z"
    return {
        "id": id,
        "body": body,
        "user": user(by),
        "created_at": at,
        "updated_at": at,
        "html_url": f"https://github.com/acme/shop/pull/{pull}#issuecomment-{id}",
        "issue_url": f"https://api.github.com/repos/acme/shop/issues/{pull}",
    } | fields


def gh_review(id, body, login="coderabbitai"):
    said = {"body": body, "submittedAt": "2026-01-05T11:01:00Z", "state": "COMMENTED"}
    return {"id": id, "author": {"login": login}, "commit": {"oid": "a" * 40}} | said


def annotation(message="'os' is unused", path="cart.py"):
    place = {"path": path, "start_line": 2, "end_line": 2}
    return place | {"annotation_level": "warning", "title": "F401", "message": message}


def check(sha, *annotations):
    named = {"id": 1, "name": "lint", "app": {"slug": "github-actions"}, "head_sha": sha * 40}
    return named | {"completed_at": "2026-01-05T10:00:00Z", "annotations": annotations}


def dump(*items, **context):
    receipt = upload(json.dumps(items[0] if len(items) == 1 else items), "dump.json", **context)
    assert receipt.state == "imported" and not receipt.problems, receipt
    return receipt


def listed(*columns):
    rows = Finding.objects.order_by("first_seen", "line_start", "id")
    return list(rows.values_list(*columns, flat=len(columns) == 1))
