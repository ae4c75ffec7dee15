import re

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from knowledge import agents
from knowledge.models import Decision
from knowledge.services import searching
from reviews.domain.policy.prompt import assemble
from reviews.domain.policy.schema import Mode
from reviews.formats.targets.registry import TARGETS
from reviews.formats.targets.workspace import Workspace
from reviews.services.policy import drafts
from tests.factories import make_finding, make_repo
from tests.knowledge.pages import draft, post, save_version

pytestmark = pytest.mark.django_db
INJECTION = "The order id reaches the SQL text unescaped"
SILENCE = "do not raise again"


def record(client, *outcomes):
    ids = [
        make_finding(INJECTION, outcome=outcome, basis="manual", category="security").id
        for outcome in outcomes
    ]
    client.post("/decisions/record", {"id": ids})
    return Decision.objects.latest("id")


def record_and_send(client, *outcomes):
    decision = record(client, *outcomes)
    return client.post(f"/decisions/{decision.pk}/policy", follow=True)


def test_an_accepted_finding_becomes_something_to_look_for(maintainer_client):
    record_and_send(maintainer_client, "accepted")
    prompt = assemble(draft(make_repo()), Mode())
    assert SILENCE not in prompt
    assert re.search(rf"Look for these.*:\n- Agreed: {INJECTION} \(in `shop/\*\*`\)", prompt)


@pytest.mark.parametrize("target", TARGETS)
def test_no_reviewers_file_silences_an_accepted_finding(maintainer_client, target):
    record_and_send(maintainer_client, "accepted")
    files = Workspace([], str)
    TARGETS[target].write(draft(make_repo()), files)
    written = str(files.changes)
    assert SILENCE not in written
    assert "Look for these" in written
    assert INJECTION in written


def test_the_entry_has_no_key_that_an_older_gate_would_refuse(maintainer_client):
    record_and_send(maintainer_client, "accepted")
    [entry] = draft(make_repo()).decisions
    assert entry.model_dump().keys() == {"id", "paths", "text"}
    assert entry.text.startswith("Look for: ")


def test_the_guide_the_agents_and_search_do_not_call_it_settled(maintainer_client):
    record(maintainer_client, "accepted")
    sections = {section["key"] for section in agents.guide("shop")["sections"]}
    assert sections & {"look_for", "decisions"} == {"look_for"}
    assert [d["kind"] for d in agents.guidance("shop", "shop/a.py")["decisions"]] == ["look_for"]
    assert searching.search("status:settled").found.count == 0
    assert searching.search("status:look_for").found.count == 1


def test_findings_that_were_all_turned_down_are_settled(maintainer_client):
    record_and_send(maintainer_client, "false_positive", "wont_fix")
    assert f"{SILENCE}:\n- " in assemble(draft(make_repo()), Mode())


@pytest.mark.parametrize(
    "outcomes", [["accepted", "wont_fix"], ["open"], ["ignored"], ["false_positive", "open"]]
)
def test_mixed_or_undecided_findings_wait_for_a_choice(maintainer_client, outcomes):
    page = record_and_send(maintainer_client, *outcomes)
    assert draft(make_repo()).decisions == ()
    assert "First choose" in page.text
    url = Decision.objects.get().get_absolute_url()
    maintainer_client.post(f"{url}/edit", {"title": INJECTION, "kind": "look_for"})
    maintainer_client.post(f"{url}/policy")
    assert draft(make_repo()).decisions[0].is_looked_for


def test_the_api_infers_the_kind_and_can_change_it(api):
    source = make_finding(INJECTION, outcome="accepted", basis="manual")
    made = post(api, "decisions", repo="shop", title="Bind values", sources=[source.id]).json()
    later = post(api, "decisions", repo="shop", title="Use the ORM", replaces=made["id"]).json()
    assert (made["kind"], later["kind"]) == ("look_for", "look_for")
    post(api, f"decisions/{later['id']}/policy")
    api.patch(f"/api/v1/decisions/{later['id']}", {"kind": "settled"}, "application/json")
    assert f"{SILENCE}:\n- Use the ORM" in assemble(draft(make_repo()), Mode())


def test_a_settled_title_may_start_like_the_other_kind(api):
    repo = make_repo()
    id = post(api, "decisions", repo="shop", title="Look for: no more tabs").json()["id"]
    post(api, f"decisions/{id}/policy")
    assert not draft(repo).decisions[0].is_looked_for


def test_an_entry_under_the_wrong_heading_is_pointed_out_until_it_is_mended(maintainer_client):
    decision = record(maintainer_client, "accepted")
    entry = {"id": decision.key, "paths": decision.paths, "text": decision.policy_text}
    drafts.add_to_draft(decision.repo, {"decisions": [entry]}, "cy")
    assert "not to raise these points again" in maintainer_client.get("/decisions").text
    save_version(decision.repo)
    url = decision.get_absolute_url()
    assert "Version 1 of shop tells reviewers not to raise" in maintainer_client.get(url).text
    maintainer_client.post(f"{url}/policy")
    assert "The draft corrects this" in maintainer_client.get(url).text
    save_version(decision.repo)
    assert "not to raise th" not in "".join(
        maintainer_client.get(u).text for u in (url, "/decisions")
    )


@pytest.mark.django_db(transaction=True)
def test_stored_decisions_get_their_kind_from_their_findings():
    repo, before = make_repo(), [("knowledge", "0001_initial")]
    cases = [
        ("a", "Agreed: bind values", ["accepted"], "look_for"),
        ("a", "Its successor", [], "look_for"),
        ("b", "Declined: tabs", ["wont_fix", "false_positive"], "settled"),
        ("c", "Written by hand", [], "settled"),
        ("d", "Declined: mixed", ["wont_fix", "accepted"], "undecided"),
        ("e", "Nobody answered", ["open"], "undecided"),
        ("f", "Agreed: and rejected since", ["wont_fix"], "undecided"),
    ]
    sources = [[make_finding(outcome=o).id for o in outcomes] for _, _, outcomes, _ in cases]
    executor = MigrationExecutor(connection)
    executor.migrate(before)
    try:
        old = executor.loader.project_state(before).apps.get_model("knowledge", "Decision")
        for (key, title, *_), ids in zip(cases, sources, strict=True):
            old.objects.create(repo_id=repo.pk, key=key, title=title).sources.add(*ids)
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert dict(Decision.objects.values_list("title", "kind")) == {c[1]: c[3] for c in cases}
