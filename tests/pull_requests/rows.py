"""Pull requests, posts and postings written straight to the database."""

import itertools
from io import StringIO

from django.core.management import call_command
from django.utils.html import strip_tags

from reviews.domain.findings.threads import CommentRecord
from reviews.models import Subject
from reviews.services.changes import announce
from tests.factories import WHEN, make_repo

_numbers = itertools.count(1000)


def make_request(number=7, repo=None, **fields):
    fields = {"title": "Add the cart", "author": "alice", "updated_at": WHEN} | fields
    request = (repo or make_repo()).requests.update_or_create(number=number, defaults=fields)[0]
    announce(request.repo_id, Subject.REQUEST, [str(number)])
    return request


def make_post(body="Looks good", number=7, repo=None, at=WHEN, unread=False, **fields):
    id = fields.pop("source_id", f"note:{next(_numbers)}")
    fields = {"kind": "conversation", "author": "bob", "thread_id": id} | fields
    record = CommentRecord(source_id=id, body=body, pull_request=number, **fields)
    columns = record.model_dump(include={"thread_id", "pull_request", "kind", "author"})
    columns |= {"data": record.model_dump(mode="json", exclude_defaults=True)}
    columns |= {"seen_at": at, "unread": unread}
    post = (repo or make_repo()).comments.update_or_create(source_id=id, defaults=columns)[0]
    announce(post.repo_id, Subject.REQUEST, [str(number or 0)])
    return post


def bot_post(body="Walkthrough", **fields):
    layout = "" if fields.get("unread") else "coderabbit"
    return make_post(body, author="coderabbitai[bot]", is_bot=True, layout=layout, **fields)


def make_posting(finding, post=None, **fields):
    defaults = {"thread_id": str(next(_numbers)), "posted_at": WHEN}
    defaults |= {"placement": "body" if post else "inline", "pull_request": finding.pull_request}
    return finding.postings.create(
        repo=finding.repo, post_id=post.source_id if post else "", **defaults | fields
    )


def printed(*arguments):
    call_command(*arguments, stdout=(output := StringIO()))
    return output.getvalue()


def words_of(response):
    assert response.status_code == 200
    return " ".join(strip_tags(response.text.partition("<main")[2]).split())
