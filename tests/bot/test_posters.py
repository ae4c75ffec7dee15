"""What every poster does, on a real Gitea and on the stand-ins for GitHub and GitLab."""

import pytest

from reviews.forges.posting import Check, CheckState, Issue, LineComment
from reviews.models import Comment, WebhookEvent
from reviews.services.sync import sync_repository
from tests.bot.hosts.base import EVENTS, Status

pytestmark = pytest.mark.django_db

BEFORE = "".join(f"line_{n} = {n}\n" for n in range(1, 31))
AFTER = BEFORE.replace("line_5 = 5\n", "total = a + b\nprint(total)\nlog(total)\n")


def finding(name, first, last=None, old_last=None, path="cart.py", old_path="cart.py"):
    body = f"<!-- ocr-web:finding {name} -->\nThe total may overflow."
    lines = {"first": first, "last": last or first, "old_last": old_last}
    return LineComment(body=body, path=path, old_path=old_path, **lines)


def test_a_review_is_posted_answered_edited_and_read_as_a_sync_reads_it(host, poster_for):
    host.commit_to_base({"cart.py": BEFORE})
    number, repo = host.open({"cart.py": AFTER}), host.connect()
    poster = poster_for(repo)
    request = poster.request(number)
    # A range of added lines, and a line that was the sixth before the change.
    poster.post_review(request, "Two findings.", [finding("a", 5, 7), finding("b", 8, old_last=6)])
    poster.say(number, "<!-- ocr-web:summary -->\nOne")
    first, second = host.line_comments(number)
    assert [(c.author, c.path, c.line, c.commit) for c in (first, second)] == [
        (host.bot, "cart.py", line, host.head(number)) for line in (7, 8)
    ]
    assert len(host.reviews(number)) == 1

    reply = host.answer(number, first, "It cannot.", by="bo")
    command = host.say(number, "/ocr more", by="alice")
    # A further finding on the same line, alone in its review, answers nobody.
    poster.post_review(request, "", [finding("c", 7)])
    third, [summary, _] = host.line_comments(number)[-1], host.conversation(number)
    read = {comment.source_id: comment for comment in poster.comments(number)}
    assert {id: (c.thread_id, c.author) for id, c in read.items() if c.kind != "review"} == {
        str(first.id): (str(first.id), poster.login()),
        str(second.id): (str(second.id), poster.login()),
        str(third.id): (str(third.id), poster.login()),
        str(reply): (str(first.id), "bo"),
        f"note:{summary.id}": (f"note:{summary.id}", poster.login()),
        f"note:{command}": (f"note:{command}", "alice"),
    }
    bodies = [comment.body for comment in read.values() if comment.kind == "review"]
    assert bodies == ([] if host.kind == "gitlab" else ["Two findings."])
    sync_repository(repo)
    stored = Comment.objects.exclude(kind="entry").values_list("source_id", "thread_id", "author")
    assert set(stored) == {(id, c.thread_id, c.author) for id, c in read.items()}

    poster.edit(number, read[f"note:{summary.id}"], "<!-- ocr-web:summary -->\nTwo")
    poster.edit(number, read[str(first.id)], "Fixed.")
    for _ in range(2):
        poster.delete(number, read[str(second.id)])
    assert [c.body for c in host.line_comments(number)] == ["Fixed.", "It cannot.", third.body]
    assert host.conversation(number)[0].body.endswith("Two")
    poster.delete(number, read[f"note:{summary.id}"])
    assert [comment.id for comment in host.conversation(number)] == [command]

    for wanted in True, True, False:
        # Gitea 1.25 has no route for this.
        is_done = poster.resolve(number, read[str(third.id)], wanted)
        assert is_done == (host.kind != "gitea")
        [now] = [c for c in poster.comments(number) if c.source_id == str(third.id)]
        assert now.resolved == host.line_comments(number)[-1].resolved == (wanted and is_done)


def test_a_request_is_followed_from_draft_to_merge_with_its_check_and_webhooks(host, poster_for):
    poster = poster_for(host.connect())
    assert poster.open_requests() == []
    number = host.open({"cart.py": BEFORE}, description="Why", by="bo", draft=True)
    [request] = poster.open_requests()
    assert (request.number, request.author, request.description) == (number, "bo", "Why")
    assert (request.is_open, request.is_draft, request.is_fork) == (True, True, False)
    assert (request.head, request.branch) == (host.head(number), "topic-1")
    assert (request.base_branch, host.status(number)) == ("main", None)

    for state in "pending", "pending", "failed", "failed", "pending", "passed", "error":
        poster.set_check(request, Check(CheckState(state), f"It is {state}.", "https://o.test/1"))
        shown = "failed" if (state, host.kind) == ("error", "gitlab") else state
        assert host.status(number) == Status(shown, f"It is {state}.", "https://o.test/1")

    host.ready(number)
    pushed = host.push(number, {"cart.py": AFTER, "README.md": None})
    request = poster.request(number)
    assert (request.head, request.is_draft, request.title) == (pushed, False, "Add a cart")
    assert host.status(number) is None
    host.commit_to_base({"other.py": "a = 1\n"})
    assert pushed != host.rebase(number) == poster.request(number).head
    host.say(number, "/ocr review")
    host.merge(number)
    assert (poster.request(number).is_open, poster.open_requests()) == (False, [])

    for event in EVENTS:
        delivery = host.webhook(number, event)
        assert delivery.send().status_code == delivery.send().status_code == 202
    received = WebhookEvent.objects.values_list("number", "work")
    assert list(received) == [(number, WebhookEvent.Work.REQUEST)] * len(EVENTS)


def test_people_issues_and_forks(host, poster_for):
    poster = poster_for(host.connect())
    people = "alice", "bo", "eve", "nobody", "", "..", "eve/../alice"
    assert [login for login in people if poster.may_write(login)] == ["alice", "bo"]

    issue = host.add_issue("Totals overflow", "Above 2**31.")
    number = host.open({"cart.py": BEFORE}, by="eve", fork=True)
    assert poster.issue(issue) == Issue(title="Totals overflow", description="Above 2**31.")
    assert poster.issue(999) is None

    host.push(number, {"cart.py": AFTER})
    request = poster.request(number)
    assert (request.is_fork, request.author, request.head) == (True, "eve", host.head(number))
    poster.post_review(request, "One finding.", [finding("a", 5)])
    poster.set_check(request, Check(CheckState.FAILED, "One finding."))
    assert [comment.line for comment in host.line_comments(number)] == [5]
    assert host.status(number) == Status("failed", "One finding.")
    host.close(number)
    assert not poster.request(number).is_open
