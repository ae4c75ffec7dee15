import hmac
import io
import json
import zipfile

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.forges.github.client import GitHub
from reviews.models import Connection, Finding, Job
from reviews.services.forge.threads import REPOLL_AFTER, refresh_request
from reviews.services.sync import rebuild_repository, sync_repository
from tests.forges.fakes import connect, pull
from tests.loopback import Loopback, Reply
from tests.reports import issue, report
from tests.threads import comment, reply, verdict

pytestmark = pytest.mark.django_db

LATER = "2026-01-06T16:30:00Z"


def five_pulls(github):
    github.pulls = [pull(n, f"2026-01-0{n}T11:00:00Z") for n in range(1, 6)]
    github.comments = [
        comment(n, pull=n, updated_at=f"2026-01-0{n}T10:00:00Z") for n in range(1, 6)
    ]
    return connect(github)


def test_all_pages_are_read_and_then_only_what_changed(github):
    repo = five_pulls(github)
    sync_repository(repo)
    assert repo.findings.count() == 5
    github.requests.clear()
    sync_repository(repo)
    assert github.sent(r"pulls/[1-4]/comments") == []


def test_a_request_that_came_and_went_between_two_polls_is_collected(github):
    repo = five_pulls(github)
    sync_repository(repo)
    github.pulls.append(pull(6, LATER, state="closed", merged_at=LATER))
    github.comments.append(comment(6, pull=6, by=None, updated_at=LATER))
    sync_repository(repo)
    assert repo.findings.get(pull_request=6).reviewer == "ghost"
    assert repo.requests.get(number=6).state == "merged"


def test_an_edit_and_a_deleted_reply_are_seen_and_survive_a_rebuild(github):
    github.pulls, github.comments = [pull(7)], [comment(), reply(2, "False positive.")]
    sync_repository(repo := connect(github))
    assert verdict(finding := Finding.objects.get()) == ("false_positive", "statement")
    github.comments = [comment(body="Overflow\n\n✅ Addressed in commit abc1234", updated_at=LATER)]
    sync_repository(repo)
    assert verdict(finding) == ("accepted", "reviewer_mark")
    rebuild_repository(repo)
    assert verdict(finding) == ("accepted", "reviewer_mark")


def test_a_reviewers_own_thumb_is_not_a_verdict(github):
    github.comments = [comment(reactions={"+1": 1, "-1": 1})]
    github.routes["GET .*/reactions"] = [
        {"content": "+1", "user": {"login": "coderabbitai[bot]"}},
        {"content": "-1", "user": None},
    ]
    sync_repository(connect(github))
    assert verdict(Finding.objects.get()) == ("false_positive", "statement")


@pytest.mark.parametrize("status", [403, 429])
def test_a_short_wait_is_obeyed_and_a_long_one_ends_the_sync(github, status):
    repo = five_pulls(github)
    github.fail("pulls$", status, times=1, Retry_After=0)
    github.fail("3/comments", status, times=1, Retry_After=900)
    for _ in "12":
        github.requests.clear()
        with pytest.raises(UserError, match="limits requests until"):
            sync_repository(repo)
    assert (repo.findings.count(), github.requests) == (2, [])


def test_a_sync_that_failed_midway_goes_on_where_it_stopped(github):
    repo = five_pulls(github)
    github.fail("3/comments", 502)
    with pytest.raises(UserError, match="502"):
        sync_repository(repo)
    github.requests.clear()
    sync_repository(repo)
    assert (repo.findings.count(), repo.last_error) == (5, "")
    assert github.sent("4/comments") == []


def test_an_expired_token_is_named_on_the_connection(github):
    repo, github.token = five_pulls(github), "newer"
    with pytest.raises(UserError):
        sync_repository(repo)
    assert "wrong or have expired" in Connection.objects.get().last_error


def test_an_app_trades_a_signed_claim_for_a_token(github):
    key = rsa.generate_private_key(65537, 2048)
    formats = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    pem = key.private_bytes(*formats, serialization.NoEncryption()).decode()
    github.routes["POST /api/v3/app/installations/9/access_tokens"] = {"token": "good"}
    github.comments = [comment()]
    sync_repository(connect(github, secret=pem, app_id="4", installation_id="9"))
    [trade] = github.sent("access_tokens")
    claims = jwt.decode(trade.headers["Authorization"][7:], key.public_key(), ["RS256"])
    assert (claims["iss"], claims["exp"] - claims["iat"], Finding.objects.count()) == ("4", 600, 1)


def test_an_artifact_is_copied_once_and_its_host_gets_no_token(github):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("ocr-report.json", report(issue()))
    run = {"head_sha": "a" * 40, "head_branch": "topic-7"}
    about = {"expired": False, "created_at": timezone.now().isoformat(), "workflow_run": run}
    github.pulls, github.artifacts = [pull(7)], [about | {"id": 1}, about | {"id": 2}]
    with Loopback() as store:
        store.routes["GET /blob"] = packed.getvalue()
        github.routes["GET .*/1/zip"] = Reply(None, 302, {"Location": f"{store.url}/blob"})
        github.routes["GET .*/2/zip"] = Reply(None, 410)
        sync_repository(repo := connect(github, ["review"]))
        sync_repository(repo)
    assert [request.headers["Authorization"] for request in store.requests] == [None]
    assert Finding.objects.get().pull_request == 7
    assert repo.artifacts.get(state="failed").name == "review/2.zip"


def test_only_a_signed_webhook_asks_for_work(github, client):
    repo = connect(github)
    body = json.dumps({"repository": {"full_name": "Acme/Shop"}, "pull_request": {"number": 7}})

    def send(secret):
        signature = "sha256=" + hmac.new(secret, body.encode(), "sha256").hexdigest()
        headers = {"X-Hub-Signature-256": signature}
        url = f"/api/v1/hooks/{repo.forge_id}"
        return client.post(url, body, "application/json", headers=headers).status_code

    assert (send(b"guess"), Job.objects.count()) == (401, 0)
    assert (send(b"hook-secret"), send(b"hook-secret"), Job.objects.count()) == (202, 202, 1)
    assert repo.events.get().number == 7


def test_an_admin_adds_and_tests_a_connection(github, admin_client):
    admin_client.post(
        "/connections/new/github", {"name": "gh", "url": github.url, "secret": "good"}
    )
    pk = Connection.objects.get().pk
    assert "Signed in as alice" in admin_client.post(f"/connections/{pk}/test", follow=True).text
    assert "good" not in admin_client.get(f"/connections/{pk}").text
    admin_client.post(f"/connections/{pk}", {"name": "gh", "url": "https://other.example"})
    assert Connection.objects.get().sealed_secret == ""


def test_annotations_are_fetched_and_a_token_without_checks_does_without(github):
    first, _ = github.open(), github.open()
    github.comment(first, "Overflow", github.bot)
    run = {"name": "lint", "head_sha": "b" * 40, "app": {"slug": "reviewdog"}}
    github.find(first)["head"]["sha"] = run["head_sha"]
    github.check_runs = [run | {"id": n, "output": {"annotations_count": n}} for n in (0, 3)]
    said = {"path": "cart.py", "annotation_level": "warning", "message": "Unused"}
    github.annotations[3] = [said | {"start_line": n, "message": f"Unused {n}"} for n in (1, 2, 3)]
    github.fail("check-runs", 403, times=1)
    sync_repository(repo := connect(github))
    assert (repo.findings.count(), len(github.sent("check-runs"))) == (1, 1)
    refresh_request(repo, first)
    assert repo.findings.filter(placement="report", pull_request=first).count() == 3


def test_a_token_that_may_not_use_graphql_reads_all_but_resolution(github):
    for number in github.open(), github.open():
        github.comment(number, "Overflow", github.bot)
        github.review(number, "Only a draft", "alice", state="PENDING")
        github.review(number, "Looks good.", "bo", state="APPROVED")
    github.fail("graphql", 403, times=5)
    sync_repository(repo := connect(github))
    kinds = sorted(repo.comments.values_list("kind", flat=True))
    assert (kinds, len(github.sent("graphql"))) == (["inline"] * 2 + ["review"] * 2, 1)


def test_files_are_listed_only_for_a_body_that_links_to_the_diff(github):
    github.files = [{"filename": name} for name in ("a.py", "b.py", "c.py")]
    github.say(github.open(), "Plain.", github.bot)
    github.say(github.open(), f"[here](/acme/shop/pull/2/files#diff-{'0' * 64}R3)", github.bot)
    with GitHub(github.url, "good") as client:
        files = [client.threads("acme/shop", number, "").get("files") for number in (1, 2)]
    assert files == [None, ["a.py", "b.py", "c.py"]]


def test_a_comment_on_an_issue_is_no_request(github):
    github.open()
    sync_repository(repo := connect(github))
    about = dict.fromkeys(["html_url", "issue_url"], "https://github.example/acme/pull/issues/9")
    github.notes.append(about | {"id": 1, "updated_at": github.tick()})
    sync_repository(repo)
    assert [request.number for request in repo.requests.all()] == [1]


def test_a_users_own_private_repositories_are_listed(github):
    github.add_project("alice/diary", private=True)
    with GitHub(github.url, "good") as client:
        assert [project.project for project in client.projects("Alice")] == ["alice/diary"]


def test_an_edited_review_body_is_found_when_the_request_is_looked_at_again(github):
    github.review(github.open(), "Looks good.", "bo")
    sync_repository(repo := connect(github))
    github.reviews[0]["body"] = "Looks good, but for the total."
    repo.requests.update(refreshed_at=timezone.now() - REPOLL_AFTER)
    sync_repository(repo)
    assert repo.comments.get().record.body == "Looks good, but for the total."
