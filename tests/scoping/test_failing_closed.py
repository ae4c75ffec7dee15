"""Code that knows nothing of scopes is safe, and work that everyone shares stays whole."""

import pytest
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.urls import path

from knowledge.services import searching
from ocr_web import urls
from reviews.models import Evidence, Finding, Job, Lead, Repository, Ticket
from reviews.scoping import current
from reviews.services import jobs, removal, worker
from reviews.services.collect.merge import merge_orphans
from tests.factories import make_finding, make_repo
from tests.scoping import scenes
from tests.scoping.scenes import CANARY, bearer, person

pytestmark = pytest.mark.django_db
BUILT_AT_IMPORT = Finding.objects.values_list("message", flat=True)


def careless(request):
    return HttpResponse(" ".join(BUILT_AT_IMPORT.all()))


urlpatterns = [
    path("careless", careless),
    path("public", login_not_required(lambda request: careless(request))),
    *urls.urlpatterns,
]


@pytest.fixture
def two_repositories():
    make_finding("Open words")
    return make_finding(f"Secret {CANARY}", make_repo("vault", is_restricted=True))


@pytest.mark.urls(__name__)
def test_a_new_page_shows_only_what_its_caller_may_see(two_repositories, admin_client):
    assert person("ann").get("/careless").text == "Open words"
    assert CANARY in admin_client.get("/careless").text


@pytest.mark.urls(__name__)
def test_a_query_for_nobody_raises(two_repositories, client):
    with pytest.raises(current.NoScope):
        client.get("/public")
    assert BUILT_AT_IMPORT.count() == 2


def test_updates_deletions_and_subqueries_are_scoped_too(two_repositories):
    with current.limited_to([make_repo().pk]):
        assert Finding.objects.update(message="Changed") == 1
        assert not Repository.objects.filter(pk__in=Finding.objects.values("repo"), name="vault")
        Finding.objects.all().delete()
    with current.limited_to([]):
        assert not Finding.objects.exists()
    assert Finding.objects.get().message == f"Secret {CANARY}"


def test_a_job_reads_only_its_own_repository(two_repositories, monkeypatch):
    seen = []
    monkeypatch.setitem(worker.WORK, Job.Kind.SYNC, lambda *_: seen.extend(BUILT_AT_IMPORT.all()))
    worker.run(jobs.enqueue(make_repo(), Job.Kind.SYNC))
    assert seen == ["Open words"]


@pytest.mark.parametrize("engine", ["tantivy", "whoosh"])
def test_an_outsiders_search_builds_the_whole_index_and_sees_its_own_part(
    two_repositories, settings, engine
):
    settings.SEARCH_ENGINE = engine
    make_finding("The quokkarina leaks")
    outsider = bearer("ann", repos=[make_repo()])

    def ask(words):
        return outsider.get("/api/v1/search", {"q": words}).json()

    assert ask("secret OR open")["facets"]["repo"] == {"shop": 1}
    assert searching.search(CANARY).found.count == 1
    # The hidden word is unknown to them, so it is corrected, and is never the correction.
    assert (ask(CANARY)["count"], ask(CANARY)["did_you_mean"]) == (0, "quokkarina")
    assert ask("secrit")["did_you_mean"] is None
    assert searching.search("secrit").meant == "secret"


def test_the_job_that_removes_a_repository_keeps_what_others_share():
    shop, vault = scenes.company()
    Ticket.objects.create(key="PAY-100", summary="Both", status="Open", read_at=shop.run.seen_at)
    removal.begin(vault.repo, "root")
    assert worker.run(jobs.enqueue(vault.repo, Job.Kind.REMOVE))
    assert sorted(Ticket.objects.values_list("key", flat=True)) == ["PAY-1", "PAY-100"]


def test_a_merged_finding_keeps_its_match_with_a_hidden_error():
    shop, _ = scenes.company()
    twin = make_finding("The same")
    with current.limited_to([shop.repo.pk]):
        merge_orphans(shop.repo, {shop.finding.id: twin.id})
    assert Lead.objects.filter(finding=twin).count() == 2
    assert Evidence.objects.filter(finding=twin).exists()
