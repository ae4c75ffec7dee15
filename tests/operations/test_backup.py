import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.db import connection

from ocr_web.operations.archive import kept_models
from ocr_web.operations.backup import back_up
from ocr_web.operations.restore import restore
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


@pytest.fixture
def backup(tmp_path):
    fill()
    back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_restore_brings_back_every_row(backup, home):
    before = lasting()
    fill("later")
    with pytest.raises(UserError, match="--replace"):
        restore(backup)
    [note] = restore(backup, replace=True)
    assert lasting() == before
    assert str(next(home.glob("before-restore-*.zip"))) in note
    assert make_repo("next").pk > Repository.objects.get(name="shop").pk
    assert backup.stat().st_mode & 0o077 == 0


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
