"""Record what a release stores and offers, for test_releases.py to hold later ones to.

From a checkout of that release:  PYTHONPATH=. python PATH/TO/record.py OUTPUT_FOLDER
"""

import json
import os
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import django

WORK = Path("/tmp/ocr-web-release")
PASSWORD = "the password of a test"
BASE = "schema: 1\nnoise_filter:\n  deny_phrases: [consider]\n  max_nits: 5\nmodes:\n  deep: {}\n"
LISTS = "repos", "findings", "commits", "runs", "decisions", "patterns", "notes", "incidents"


def policies(git):
    """A repository with its own values and a draft, one with a conflict, and two first drafts."""
    from reviews.services.policy import drafts, publish, versions
    from reviews.services.repositories import ensure_repository

    versions.set_policy(None, BASE, "alice", "The team's first")
    repo = git.sync("billing")
    versions.set_policy(repo, "# Ours.\nschema: 1\nnoise_filter: {max_nits: 2}\n", "bo")
    publish.request(repo, "bo", ["coderabbit"])
    publish.publish_pending(repo)
    git.git("merge", "--ff-only", "ocr-web/policy")
    git.sync("billing")
    versions.set_policy(repo, "schema: 1\nnoise_filter: {max_nits: 1}\n", "bo")
    edited = (git.path / ".ocr/policy.yaml").read_text().replace("max_nits: 2", "max_nits: 9")
    git.commit("Allow more nits", {".ocr/policy.yaml": edited})
    git.sync("billing")
    edits = {
        "shop": lambda text: text.replace("consider", "perhaps"),
        "fresh": lambda text: text + "default_mode: deep\n",
        "broken": lambda text: text + "prompts: [\n",
    }
    for name, edit in edits.items():
        text, revision = drafts.open_draft(other := ensure_repository(name))
        drafts.save_draft(other, edit(text), revision, "bo")


def fill_folder():
    from knowledge.models import Decision
    from ocr_web.accounts.models import User
    from reviews.services.changes import update_followers
    from reviews.services.policy import versions
    from tests.operations.scenes import fill
    from tests.reports import issue, report, upload
    from tests.repos import GitRepo

    git = GitRepo(WORK / "billing")
    sha = git.commit("BILL-1 Add invoices\n\nReview-Status: approved", {"pay.py": "a\nb\nc\n"})
    versions.set_policy(None, "schema: 1\nnoise_filter: {deny_phrases: [consider]}\n", "alice")
    fill()
    Decision.objects.create(repo=Decision.objects.get().repo, title="No ORM", key="orm")
    policies(git)
    upload(report(issue("Rounding is lost", "pay.py")), "upload", "billing", commit=sha)
    git.sync("billing")
    update_followers()
    admin = User.objects.get()
    admin.set_password(PASSWORD)
    admin.save()
    return admin


def answers(client):
    from reviews.models import Finding, Repository

    paths = [*LISTS, "policy/versions", "metrics?by=category", "tickets/SHOP-1"]
    paths += [f"policy/versions?repo={repo.name}" for repo in Repository.objects.all()]
    paths += [f"findings/{finding.id}/evidence" for finding in Finding.objects.all()]
    paths += ["repos/billing/publications", "repos/shop/experiments"]
    return {path: client.get(f"/api/v1/{path}").json() for path in paths}


def stored(output):
    from django.conf import settings
    from django.contrib.sessions.models import Session
    from django.db import connection
    from django.test import Client

    from ocr_web.accounts.tokens import create_token
    from ocr_web.operations.backup import back_up
    from reviews.models import Repository
    from reviews.services.policy import drafts

    client = Client(SERVER_NAME="localhost")
    client.force_login(admin := fill_folder())
    Session.objects.update(expire_date=datetime(2200, 1, 1, tzinfo=UTC))
    facts = {
        "login": {"username": admin.username, "password": PASSWORD},
        "session": client.cookies[settings.SESSION_COOKIE_NAME].value,
        "token": create_token("reader", created_by=admin).removeprefix("ocrw_"),
        "drafts": {repo.name: drafts.open_draft(repo)[0] for repo in Repository.objects.all()},
        "answers": answers(client),
    }
    (output / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    back_up(output / "backup.zip")
    connection.close()
    with ZipFile(output / "folders.zip", "w", ZIP_LZMA) as archive:
        for path in sorted(WORK.rglob("*")):
            if "hooks" not in path.parts:
                archive.write(path, path.relative_to(WORK))


def main(output):
    os.environ |= {"OCR_WEB_HOME": str(WORK / "home"), "DJANGO_SETTINGS_MODULE": "ocr_web.settings"}
    WORK.mkdir()
    django.setup()
    import surface

    from reviews.services.schema import ensure_schema

    ensure_schema()
    output.mkdir(exist_ok=True)
    stored(output)
    (output / "offers.txt").write_text("".join(f"{line}\n" for line in surface.offers()))
    lines = (" ".join([name, *given]) + "\n" for name, given in surface.names())
    (output / "names.txt").write_text("".join(lines))
    shutil.rmtree(WORK)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
