"""Adding an organisation, and what later looks at it do."""

import json
import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection as database
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ocr_web.teams.changes import create_team
from reviews import tasks
from reviews.models import AuditEntry, Connection, Job, Organisation, Repository
from reviews.organisations import following
from reviews.organisations.choices import Choices
from reviews.services import connections, jobs, repositories
from reviews.services.worker import work_until_idle
from tests.scoping.scenes import person

pytestmark = pytest.mark.django_db


def follow(connection, **choices):
    acme = following.organisation_of(connection, "acme")
    return following.follow(acme, Choices(**choices), following.projects_of(acme), "tests")


def look():
    return following.look_again(Organisation.objects.get())


def projects():
    return dict(Repository.objects.values_list("name", "project"))


def notes(plan):
    return {entry.project.project: entry.note for entry in plan}


@pytest.fixture
def run(hub, monkeypatch):
    monkeypatch.setenv("FORGE_TOKEN", "good")

    def connect(*args):
        given = "connect", "github", "--url", hub.url, "--token-env", "FORGE_TOKEN", *args
        call_command(*given, stdout=(out := StringIO()), stderr=out)
        return out.getvalue()

    return connect


def test_the_filter_says_why_each_repository_is_left_out(hub):
    for name in "shop", "Shop-API", "shop-old", "blog":
        hub.add(name)
    hub.add("shop-2019", archived=True)
    hub.add("shop-theirs", fork=True)
    choices = {"include": ("shop*",), "exclude": ("acme/*-OLD",)}
    connection = hub.connect()
    assert notes(follow(connection, **choices)) == {
        "acme/blog": "No pattern includes it.",
        "acme/shop": "",
        "acme/shop-2019": "It is archived.",
        "acme/Shop-API": "",
        "acme/shop-old": "It is excluded by acme/*-OLD.",
        "acme/shop-theirs": "It is a fork.",
    }
    assert projects() == {"shop": "acme/shop", "Shop-API": "acme/Shop-API"}
    follow(connection, **choices, with_archived=True, with_forks=True)
    assert (len(projects()), Organisation.objects.count()) == (4, 1)


@pytest.mark.parametrize(
    ("access", "restricted"),
    [("forge", ["vault"]), ("restricted", ["shop", "vault"]), ("open", [])],
)
def test_access_is_what_the_admin_chose(hub, access, restricted):
    hub.add("shop")
    hub.add("vault", private=True)
    follow(hub.connect(), access=access)
    assert [repo.name for repo in Repository.objects.filter(is_restricted=True)] == restricted


def test_a_private_repository_that_appears_later_reaches_only_its_team(hub):
    team = create_team("Payments")
    follow(hub.connect(), team_ids=(team.pk,), ci_artifacts=("review-*",))
    hub.add("vault", private=True)
    look()
    assert person("member", "viewer", team).get("/sources/vault").status_code == 200
    assert person("outsider").get("/sources/vault").status_code == 404
    assert Repository.objects.get().ci_artifacts == ["review-*"]


def test_the_scheduler_picks_up_a_new_repository_and_syncs_it(hub, monkeypatch):
    follow(hub.connect())
    hub.add("shop", with_commit=True)
    monkeypatch.setattr(jobs, "wake_worker", work_until_idle)
    tasks.tick()
    assert projects() == {}
    Organisation.objects.update(due_at=timezone.now())
    tasks.tick()
    repo = Repository.objects.get()
    assert (repo.commits.count(), repo.last_error, repo.sealed_token) == (1, "", "")
    assert not following.due().exists()


def test_a_failed_look_is_shown_and_a_rate_limit_is_waited_out(hub, admin_client):
    follow(connection := hub.connect())
    Organisation.objects.update(due_at=timezone.now())
    hub.fail("repos", 429, times=1, Retry_After=120)
    work_until_idle()
    assert "limits requests" in admin_client.get(f"/connections/{connection.pk}").text
    assert not following.due().exists()
    assert Organisation.objects.get().due_at < timezone.now() + timedelta(minutes=3)


def test_a_removed_repository_does_not_come_back_even_renamed_or_on_a_new_connection(hub):
    shop = hub.add("shop")
    follow(connection := hub.connect())
    repositories.remove(Repository.objects.get())
    assert "was deleted from ocr-web" in notes(look())["acme/shop"]
    hub.rename(shop, "store")
    look()
    connections.remove(connection, "tests")
    follow(hub.connect())
    assert projects() == {}
    repositories.register(f"{hub.url}/acme/store")
    look()
    assert projects() == {"store": "acme/store"}


def test_a_repository_that_is_here_is_completed_and_not_doubled(hub):
    for name in "web", "ssh", "threads", "detached":
        hub.add(name)
    connection = hub.connect()
    repositories.register(f"{hub.url}/Acme/Web", "site")
    repositories.register("git@127.0.0.1:acme/ssh.git")
    connections.attach(repositories.ensure_repository("t"), connection, "acme/threads", [], "tests")
    detached = repositories.register(f"{hub.url}/acme/detached.git")
    connections.attach(detached, connection, "", [], "tests")
    connections.attach(detached, None, "", [], "tests")
    follow(connection, access="restricted")
    assert projects() == {
        "site": "acme/web",
        "ssh": "acme/ssh",
        "t": "acme/threads",
        "detached": "",
    }
    assert Repository.objects.get(name="t").source == f"{hub.url}/acme/threads.git"
    assert not Repository.objects.filter(is_restricted=True).exists()
    logged = AuditEntry.objects.count()
    look()
    assert AuditEntry.objects.count() == logged


def test_a_name_that_is_taken_gives_way_to_the_full_path(hub):
    hub.add("shop")
    hub.add("blog")
    for name in "Shop", "blog", "acme/blog":
        repositories.ensure_repository(name)
    said = notes(follow(hub.connect()))
    assert said["acme/shop"] == "The name shop belongs to another repository."
    assert said["acme/blog"].startswith("The names blog and acme/blog are taken.")
    assert projects() == {"Shop": "", "blog": "", "acme/blog": "", "acme/shop": "acme/shop"}


def test_a_renamed_project_keeps_its_repository_though_another_takes_its_path(hub):
    old = hub.add("shop")
    follow(hub.connect())
    hub.rename(old, "legacy")
    hub.add("shop")
    assert notes(look())["acme/legacy"] == "It was renamed from acme/shop."
    look()
    assert projects() == {"shop": "acme/legacy", "acme/shop": "acme/shop"}
    assert Repository.objects.get(name="shop").source == f"{hub.url}/acme/legacy.git"


def test_a_rename_leaves_a_repository_without_the_connection_that_an_admin_took_away(hub):
    shop = hub.add("shop", with_commit=True)
    follow(hub.connect())
    connections.attach(Repository.objects.get(), None, "", [], "tests")
    hub.rename(shop, "store")
    look()
    repo = Repository.objects.get()
    assert (repo.forge, repo.source) == (None, f"{hub.url}/acme/store.git")


def test_a_rename_from_before_the_first_look_is_warned_about(hub, run):
    hub.add("store")
    repositories.register(f"{hub.url}/acme/shop.git")
    repositories.register(f"{hub.url}/other/blog.git")
    assert "that the forge does not list: shop. If" in run("--org", "acme", "--dry-run")


def test_a_gitlab_groups_projects_are_named_by_their_path_inside_it(gitlab):
    paths = {"acme/web": "public", "acme/pay/web": "internal", "acme/labs/toy": "public"}
    gitlab.routes = {
        "GET /api/v4/groups/acme/projects": [
            {"id": id, "path_with_namespace": path, "visibility": visibility}
            for id, (path, visibility) in enumerate(paths.items(), 1)
        ]
    }
    connection = connections.save(Connection(kind="gitlab"), "tests", url=gitlab.url, secret="good")
    follow(connection, exclude=("labs/*",))
    assert list(Repository.objects.values_list("name", "project", "is_restricted")) == [
        ("pay/web", "acme/pay/web", True),
        ("web", "acme/web", False),
    ]


def test_twice_the_repositories_take_twice_the_queries(hub):
    def queries(count):
        for number in range(count):
            hub.add(f"r{count}-{number}", private=True)
        with CaptureQueriesContext(database) as ran:
            follow(connection)
        return len(ran)

    connection = hub.connect()
    assert queries(20) * 2 >= queries(40)
    assert queries(0) < 30


def test_a_forge_cannot_name_another_host_to_clone(hub):
    hub.add("shop")["clone_url"] = "https://elsewhere.invalid/acme/shop.git"
    follow(hub.connect())
    assert [repo.source for repo in Repository.objects.all()] == [f"{hub.url}/acme/shop.git"]


def test_the_command_adds_and_syncs_and_keeps_its_filter(hub, run):
    hub.add("shop", with_commit=True, private=True)
    hub.add("blog")
    create_team("Payments")
    said = run("--org", "acme", "--exclude", "blog", "--team", "payments")
    assert "acme/shop: added as shop, restricted." in said
    assert "These teams get access: Payments." in said
    assert "shop: 1 commit, 0 findings" in said
    assert not Job.objects.exists()
    assert "Added: 0. Here already: 1. Left out: 1." in run("--org", "ACME")
    hub.add("docs", with_commit=True)
    call_command("sync", "--json", stdout=(out := StringIO()), stderr=StringIO())
    assert [(row["repo"], row["commits"]) for row in json.loads(out.getvalue())] == [
        ("docs", 1),
        ("shop", 1),
    ]


def test_sync_goes_on_when_an_organisation_cannot_be_listed(hub):
    hub.add("shop", with_commit=True)
    follow(hub.connect())
    hub.fail("orgs/", 403)
    with pytest.raises(CommandError, match="acme: GitHub answered 403"):
        call_command("sync")
    assert Repository.objects.get().commits.count() == 1


def test_a_dry_run_lists_and_stores_nothing(hub, run):
    hub.add("shop")
    assert "acme/shop: would be added as shop" in run("--org", "acme", "--dry-run")
    assert not any(m.objects.exists() for m in (Connection, Organisation, Repository, AuditEntry))


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--org", "acne"], "404"),
        (["--org", "acme/../x"], "name as it appears in its URL"),
        (["--org", ""], "name as it appears in its URL"),
        (["--org", "acme", "--team", "nobody"], "no team named"),
        (["--org", "acme", "--repo", "shop"], "either --org or --repo"),
        (["--include", "shop"], "--include goes with --org"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_followed(run, args, said):
    with pytest.raises(CommandError, match=said):
        run(*args)
    assert not Organisation.objects.exists()


def agreement(answer):
    return re.search(r'name="agreed" value="(\w+)"', answer.text)[1]


def test_the_page_adds_only_what_it_has_shown(hub, admin_client):
    hub.add("shop")
    address = f"/connections/{hub.connect().pk}/organisation?org=acme"
    sent = {"access": "forge", "agreed": agreement(admin_client.get(address))}
    assert "check this one" in admin_client.post(address, sent | {"access": "open"}).text
    hub.add("vault", private=True)
    again = admin_client.post(address, sent)
    assert ("To add: 2." in again.text, projects()) == (True, {})
    done = admin_client.post(address, sent | {"agreed": agreement(again)}, follow=True)
    assert "Added: 2." in done.text and "only admins see the restricted ones" in done.text
    assert Job.objects.filter(kind="sync").count() == 2


def test_after_following_stops_the_repositories_stay_and_none_is_added(hub, admin_client):
    hub.add("shop", with_commit=True)
    follow(connection := hub.connect())
    admin_client.post(f"/connections/{connection.pk}/organisation/stop?org=acme")
    hub.add("blog")
    call_command("sync", stdout=StringIO())
    assert projects() == {"shop": "acme/shop"}


def test_patterns_may_be_separated_by_commas():
    assert Choices(exclude=("sandbox-*, docs.*", "old")).exclude == ("sandbox-*", "docs.*", "old")
