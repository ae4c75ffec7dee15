"""A little of everything that the product stores."""

import json

from django.db import connection

from knowledge.models import Decision, Pattern, Pin
from ocr_web.accounts.models import User
from ocr_web.accounts.tokens import create_token
from reviews.domain.outcomes.verdicts import Outcome
from reviews.gateways.vault import seal
from reviews.models import Connection, Experiment, Finding, Incident, Lead, Ticket
from reviews.services.policy.versions import set_policy
from reviews.services.verdicts.manual import set_verdict
from reviews.spot_checks import drawing
from tests.curating.rows import plant_guide
from tests.factories import WHEN, make_commit, make_note, make_repo
from tests.reports import agent_trace, issue, report, upload
from tests.threads import comment, reply, thread

# Only stored. A test that may call it puts its own server here.
FORGE_URL = "https://forge.invalid"


def fill(name="shop", text="连接泄漏 in the cart"):
    repo = make_repo(name)
    upload(report(issue(text), issue("A race", line=9, severity="high")), repo=name)
    upload(agent_trace(issues=[issue("Traced", file="pay.py")]), "trace.log", name)
    finding = thread(comment(1, text), reply(2, "Fixed, thanks"), repo=name)
    set_verdict([Finding.objects.get(repo=repo, message="A race")], Outcome.WONT_FIX, "alice", text)
    make_note(text, repo, sha=make_commit(text, repo, review_status="approved").sha)
    prompts = json.dumps({"instructions": text}, ensure_ascii=False)
    version = set_policy(repo, f"schema: 1\nprompts: {prompts}\n", "alice", text)
    decision = Decision.objects.create(repo=repo, title=text, reason=text, key="d", author=text)
    decision.sources.add(finding)
    Pin.objects.create(repo=repo, text=text, author="alice")
    plant_guide(repo, text)
    kinds = {"severity": "high", "category": "bug"}
    Pattern.objects.create(key=name, regex="eval", message=text, fix=text, **kinds)
    Connection.objects.create(
        kind="github", name=name, base_url=FORGE_URL, sealed_secret=seal("hush")
    )
    frames = [{"path": "cart.py", "line": 3, "function": text, "code": text}]
    incident = Incident.objects.create(event_id=name, title=text, occurred_at=WHEN, frames=frames)
    Lead.objects.create(incident=incident, finding=finding, match="line", rank=0, place=text)
    key = f"{name.upper()}-1"
    Ticket.objects.create(key=key, summary=text, status=text, read_at=WHEN)
    repo.mentions.create(key=key, place="finding", ref=finding.id)
    experiment = Experiment.objects.create(repo=repo, first=version, second=version, author=text)
    experiment.samples.create(base="a", commit="b")
    repo.prompt_drafts.create(category="bug", state="ready", text=text, author=text)
    drawing.draw(text, category="bug", among=[repo.pk])
    create_token(f"ci-{name}", repo, User.objects.create(username=f"{name}-admin", role="admin"))
    return repo


def tables():
    """Every row of every table, as text."""
    found = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            found[table] = sorted(map(repr, cursor.fetchall()))
    return found
