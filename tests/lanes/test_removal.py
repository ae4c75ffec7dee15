"""Removing and rebuilding are many short transactions, and may be killed between any two."""

from contextlib import contextmanager, suppress
from itertools import count

import pytest
from django.db import connection, transaction

from reviews import tasks
from reviews.domain.errors import UserError
from reviews.models import AuditEntry, Finding, Job, Occurrence, Repository, Rollup
from reviews.services import batches, jobs, removal
from reviews.services.repositories import register, remove
from reviews.services.sync import rebuild_repository, sync_repository
from reviews.services.worker import work_until_idle
from tests.operations.scenes import fill
from tests.reports import issue, report, upload

pytestmark = pytest.mark.django_db


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "FIRST_BATCH", 4)
    monkeypatch.setattr(batches, "LARGEST_BATCH", 4)
    # Otherwise a slow moment would shrink the next batch, and change the number of transactions.
    monkeypatch.setattr(batches, "BATCH_SECONDS", 3600)


def with_findings(number):
    upload(report(*(issue(f"Leak {n}", f"{n}.py") for n in range(number))))
    return Repository.objects.get(name="shop")


@contextmanager
def killed_after(batches_done, monkeypatch):
    """Stop before a batch of deletions. Gives a list that is empty if there were too few."""
    calls, kills, delete = count(), [], removal._delete

    def deleting(*given):
        if next(calls) == batches_done:
            kills.append(True)
            raise Killed
        delete(*given)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(removal, "_delete", deleting)
        yield kills


@pytest.mark.parametrize("work", [remove, rebuild_repository])
def test_no_transaction_deletes_more_than_a_batch(work):
    repo, deleted, depth = with_findings(30), [0], len(connection.savepoint_ids)

    def watch(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if sql.startswith("SAVEPOINT") and len(connection.savepoint_ids) == depth:
            deleted.append(0)
        if sql.startswith(('DELETE FROM "reviews_finding" ', 'DELETE FROM "reviews_occurrence" ')):
            deleted[-1] += context["cursor"].rowcount
        return result

    with connection.execute_wrapper(watch):
        work(repo)
    assert sum(deleted) >= 30
    assert max(deleted) <= 4


def test_a_worker_finishes_a_removal_that_was_killed_at_any_point(monkeypatch):
    fill()
    kept = fill("kept").findings.count()
    for point in count(0, 3):
        with transaction.atomic():
            with killed_after(point, monkeypatch) as kills:
                remove(Repository.objects.get(name="shop"))
            tasks.tick()
            work_until_idle()
            assert [repo.name for repo in Repository.objects.all()] == ["kept"]
            assert Finding.objects.count() == kept
            assert Rollup.objects.values("scope").distinct().count() == 2
            assert AuditEntry.objects.filter(action="source.remove").count() == 1
            transaction.set_rollback(True)
        if not kills:
            break
    assert point > 6


@pytest.mark.parametrize("point", [0, 1, 2, 3])
def test_a_worker_finishes_a_rebuild_that_was_killed(git, monkeypatch, point):
    git.commit("One")
    sync_repository(repo := register(str(git.path)))
    with_findings(6)
    before = set(Occurrence.objects.values_list("finding", "run"))
    with killed_after(point, monkeypatch) as kills:
        rebuild_repository(repo)
    tasks.tick()
    work_until_idle()
    assert kills
    assert set(Occurrence.objects.values_list("finding", "run")) == before
    assert (repo.commits.count(), Job.objects.get().state) == (1, "done")
    assert jobs.REBUILDING not in Repository.objects.get().cursors


def test_a_large_repository_is_left_to_a_worker_and_takes_nothing_new(
    admin_client, api, monkeypatch
):
    monkeypatch.setattr(removal, "MAX_ROWS_WHILE_WAITING", 10)
    jobs.enqueue(with_findings(8), Job.Kind.SYNC)
    for _ in range(2):
        page = admin_client.post("/sources/shop/-/remove", {"name": "shop"}, follow=True)
    assert "shop is being deleted" in page.text
    assert [(job.kind, job.lane) for job in Job.objects.all()] == [("remove", "bulk")]
    refused = api.post("/api/v1/repos/shop/uploads", report(), content_type="application/json")
    assert (refused.status_code, "being deleted" in refused.text) == (400, True)
    with pytest.raises(UserError, match="being deleted"):
        with_findings(1)
    work_until_idle()
    assert not (Repository.objects.exists() or Finding.objects.exists() or Job.objects.exists())


def test_the_page_of_a_repository_that_is_gone_moves_on(admin_client):
    answer = admin_client.get("/sources/shop", headers={"HX-Request": "true"})
    assert answer["HX-Redirect"] == "/sources"
    assert "shop is no longer here" in admin_client.get("/sources").text
    assert admin_client.get("/sources/shop").status_code == 404
