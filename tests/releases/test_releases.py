"""What each release stored still opens whole, and programs written for it still work.

record.py made the folders beside this file. Never change one: add the new release's.
"""

import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from html import unescape
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.test import Client

from ocr_web.accounts.tokens import PREFIX
from ocr_web.operations.restore import restore
from reviews.formats.config import policy_file
from reviews.models import Delivery
from reviews.services.policy import drafts
from tests.operations.scenes import fill
from tests.releases import surface
from tests.releases.record import WORK
from tests.servers import serving

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/facts.json"))
PAGES = "", "findings", "triage", "rates", "commits", "runs", "errors", "tickets", "guide"
PAGES += "decisions", "patterns", "tuning", "policy", "versions", "publish", "experiments"

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_its_commands_flags_routes_and_settings_are_all_there(release, db):
    assert set((release / "offers.txt").read_text().splitlines()) - set(surface.offers()) == set()


def fits(old, new):
    """Whether every call that the old parameters took still binds the same way."""
    bare = [[name.rstrip("=") for name in side] for side in (old, new)]
    positional = [name for name in bare[0] if not name.startswith("*")]
    was, now = ({name.strip("*="): name.endswith("=") for name in side} for side in (old, new))
    is_kept = was.keys() <= now.keys() and bare[1][: len(positional)] == positional
    return is_kept and all(optional or was.get(name) is False for name, optional in now.items())


def test_its_python_names_take_the_same_arguments(release):
    broken = []
    for name, *old in map(str.split, (release / "names.txt").read_text().splitlines()):
        try:
            if not fits(old, new := surface.parameters(surface.find(name))):
                broken.append(f"{name}: {old} became {new}")
        except (ImportError, AttributeError):
            broken.append(f"{name} is gone")
    assert broken == []


def cut_to(old, new):
    """The new answer without the fields that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def rows_in(database):
    with closing(sqlite3.connect(database)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        ours = (name for (name,) in tables if re.match("reviews|knowledge|accounts", name))
        return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ours}


def editor_text(http, repo):
    page = http.get("/policy", params={"repo": repo, "sheet": "yaml"}).text
    return unescape(re.search(r'<textarea name="yaml-text"[^>]*>\n(.*?)</textarea>', page, re.S)[1])


@pytest.mark.skipif(sys.platform == "win32", reason="the folders hold POSIX paths")
@pytest.mark.parametrize("kind", ["folder", "backup"])
def test_its_data_opens_whole(release, kind, cli, tmp_path):
    facts, home = json.loads((release / "facts.json").read_text()), tmp_path / "cli-home"
    with ZipFile(release / "folders.zip") as archive:
        archive.extractall(tmp_path)
    before = rows_in(tmp_path / "home/db.sqlite3")
    # An upgrade counts the rollups again. The rates among the answers show that they are right.
    del before["reviews_rollup"]
    if kind == "folder":
        (tmp_path / "home").rename(home)
    else:
        home.mkdir()
        shutil.copy(tmp_path / "home/secret_key", home)
        cli("restore", release / "backup.zip")
        # A backup leaves out what is derived from other rows, and the restore is itself audited.
        del before["reviews_change"]
        before["reviews_auditentry"] += 1

    with serving(home, PREFIX + facts["token"], "--only", "web") as (_, http):
        after = rows_in(home / "db.sqlite3")
        assert {table: after[table] for table in before} == before
        for path, old in facts["answers"].items():
            assert cut_to(old, http.get(f"/api/v1/{path}").json()) == old, path

        if kind == "folder":
            http.cookies.set("ocr_web_session", facts["session"])
        else:
            http.get("/login")
            token = {"csrfmiddlewaretoken": http.cookies["csrftoken"]}
            http.post("/login", data=facts["login"] | token)
        assert editor_text(http, "broken") == facts["drafts"].pop("broken")
        for repo, text in facts["drafts"].items():
            assert policy_file.parse(editor_text(http, repo)) == policy_file.parse(text), repo

        # The git repository that the release read has been unpacked to another place.
        with closing(sqlite3.connect(home / "db.sqlite3")) as db, db:
            moved = "UPDATE reviews_repository SET source = replace(source, ?, ?)"
            db.execute(moved, (str(WORK), str(tmp_path)))
        cli("rebuild")
        for page in PAGES:
            for repo in "shop", "billing":
                assert http.get(f"/{page}", params={"repo": repo}).status_code == 200, page
        old, new = facts["answers"]["findings"], http.get("/api/v1/findings").json()
        assert {f["id"] for f in new["results"]} == {f["id"] for f in old["results"]}
        assert http.get("/api/v1/search?q=rounding").json()["count"] == 1
    assert "Conflict" in cli("policy", "publish", "--repo", "billing", status=2).stderr
    cli("policy", "resolve", "ours", "--repo", "billing")
    assert "max_nits: 1" in cli("policy", "show", "--repo", "billing").stdout


@pytest.mark.django_db(transaction=True)
def test_its_backup_replaces_newer_data(release):
    """The newer rows go back through the migrations first, on whichever database is in use."""
    repo = fill("later")
    Delivery.objects.create(kind=Delivery.Kind.TICKET_CREATE, subject="has no connection")
    drafts.add_to_draft(repo, {"noise_filter": {"max_nits": 1}}, "bo")
    restore(release / "backup.zip", replace=True)
    facts = json.loads((release / "facts.json").read_text())
    api = Client(headers={"Authorization": f"Bearer {PREFIX}{facts['token']}"})
    for path, old in facts["answers"].items():
        assert cut_to(old, api.get(f"/api/v1/{path}").json()) == old, path
