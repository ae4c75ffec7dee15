"""A company with an open repository, and a restricted one that has a canary in every record."""

import json
from datetime import timedelta
from types import SimpleNamespace

from django.apps import apps
from django.test import Client
from django.utils import timezone

from knowledge.models import Decision, Pattern, Pin, Question
from knowledge.services.indexing import catch_up
from ocr_web.accounts.models import Token, User
from ocr_web.accounts.tokens import create_token
from ocr_web.teams.models import Team
from reviews import models
from reviews.domain.access import Role
from reviews.domain.outcomes.verdicts import Outcome
from reviews.gateways.vault import seal
from reviews.models import Connection, Delivery, Finding, Incident, Job, Subject, Tuning
from reviews.scoping import current
from reviews.scoping.rows import Scoped
from reviews.services.changes import announce
from reviews.services.policy import drafts
from reviews.services.policy.versions import set_policy
from reviews.services.verdicts.manual import set_verdict
from reviews.spot_checks import answering, drawing
from reviews.spot_checks.models import Answer
from tests.bot.page_rows import plant_bot
from tests.curating.rows import plant_guide
from tests.factories import make_commit, make_finding, make_note, make_repo
from tests.moderation.rows import plant_moderation
from tests.pull_requests.rows import bot_post, make_post, make_posting, make_request
from tests.reports import agent_trace, issue, report, upload
from tests.threads import comment, reply, thread

CANARY = "quokkarine"
HIDDEN = f"{CANARY}-vault"
# Both repositories say this, so that similar findings and groups would join them.
SHARED = "The total can overflow when eval( runs on a large cart"
BASE = "schema: 1\nnoise_filter:\n  deny_phrases: [overflow]\n"


def scoped_models():
    return [model for model in apps.get_models() if issubclass(model, Scoped)]


def event(id, word, **fields):
    frame = {"filename": f"{word}/cart.py", "lineno": 3, "function": word, "in_app": True}
    frame["context_line"] = f"total = eval({word}_price * amount)"
    values = [{"type": word, "value": word, "stacktrace": {"frames": [frame]}}]
    return {"event_id": id, "exception": {"values": values}} | fields


def plant(name, word, number, jira):
    """A repository with the word in a row of every table."""
    repo, now = make_repo(name, last_error=f"{word} failed"), timezone.now()
    ago, path, text = now - timedelta(days=3), f"{word}/cart.py", f"{SHARED} {word}"
    upload(report(issue(f"Uploaded {word}", path), {"file": word}), f"{word}.json", name)
    upload(agent_trace(word, [issue(f"Traced {word}", path)]), f"{word}.log", name)
    threaded = thread(comment(1, f"Asked {word}"), reply(2, f"Not a bug, {word}", word), repo=name)
    about = {"path": path, "directory": word, "reviewer": word, "model": word, "rule": word}
    about["code"] = f"total = eval({word}_price * amount)"
    found = [
        make_finding(text, repo, ago, pull_request=n, change=str(n), **about) for n in range(1, 6)
    ]
    set_verdict(found[:3], Outcome.FALSE_POSITIVE, word, f"Wrong, {word}")
    set_verdict(found[3:4], Outcome.ACCEPTED, word, f"Right, {word}")
    trailers = [["Sentry-Event-Id", "1" * 32], ["Reviewed-by", word]]
    commit = make_commit(text, repo, ago, author=word, review_status=word, trailers=trailers)
    make_note(text, repo, sha=commit.sha)
    repo.renames.create(old_path=word, new_path=path)
    repo.misdated.create(sha=commit.sha)
    edit = {"at": ago, "author": word, "subject": word, "target": "bugbot", "kind": "added"}
    repo.config_changes.create(commit=commit.sha, path=path, blob="b", is_current=True, **edit)
    repo.offer_answers.create(actor=word)
    repo.opinions.create(key="k", model=word, answer=word)
    models.Price.objects.create(repo=repo, reviewer=word, amount=5, per="month", currency=word[:8])
    repo.checks.create(finding_id=found[0].id, model=word, outcome="accepted")
    repo.replies.create(key="k", reply={"text": word})
    make_request(7, repo, title=word, description=text)
    make_post(text, repo=repo, author=word)
    unread = bot_post(text, repo=repo, unread=True, source_id="note:1")
    make_posting(found[4], unread, pull_request=7, title=word)
    repo.forge_faults.create(connection=jira, part="threads", error=word)
    repo.events.create(connection=jira, delivery=word, project=word, work="none", state="done")
    file = repo.artifacts.order_by("id").first()
    repo.amendments.create(upload=file, actor=word, changes={"branch": word})

    pattern = json.dumps([{"id": "eval", "regex": word}])
    version = set_policy(repo, f"schema: 1\npatterns: {pattern}\n", word, word)
    drafts.add_to_draft(repo, {"prompts": {"instructions": word}}, word)
    Tuning.objects.filter(repo=repo).update(base_problem=f"{word} cannot follow")
    repo.publications.create(version=version, actor=word, state="failed", error=word)
    experiment = repo.experiments.create(first=version, second=version, author=word)
    sample = experiment.samples.create(base="a", commit=word)
    sample.novelties.create(side=0, claim={"message": word})
    written = {"state": "ready", "text": word, "author": word}
    tried = repo.experiments.create(policies=[BASE, BASE], category="bug", author=word)
    prompt = repo.prompt_drafts.create(category="bug", experiment=tried, **written)

    decision = Decision.objects.create(repo=repo, title=text, reason=word, key=word, author=word)
    decision.sources.add(threaded)
    note = Pin.objects.create(repo=repo, text=text, author=word)
    plant_guide(repo, word)
    announce(repo.pk, Subject.DECISION, [str(decision.pk)])
    announce(repo.pk, Subject.PIN, [str(note.pk)])
    asked = Question.objects.create(account=word, source_count=1, ends_at=now)
    asked.consulted.create(repo=repo, source={"title": word})
    Pattern.objects.get().examples.add(found[0])

    frames = [{"path": path, "line": 3, "function": word, "code": word}]
    incident = Incident.objects.create(
        event_id=str(number) * 32, issue_id=str(number), title=word, occurred_at=now, frames=frames
    )
    lead = incident.leads.create(finding=found[0], match="line", rank=0, place=word)
    key = f"PAY-{number}"
    models.Ticket.objects.create(key=key, summary=word, status=word, read_at=now)
    for mentioned in key, "PAY-100":
        repo.mentions.create(key=mentioned, place="finding", ref=found[0].id, at=ago)
    failed = {"connection": jira, "state": "failed", "error": word}
    Delivery.objects.create(kind="ticket_link", subject=key, **failed)
    wish = {"finding": found[0], "payload": {"project": "PAY"}}
    Delivery.objects.create(kind="ticket_create", subject=found[0].id, **wish, **failed)
    look_up = Delivery.objects.create(kind="error_read", subject=f"event {word}", **failed)
    Job.objects.filter(repo=repo).delete()
    repo.jobs.create(kind="sync", state="failed", error=word, finished_at=now)
    repo.jobs.create(kind="publish", step=word)
    plant_bot(repo, word, run_key=word)
    act = plant_moderation(found[4], word)
    check, _ = drawing.draw(word, reviewer=word, among=[repo.pk])
    answering.answer(check.picks.first(), Answer.VALID, word)

    team = Team.objects.create(name=f"{word}s", role=Role.MAINTAINER)
    team.repos.add(repo)
    create_token(f"{word}-ci", repo)
    rows = {"decisions": decision, "notes": note, "versions": version, "experiments": experiment}
    rows |= {"errors": incident, "incidents": incident, "matches": lead, "lookups": look_up}
    rows |= {"files": file, "uploads": file, "teams": team, "tokens": Token.objects.last()}
    rows |= {"patterns": Pattern.objects.get(), "checks": check}
    rows |= {"prompts": prompt, "acts": act}
    run = repo.runs.get(key=word)
    return SimpleNamespace(
        repo=repo, team=team, finding=found[0], run=run, sha=commit.sha, key=key, rows=rows
    )


def company():
    """`shop` is open. A second restricted repository is empty, and stays when `vault` goes."""
    options = {"projects": ["PAY"], "approved_status": "", "issue_type": ""}
    jira = Connection.objects.create(
        kind="jira", name="jira", base_url="", sealed_secret=seal("hush"), options=options
    )
    set_policy(None, BASE, "root")
    pattern = Pattern.objects.create(key="eval", regex="eval", severity="high", category="bug")
    announce(0, Subject.PATTERN, [str(pattern.pk)])
    make_repo("empty", is_restricted=True)
    shop, vault = plant("shop", "pelican", 1, jira), plant(HIDDEN, CANARY, 2, jira)
    models.Repository.objects.filter(name=HIDDEN).update(is_restricted=True)
    # The hidden error touches a file of the same name in `shop`. Another matches nothing yet.
    vault.rows["errors"].leads.create(finding=shop.finding, match="file", rank=1)
    Incident.objects.create(event_id="3" * 32, title=CANARY, occurred_at=timezone.now())
    Finding.objects.update(code_checked=True)
    catch_up()
    return shop, vault


def rows_of(repo):
    """All that belongs to the repository, as text."""
    with current.limited_to([repo.pk]):
        return {
            model._meta.label: sorted(map(repr, model.objects.values_list()))
            for model in scoped_models()
        }


def person(name, role=Role.VIEWER, *teams):
    client = Client()
    client.user = User.objects.create(username=name, role=role)
    for team in teams:
        team.memberships.create(user=client.user)
    client.force_login(client.user)
    return client


def bearer(name, role=Role.MAINTAINER, repos=None, owner=None):
    secret = create_token(name, role, owner)
    if repos is not None:
        Token.objects.filter(name=name).update(is_limited=True)
        Token.objects.get(name=name).repos.set(repos)
    return Client(headers={"Authorization": f"Bearer {secret}"})
