"""Commands whose work is tested elsewhere through a page or the API, run here as commands."""

import json
import re
import sys
from dataclasses import replace
from importlib.metadata import version

import pytest
from django.core.management import CommandError
from django.test import Client

from knowledge.models import Pattern, Pin
from ocr_web.accounts.models import User
from ocr_web.cli import COMMANDS, main
from reviews.models import Connection, Finding, Price, Repository
from reviews.services.policy.versions import set_policy
from tests.factories import make_commit, make_finding, make_repo
from tests.links.fakes import event, flagged_then_moved
from tests.reports import issue, report, upload
from tests.servers import runner
from tests.sign_on.fakes import FakeOpenID
from tests.teams.company import run
from tests.threads import comment, thread

pytestmark = pytest.mark.django_db


def printed(*arguments):
    return run(*map(str, arguments))[0]


def as_json(*arguments):
    return json.loads(printed(*arguments, "--json"))


def test_help_names_every_command_and_version_gives_the_release(monkeypatch, capsys):
    def output_of(*arguments):
        monkeypatch.setattr(sys, "argv", ["ocr-web", *arguments])
        assert main() == 0
        return capsys.readouterr().out

    assert set(re.findall(r"(?m)^ +([\w-]+) ", output_of("--help"))) >= set(COMMANDS)
    assert output_of("--version") == f"ocr-web {version('ocr-web')}\n"


def test_the_lists_print_a_row_for_each_record():
    upload(report(issue("A leak", severity="high")), "nightly.json")
    commit, finding = make_commit("Add the cart"), Finding.objects.get()
    assert printed("findings").split()[:3] == [finding.id, "high", "open"]
    assert printed("commits").split() == [commit.sha[:10], "-", "Add", "the", "cart"]
    [row] = printed("upload", "list").splitlines()
    assert row.split()[1] == "shop" and "nightly.json" in row


def test_verdict_sets_and_undoes_an_outcome():
    finding = make_finding()
    given = as_json("verdict", finding.id, "wont_fix", "--reason", "Old", "--category", "style")
    assert (given["outcome"], given["basis"], given["category"]) == ("wont_fix", "manual", "style")
    assert as_json("verdict", finding.id, "--undo")["outcome"] == "open"
    with pytest.raises(CommandError, match="false_positive"):
        printed("verdict", finding.id, "perhaps")


def test_incident_lists_the_finding_on_the_line_that_failed(git, tmp_path):
    release = flagged_then_moved(git)
    (file := tmp_path / "event.json").write_text(json.dumps(event(commit=release)))
    flagged = Finding.objects.get(message="An empty cart divides by zero")
    assert as_json("incident", file)["warnings"][0]["id"] == flagged.id
    assert printed("incident", file).split()[0] == flagged.id


def test_policy_lists_its_versions_and_rolls_back():
    for most in 1, 2:
        set_policy(
            make_repo(), f"schema: 1\nnoise_filter: {{max_nits: {most}}}", "al", f"No. {most}"
        )
    assert as_json("policy", "rollback", 1, "--repo=shop")["version"] == 3
    assert "max_nits: 1" in printed("policy", "show", "--repo=shop")
    assert [row["version"] for row in as_json("policy", "versions", "--repo=shop")] == [3, 2, 1]
    assert "No. 2" in printed("policy", "versions", "--repo=shop").splitlines()[1]


def test_policy_prints_the_schema_that_the_api_serves(api):
    assert json.loads(printed("policy", "schema")) == api.get("/api/v1/policy/schema").json()


def test_exported_patterns_can_be_imported_again(tmp_path):
    (file := tmp_path / "patterns.yaml").write_text("patterns: [{id: no-eval, regex: eval}]")
    printed("patterns", "import", file)
    file.write_text(printed("patterns", "export"))
    Pattern.objects.all().delete()
    printed("patterns", "import", file)
    assert Pattern.objects.values_list("key", "regex").get() == ("no-eval", "eval")
    file.write_text("patterns: [{id: broken, regex: '('}]")
    with pytest.raises(CommandError, match=r"patterns\.yaml"):
        printed("patterns", "import", file)


def test_guide_prints_a_note_as_markdown_and_as_json():
    Pin.objects.create(repo=make_repo(), text="Money is in cents", author="alice")
    assert "Money is in cents" in printed("guide", "--repo=shop")
    assert "Money is in cents" in json.dumps(as_json("guide", "--repo=shop"))


def test_a_price_is_listed_until_it_is_removed():
    make_finding(reviewer="bot")
    printed("price", "set", "bot", 240, "--per=month")
    assert re.match(r"bot\b.*\b240\b", printed("price", "list"))
    printed("price", "remove", "bot")
    assert not Price.objects.exists()
    with pytest.raises(CommandError):
        printed("price", "remove", "bot")


def test_reviewer_reset_restores_the_detected_kind_and_name():
    thread(comment(by="helper[bot]"))
    names = Finding.objects.values_list("reviewer", "reviewer_kind")
    detected = names.get()
    printed("reviewer", "set", "helper[bot]", "--kind=tool", "--name=Lint")
    assert names.get() == ("Lint", "tool")
    printed("reviewer", "reset", "helper[bot]")
    assert names.get() == detected


def test_connect_stores_a_jira_connection_and_tries_it(jira, monkeypatch):
    monkeypatch.setenv("JIRA_TOKEN", "hush")
    printed("connect", "jira", "--url", jira.url, "--token-env=JIRA_TOKEN", "--set=projects=shop")
    stored = Connection.objects.get()
    assert (stored.base_url, stored.options["projects"]) == (jira.url, ["SHOP"])
    assert len(jira.sent("myself")) == 1


def test_a_revoked_token_stops_working():
    client = Client(headers={"Authorization": f"Bearer {printed('token', 'create', 'ci')}"})
    assert client.get("/api/v1/findings").status_code == 200
    printed("token", "revoke", "ci")
    assert client.get("/api/v1/findings").status_code == 401


def test_user_reset_prints_a_link_that_sets_a_new_password(client, settings):
    User.objects.create(username="ada", role="admin")
    link = printed("user", "reset", "ada").removeprefix(settings.LINK_URL)
    client.post(link, dict.fromkeys(["new_password1", "new_password2"], "correct-horse-1"))
    assert User.objects.get().check_password("correct-horse-1")


def test_sign_on_move_keeps_the_logins_of_a_provider_with_a_new_url(settings):
    with FakeOpenID() as server:
        settings.SIGN_ON_PROVIDERS = {"oidc": server.provider}
        old = replace(server.provider, url="https://old.invalid")
        ada = User.objects.create(username="ada")
        ada.socialaccount_set.create(provider=old.id, uid="1")
        printed("sign-on", "move", "--provider=oidc", "--from", old.url)
        assert ada.socialaccount_set.get().provider == server.provider.id


def test_demo_removes_only_the_sample():
    make_repo("sample-shop", is_sample=True), make_repo("shop")
    printed("demo", "--remove")
    assert Repository.objects.get().name == "shop"


def test_a_backup_is_restored_into_another_data_folder(cli, tmp_path):
    cli("import", "-", "--repo", "shop", stdin=report(issue("A leak")))
    cli("backup", "backup.zip")
    other = runner(tmp_path, tmp_path / "other-home")
    other("restore", "backup.zip")
    assert [row["message"] for row in json.loads(other("findings", "--json").stdout)] == ["A leak"]
