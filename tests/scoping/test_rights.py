"""What a person may change when their role differs from one repository to the next."""

import json

import pytest
from django.core.management import call_command

from knowledge.models import Pattern
from reviews.domain.access import Grant, Role, grant_for
from reviews.models import Finding, PolicyVersion, Tuning
from tests.factories import make_finding
from tests.reports import issue, report
from tests.scoping import scenes
from tests.scoping.scenes import BASE, CANARY, HIDDEN, bearer, person

pytestmark = pytest.mark.django_db
VIEWER, MAINTAINER = Role.VIEWER, Role.MAINTAINER
OPEN_AND_RESTRICTED = {1: False, 2: True}


@pytest.mark.parametrize(
    ("role", "repos", "teams", "limit", "reads", "maintains"),
    [
        (VIEWER, {}, [], None, None, set()),
        (MAINTAINER, {}, [], None, None, None),
        (MAINTAINER, {1: False, 2: False}, [], None, None, None),
        (MAINTAINER, OPEN_AND_RESTRICTED, [], None, {1}, {1}),
        (MAINTAINER, OPEN_AND_RESTRICTED, [(2, VIEWER)], None, None, {1}),
        (MAINTAINER, OPEN_AND_RESTRICTED, [(1, VIEWER), (2, MAINTAINER)], None, None, None),
        (VIEWER, OPEN_AND_RESTRICTED, [(2, VIEWER), (2, MAINTAINER)], None, None, {2}),
        (MAINTAINER, OPEN_AND_RESTRICTED, [], {2}, {2}, {2}),
        (MAINTAINER, {1: False}, [], {1}, {1}, {1}),
        (MAINTAINER, OPEN_AND_RESTRICTED, [], set(), set(), set()),
    ],
)
def test_the_highest_role_counts_in_each_repository(role, repos, teams, limit, reads, maintains):
    grant = grant_for("ann", role, repos, teams, limit)
    assert (grant.repos(VIEWER), grant.repos(MAINTAINER)) == (reads, maintains)


def test_a_token_has_only_what_both_it_and_its_owner_have():
    owner = grant_for("ann", VIEWER, {1: False, 2: True, 3: True}, [(2, MAINTAINER)])
    token = Grant("token", MAINTAINER, reads=frozenset({1, 2, 3})).within(owner)
    assert (token.repos(VIEWER), token.repos(MAINTAINER)) == ({1, 2}, {2})
    uploads = [Grant("ci", upload_repo_id=id).within(owner).upload_repo_id for id in (1, 2, 3)]
    assert uploads == [None, 2, None]


@pytest.fixture
def world():
    """The member maintains the restricted repository, and only reads the open one."""
    shop, vault = scenes.company()
    return shop, vault, person("member", VIEWER, vault.team)


def test_a_teams_maintainer_decides_in_its_repository_and_is_told_why_not_elsewhere(world):
    shop, vault, member = world
    fields = {"outcome": "wont_fix"}
    assert member.post("/findings/-/decide", fields | {"id": vault.finding.id}).status_code == 302
    both = member.post("/findings/-/decide", fields | {"id": [vault.finding.id, shop.finding.id]})
    assert (both.status_code, "maintainer role in that repository" in both.text) == (403, True)
    assert list(Finding.objects.filter(outcome="wont_fix")) == [vault.finding]

    agent = bearer("agent", owner=member.user)
    for name, status in (HIDDEN, 201), ("shop", 403), ("empty", 404), ("none", 404):
        sent = agent.post(f"/api/v1/repos/{name}/uploads", report(issue()), "application/json")
        assert sent.status_code == status, name


def test_controls_are_drawn_only_where_they_work(world):
    shop, vault, member = world
    for place, may in (vault, True), (shop, False):
        assert ('name="outcome"' in member.get(f"/findings/{place.finding.id}").text) is may
        assert ('name="version"' in member.get(f"/policy?repo={place.repo}").text) is may
    assert 'name="version"' not in member.get("/policy").text
    assert "New pattern" not in member.get("/patterns").text


def test_the_triage_queue_holds_only_what_the_maintainer_can_decide(world):
    *_, member = world
    queue = member.get("/triage").text
    assert f"Uploaded {CANARY}" in queue and "Uploaded pelican" not in queue
    assert "leaves out" in queue
    reading = member.get("/triage?repo=shop").text
    assert "Uploaded pelican" in reading and "leaves out" not in reading
    for scope in "repo=shop", "team=pelicans":
        page = member.get(f"/triage?{scope}").text
        assert "Uploaded pelican" in page and "You can read these findings" in page


SHARED_CHANGES = [
    ("post", "/api/v1/policy/versions", {"text": BASE + "  max_nits: 1\n"}, 201),
    ("post", "/api/v1/patterns", {"key": "new", "regex": "exec"}, 201),
    ("patch", "/api/v1/patterns/{pk}", {"regex": "exec"}, 200),
    ("post", "/api/v1/patterns/yaml", {"text": "patterns: [{id: other, regex: exec}]"}, 200),
    ("post", "/api/v1/patterns/{pk}/policy", {}, 204),
    ("delete", "/api/v1/patterns/{pk}", {}, 204),
]


@pytest.mark.parametrize(("method", "path", "body", "status"), SHARED_CHANGES)
def test_the_base_and_the_pattern_library_need_rights_over_all(world, method, path, body, status):
    shop, vault, member = world
    path, agent = path.format(pk=Pattern.objects.get().pk), bearer("agent", owner=member.user)

    def shared():
        tables = PolicyVersion.objects.filter(repo=None), Tuning.objects, Pattern.objects
        return [list(rows.values_list()) for rows in tables]

    before = shared()
    refusal = getattr(agent, method)(path, json.dumps(body), "application/json")
    assert (refusal.status_code, shared()) == (403, before)
    assert "in all of them" in refusal.json()["detail"]

    vault.team.repos.add(shop.repo, scenes.make_repo("empty"))
    assert getattr(agent, method)(path, json.dumps(body), "application/json").status_code == status
    assert shared() != before


def test_losing_a_team_takes_effect_at_the_next_request(world):
    _, vault, member = world
    agent = bearer("agent", owner=member.user)
    asked = (member, "/findings/"), (agent, "/api/v1/findings/")
    assert [c.get(path + vault.finding.id).status_code for c, path in asked] == [200, 200]
    vault.team.memberships.all().delete()
    assert [c.get(path + vault.finding.id).status_code for c, path in asked] == [404, 404]


def test_a_report_that_names_a_hidden_findings_id_does_not_reach_it(world):
    shop, vault, _ = world
    hidden, before = make_finding("Hidden", vault.repo), scenes.rows_of(vault.repo)
    text = report(issue("Mine", id=hidden.id, fingerprint=hidden.id))
    outsider = bearer("outsider", repos=[shop.repo])
    sent = outsider.post("/api/v1/repos/shop/uploads", text, "application/json")
    assert (sent.json()["new_findings"], scenes.rows_of(vault.repo)) == (1, before)


def test_an_import_can_restrict_the_repository_that_it_creates(tmp_path):
    (file := tmp_path / "report.json").write_text(report(issue()))
    call_command("import", str(file), "--repo", "new", "--restricted")
    assert Finding.objects.get().repo.is_restricted
    assert person("ann").get("/api/v1/findings").json()["results"] == []
