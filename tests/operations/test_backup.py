import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.db import connection

from ocr_web.accounts import people
from ocr_web.accounts.models import Token, User
from ocr_web.operations.archive import LEFT_OUT, kept_models, our_models, why_left_out
from ocr_web.operations.backup import back_up
from ocr_web.operations.restore import restore
from ocr_web.sign_on import linking, login_links, turned_away
from ocr_web.sign_on.models import GroupRule, Options, RaisedRole
from ocr_web.sign_on.records import Identity
from ocr_web.teams.models import Membership, Team
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.models import Finding, Repository, TraceEvent
from reviews.services.sync import rebuild_repository
from tests.factories import make_repo
from tests.operations.scenes import fill, tables

pytestmark = pytest.mark.django_db(transaction=True)
RELEASED = sorted(Path(__file__).with_name("backups").glob("*.zip"))


def lasting():
    kept = kept_models(apps).items()
    return {k: list(m.objects.order_by("pk").values()) for k, m in kept if "counter" not in k}


def fill_access(repo):
    """A row in every table of teams, limits and sign-on."""
    user = User.objects.create(username=f"{repo.name}-member", role="maintainer")
    Repository.objects.filter(pk=repo.pk).update(is_restricted=True)
    team = Team.objects.create(name=repo.name)
    team.repos.add(repo)
    Membership.objects.create(team=team, user=user, by_sign_on=True)
    for limited in user, Token.objects.create(name="t", digest=repo.name, role="viewer"):
        limited.save_limit(frozenset([repo.pk]))
    people.invite_link(Role.VIEWER, repos=[repo])
    Options.objects.update_or_create(pk=1, defaults={"domains": [f"{repo.name}.test"]})
    GroupRule.objects.create(provider="oidc x", group="组", team=team)
    RaisedRole.objects.create(user=user, own="viewer", given="maintainer")
    linking.link_for(user, Identity("oidc x", repo.name, "ada", ("ada@example.com",)))
    turned_away.remember(Identity("oidc x", "stranger"))
    login_links.issue(user)


@pytest.fixture
def backup(tmp_path):
    fill_access(fill())
    back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_restore_brings_back_every_row(backup, home):
    before = lasting()
    fill_access(fill("later"))
    with pytest.raises(UserError, match="--replace"):
        restore(backup)
    [note] = restore(backup, replace=True)
    assert lasting() == before
    assert str(next(home.glob("before-restore-*.zip"))) in note
    assert make_repo("next").pk > Repository.objects.get(name="shop").pk
    assert backup.stat().st_mode & 0o077 == 0


def test_every_table_is_in_a_backup_or_is_left_out_for_a_reason(tmp_path):
    held = back_up(tmp_path / "b.zip").tables
    labels = {m._meta.db_table: m._meta.label_lower for m in apps.get_models(True)}
    names = {labels.get(table, table) for table in connection.introspection.table_names()}
    unexplained = {name for name in names if name not in held and not why_left_out(name)}
    assert unexplained == {"django_migrations"}
    assert LEFT_OUT.keys() <= names | {name.partition(".")[0] for name in names}


def rewritten(backup, change):
    with ZipFile(backup) as source:
        members = {name: source.read(name).decode() for name in source.namelist()}
    with ZipFile(backup, "w") as output:
        for name, text in members.items():
            output.writestr(name, change(name, text))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda p: p.write_bytes(p.read_bytes()[:3000]), "cut off"),
        (lambda p: p.write_bytes(p.read_bytes()[:90] + b"?" * 9 + p.read_bytes()[99:]), "damaged"),
        (lambda p: ZipFile(p, "w").close(), "not an ocr-web backup"),
        (lambda p: rewritten(p, lambda _, t: t.replace('"format": 1', '"format": 2')), "newer"),
        (lambda p: rewritten(p, lambda _, t: t.replace('"000', '"099')), "Upgrade"),
        (lambda p: rewritten(p, lambda n, t: "" if "evidence" in n else t), "lacks some"),
    ],
)
def test_a_bad_backup_changes_nothing(backup, damage, cause):
    damage(backup)
    before = tables()
    with pytest.raises(UserError, match=cause):
        restore(backup, replace=True)
    assert tables() == before


def test_a_backup_waits_for_no_writer_and_leaves_out_its_work(tmp_path):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite has one writer")
    fill()
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as writer:
        writer.execute("DELETE FROM reviews_evidence")
        assert back_up(tmp_path / "b.zip").tables["reviews.evidence"].rows == 2


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_a_backup_from_each_release_still_restores(released, api):
    [_, warning] = restore(released, replace=True)
    assert "another secret key" in warning
    with ZipFile(released) as source:
        stated = json.loads(source.read("manifest.json"))["tables"]
    for label, table in stated.items():
        assert len(tables()[label.replace(".", "_")]) == table["rows"], label
    rebuild_repository(Repository.objects.get(name="shop"))
    assert sorted(Finding.objects.values_list("message", "outcome")) == [
        ("A race", "wont_fix"),
        ("Traced", "open"),
        ("连接泄漏 in the cart", "accepted"),
        ("连接泄漏 in the cart", "open"),
    ]
    assert TraceEvent.objects.count() == 6


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_an_older_backup_empties_the_tables_that_it_does_not_know(released):
    """A login that stayed would open the account of whoever has that id in the backup."""
    fill_access(fill("later"))
    with ZipFile(released) as source:
        known = json.loads(source.read("manifest.json"))["tables"]
    newer = [
        model
        for label, model in our_models(apps).items()
        if label not in known and label.startswith(("accounts", "teams", "sign_on", "social"))
    ]
    assert sum(model.objects.exists() for model in newer) >= 12
    restore(released, replace=True)
    assert [model for model in newer if model.objects.exists()] == []


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_a_damaged_older_backup_leaves_restricted_repositories_restricted(released, tmp_path):
    fill_access(fill("later"))
    before, damaged = lasting(), Path(shutil.copy(released, tmp_path))
    rewritten(damaged, lambda name, text: "" if "evidence" in name else text)
    with pytest.raises(UserError, match="lacks some"):
        restore(damaged, replace=True)
    assert lasting() == before
