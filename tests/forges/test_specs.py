"""What each forge's spec says of webhooks, projects and Gitea's replies."""

import hmac
import json
from contextlib import suppress
from random import Random

import pytest

from reviews.domain.errors import UserError
from reviews.forges.registry import FORGES
from reviews.formats import registry
from tests.formats.test_fuzzing import ROUNDS, imported, mangled
from tests.growth.steps import assert_linear

HUB = {"repository": {"full_name": "acme/shop"}}
LAB = {"project": {"path_with_namespace": "acme/shop"}}
DELIVERY = {"github": "X-GitHub-Delivery", "gitlab": "Idempotency-Key", "gitea": "X-Gitea-Delivery"}


@pytest.mark.parametrize(
    ("kind", "payload", "number"),
    [
        ("github", HUB | {"pull_request": {"number": 7}}, 7),
        ("github", HUB | {"issue": {"number": 7, "pull_request": {"url": "u"}}}, 7),
        ("github", HUB | {"issue": {"number": 7}}, None),
        ("github", HUB | {"check_run": {"pull_requests": [{"number": 7}]}}, 7),
        ("github", HUB | {"check_run": {"pull_requests": []}}, None),
        ("gitlab", LAB | {"object_kind": "merge_request", "object_attributes": {"iid": 7}}, 7),
        ("gitlab", LAB | {"object_kind": "note", "merge_request": {"iid": 7}}, 7),
        ("gitlab", LAB | {"object_kind": "note", "issue": {"iid": 7}}, None),
        ("gitlab", LAB | {"object_kind": "pipeline", "object_attributes": {"iid": 7}}, None),
        ("gitea", HUB | {"issue": {"number": 7}, "is_pull": True}, 7),
        ("gitea", HUB | {"pull_request": {"number": 2**70}}, None),
    ],
)
def test_a_webhook_names_its_delivery_project_and_request(kind, payload, number):
    event = FORGES[kind].event({DELIVERY[kind]: "d1"}, payload)
    assert (event.delivery, event.project, event.number) == ("d1", "acme/shop", number)


@pytest.mark.parametrize("kind", FORGES)
@pytest.mark.parametrize("payload", [None, [], "x", {"repository": 1, "project": [], "issue": 2}])
def test_a_webhook_of_any_other_shape_names_nothing(kind, payload):
    event = FORGES[kind].event({}, payload)
    assert (event.project, event.number) == ("", None)


def test_only_gitlab_has_subgroups():
    assert FORGES["gitlab"].checked_project("git@git.example:acme/web/shop.git") == "acme/web/shop"
    for kind in "github", "gitea":
        with pytest.raises(UserError):
            FORGES[kind].checked_project("acme/web/shop")


def gitea_snapshot(*reviews):
    """Each review is its author, its summary and its comments on one line, as `author: text`."""
    ids, listed = iter(range(1, 10**6)), []
    for number, (author, summary, *texts) in enumerate(reviews):
        comments = [
            {"id": next(ids), "user": {"login": by}, "body": text, "path": "a.py", "position": 2}
            for by, text in (text.split(": ") for text in texts)
        ]
        about = {"id": number, "user": {"login": author}, "body": summary}
        listed.append(about | {"comments": comments})
    return json.dumps({"gitea_pull_number": 1, "reviews": listed, "conversation": []}).encode()


def alone(by, text):
    return by, "", f"{by}: {text}"


@pytest.mark.parametrize(
    ("reviews", "threads"),
    [
        ([alone("a-bot", "x"), alone("al", "no"), alone("a-bot", "right")], "111"),
        ([alone("a-bot", "x"), alone("a-bot", "y")], "12"),
        ([alone("a-bot", "x"), alone("b-bot", "y"), alone("al", "no")], "122"),
        ([alone("al", "x"), alone("a-bot", "y")], "12"),
        # The same again after a push, and something new in a further review.
        ([alone("a-bot", "x"), alone("al", "no"), alone("a-bot", "x")], "113"),
        ([alone("a-bot", "x"), alone("al", "no"), ("a-bot", "Summary", "a-bot: y")], "113"),
        # A reviewer whose login does not show that it is a bot.
        ([("rev", "", "rev: x", "rev: y"), alone("rev", "z")], "123"),
        ([("rev", "", "rev: x", "al: no", "rev: right")], "111"),
        ([alone("a-bot", "x"), ("al", "Summary", "al: no")], "11"),
        # Our own bot under a person's name, also after someone has written on that line.
        ([alone("al", "x"), alone("rev", "<!-- ocr-web:a -->y"), alone("al", "no")], "122"),
        ([alone("a-bot", "x"), alone("al", "no"), alone("a-bot", "<!-- ocr-web:a -->y")], "113"),
        # What this answered has been deleted.
        ([("a-bot", "", "al: no")], ""),
    ],
)
def test_giteas_comments_on_one_line_are_sorted_into_threads(reviews, threads):
    for count in range(1, len(reviews) + 1):
        comments = registry.read(gitea_snapshot(*reviews[:count])).discussion.comments
        found = "".join(comment.thread_id for comment in comments if comment.kind == "inline")
        assert threads.startswith(found)
    assert found == threads


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(2))
def test_damaged_input_from_gitea_is_read_or_refused(seed):
    request = {"number": 1, "head": {"label": "b", "sha": "a" * 40}, "merge_base": "", "user": {}}
    snapshot = gitea_snapshot(("a-bot", "Summary", "a-bot: x", "al: no"), alone("al", "Fixed"))
    text, random = [json.dumps([request]), snapshot.decode()][seed], Random(seed)
    assert imported(text)
    for _ in range(ROUNDS):
        with suppress(UserError):
            imported(mangled(text, random))


def test_sorting_giteas_comments_into_threads_is_linear():
    def crowded(size):
        return gitea_snapshot(*(alone(f"r{n % 7}-bot", f"point {n}") for n in range(size)))

    assert_linear(registry.read, crowded, 100)


@pytest.mark.parametrize(("secret", "is_right"), [(b"s3", True), (b"other", False)])
def test_giteas_own_signature_is_enough(secret, is_right):
    headers = {"X-Gitea-Signature": hmac.new(secret, b"{}", "sha256").hexdigest()}
    assert FORGES["gitea"].is_signed("s3", headers, b"{}") is is_right
