"""What the admins' pages and the API's refusals say."""

import re
from pathlib import Path

import pytest
from django.utils.html import strip_tags

from ocr_web.accounts import people
from ocr_web.accounts.models import User
from ocr_web.accounts.tokens import create_token, find_token, hand_over
from ocr_web.cli import COMMANDS, usage
from ocr_web.operations.audit_sentences import describe
from ocr_web.operations.audit_wordings import WORDINGS
from ocr_web.teams import changes
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import AuditEntry, Repository
from reviews.services import jobs

pytestmark = pytest.mark.django_db
ROOT = Path(__file__).parents[2]


def lede(client, path):
    found = re.search(r'<p class="lede">(.*?)</p>', client.get(path).text, re.DOTALL)
    return " ".join(strip_tags(found[1]).split())


def test_the_audit_log_says_each_change_in_a_sentence(admin_client):
    ada = User.objects.create(username="ada", role=Role.ADMIN)
    bo = User.objects.create(username="bo")
    shop = Repository.objects.create(name="shop")
    team = changes.create_team("Pay: 100%", Role.MAINTAINER, ada)
    changes.change_members(team, add=[bo], by=ada)
    changes.set_restricted([shop], True)
    people.invite_link(Role.VIEWER, ada, [shop])
    people.change_access(bo, role=Role.VIEWER, is_active=False, by=ada)

    assert [(row.sentence, row.more) for row in map(describe, AuditEntry.objects.reverse())] == [
        ("ada created the team Pay: 100%, which gives the maintainer role.", ""),
        ("ada added bo to the team Pay: 100%.", ""),
        ("Someone on the command line restricted shop to its teams.", ""),
        ("ada invited a new viewer.", "limited to shop"),
        ("ada deactivated bo.", ""),
    ]
    assert "ada deactivated bo." in admin_client.get("/audit").text
    assert lede(admin_client, "/audit") == "5 changes are listed, newest first."
    assert lede(admin_client, "/audit?action=source") == "1 change is listed."


def test_an_entry_that_no_sentence_fits_is_shown_as_it_is_stored():
    row = describe(AuditEntry(actor="token:ci", action="team.create", detail="odd"))
    assert (row.sentence, row.more) == ("The token ci made the change “team.create”.", "odd")


def test_each_sentence_names_only_what_its_pattern_reads():
    for wording in WORDINGS:
        named = set(re.findall(r"%\((\w+)\)s", str(wording.sentence)))
        assert named == {"who", *re.compile(wording.detail).groupindex} - {"more"}, wording.action


def test_each_action_that_the_code_logs_by_name_has_a_sentence():
    apps = (ROOT / app for app in ("ocr_web", "reviews", "knowledge"))
    code = "".join(file.read_text() for app in apps for file in app.rglob("*.py"))
    logged = set(re.findall(r'audit\.log\(\s*[^,]+, "([\w.]+)"', code))
    assert len(logged) > 50
    assert logged - {wording.action for wording in WORDINGS} == set()


def test_people_opens_with_a_headcount_that_the_filter_does_not_change(admin_client):
    assert lede(admin_client, "/people") == "1 person has an active account."
    people.reset_link(User.objects.create(username="bo"))
    User.objects.create(username="cy", is_active=False)
    people.invite_link(Role.VIEWER)
    assert lede(admin_client, "/people?find=bo") == (
        "2 people have an active account. 1 account is deactivated. "
        "1 invitation has not been used yet."
    )


def test_teams_opens_with_how_many_repositories_are_restricted(admin_client):
    assert lede(admin_client, "/teams") == "There are no repositories yet."
    Repository.objects.create(name="shop")
    assert lede(admin_client, "/teams").startswith("No repository is restricted")
    Repository.objects.create(name="vault", is_restricted=True)
    assert lede(admin_client, "/teams") == (
        "1 of 2 repositories is restricted to its teams. "
        "Every other repository is open to everyone who logs in."
    )


def test_health_opens_with_the_checks_that_fail(admin_client, monkeypatch):
    monkeypatch.setattr("ocr_web.operations.health.LOW_DISK_BYTES", 0)
    assert lede(admin_client, "/health") == "1 of 11 checks needs attention: Scheduler."
    jobs.note_heartbeat()
    assert lede(admin_client, "/health") == "All 11 checks pass."


def test_a_refused_token_speaks_to_its_owner_and_names_anyone_else():
    bo, shop = User.objects.create(username="bo"), Repository.objects.create(name="shop")
    with pytest.raises(UserError, match=r"^You cannot own this token, because it needs the maint"):
        create_token("ci", shop, bo)
    create_token("ci", shop)
    with pytest.raises(UserError, match=r"^bo cannot own this token"):
        hand_over(find_token("ci"), bo)


@pytest.mark.parametrize(
    ("route", "noun"), [("uploads/9", "upload"), ("incidents/9", "error"), ("notes/9", "note")]
)
def test_the_api_calls_a_missing_row_what_the_manual_calls_it(api, route, noun):
    answer = api.get(f"/api/v1/{route}")
    assert answer.status_code == 404
    assert answer.json() == {"detail": f"There is no such {noun}, or you do not have access to it."}


def test_the_help_lists_each_command_once_under_a_task():
    assert re.findall(r"(?m)^  (\S+)", usage()) == list(COMMANDS)
    assert "\nManage people:\n  user " in usage()
