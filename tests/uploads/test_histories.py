"""After an upload is removed or corrected, the history equals one that was right all along."""

import json
import random
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.db.models import F

from knowledge.services import indexing
from knowledge.services.searching import search
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Rollup
from reviews.queries.findings import find_finding
from reviews.services import batches
from reviews.services.collect.amend.uploads import correct_upload, preview_removal, remove_upload
from reviews.services.collect.ingest import ingest
from reviews.services.collect.plans import carrying
from reviews.services.collect.uploads import store
from reviews.services.sync import rebuild_repository, sync_repository
from reviews.services.verdicts import manual
from tests.reports import agent_trace, issue, report
from tests.threads import comment, reply

pytestmark = pytest.mark.django_db

# Odd ones are amended in batches. The last two have a correction that makes two runs one.
SEEDS = [*range(8), 19, 69]
WORDS = "walrus", "heron", "pelican"
START = datetime(2026, 2, 1, tzinfo=UTC)
DISPUTE = [{"outcome": "false_positive", "text": "It cannot happen", "author": "bob"}]


@dataclass(frozen=True)
class Sent:
    day: int
    text: str
    context: UploadContext


@pytest.fixture
def commits(git):
    """Two reviewed commits with different code on the flagged lines, and what became of both."""
    steps = [f"step_{number}()\n" for number in range(1, 12)]
    first = git.commit(files={"cart.py": "".join(steps)})
    second = git.commit(files={"cart.py": "".join(["start()\n", *steps])}, days=1)
    fixed = "".join(["start()\n", *steps]).replace("step_3()", "checked(amount)")
    git.commit("Check the amount (#7)", {"cart.py": fixed}, days=120)
    return first, second


def some_context(rng, commits):
    return UploadContext(
        commit=rng.choice(["", *commits, *commits]),
        pull_request=rng.choice([None, None, 7, 8]),
        reviewer=rng.choice(["", "", "", "nightly"]),
    )


def some_issues(rng):
    return [
        issue(
            f"The {rng.choice(WORDS)} can overflow",
            line=rng.choice([3, 4, 9]),
            source="",
            severity=rng.choice(["low", "high"]),
            **rng.choice([{}, {}, {"code": "step_3()"}, {"statements": DISPUTE}]),
        )
        for _ in range(rng.randint(1, 3))
    ]


def some_comments(rng):
    first = rng.choice([1, 2])
    edited = f"2026-01-0{rng.randint(6, 8)}T10:00:00Z"
    opening = comment(first, f"The {rng.choice(WORDS)} leaks", updated_at=edited)
    opening |= rng.choice([{}, {"pull_request_url": None}])
    answers = [reply(10 + first, "Fixed", to=first), reply(20 + first, "False positive", to=first)]
    return json.dumps(rng.sample([opening, opening, *answers], rng.randint(1, 3)))


def some_uploads(rng, commits):
    sent = []
    while len(sent) < 6:
        context, issues, run = some_context(rng, commits), some_issues(rng), f"r{len(sent)}"
        pair = [report(*issues, run_id=run), agent_trace(run, issues)]
        # Sending a named run again is itself a correction, so only other files are repeated.
        repeated = [earlier.text for earlier in sent[-1:] if "run_id" not in earlier.text]
        for text in rng.choice([*[[report(*issues)]] * 4, pair, repeated, [some_comments(rng)]]):
            sent.append(Sent(len(sent), text, context))
    return sent


@contextmanager
def history(repo, uploads):
    """Gives the stored files, and leaves no trace of them."""
    with transaction.atomic():
        repo.refresh_from_db()
        artifacts = []
        for sent in uploads:
            artifact = store(repo, sent.text.encode(), f"{sent.day}.json", sent.context)
            artifact.received_at = START + timedelta(days=3 * sent.day)
            artifact.save()
            assert ingest(artifact).state == "imported"
            artifacts.append(artifact)
        sync_repository(repo)
        yield artifacts
        transaction.set_rollback(True)
    indexing.discard()


def everything(repo):
    """All that a person can see, but for finding ids, which stay as they were first given."""
    indexing.catch_up()
    # A rank holds a commit's row id, and PostgreSQL does not roll its sequences back.
    rows = [row | {"rank": (row["rank"] or "")[24:]} for row in repo.findings.values()]
    findings = {row.pop("id"): repr(row) for row in rows}
    hits = {word: search(word, limit=100).as_json()["results"] for word in WORDS}
    runs = repo.runs.annotate(finding=F("occurrences__finding")).values()
    return {
        "findings": sorted(findings.values()),
        "runs": sorted(repr(run | {"finding": findings.get(run["finding"])}) for run in runs),
        "comments": sorted(map(repr, repo.comments.values_list("source_id", "data", "seen_at"))),
        "rollups": sorted(map(repr, Rollup.objects.exclude(total=0).values())),
        "search": {word: sorted(hit["title"] for hit in found) for word, found in hits.items()},
    }


def before_and_after_a_rebuild(repo):
    before = everything(repo)
    rebuild_repository(repo)
    return before | {f"{part} after a rebuild": rows for part, rows in everything(repo).items()}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("action", ["remove", "correct"])
def test_an_amended_history_equals_one_that_was_right_from_the_start(
    git, commits, monkeypatch, action, seed
):
    rng, repo = random.Random(f"{action} {seed}"), git.sync()
    uploads = some_uploads(rng, commits)
    wrong, context = rng.choice(uploads), some_context(rng, commits)
    right = [
        replace(sent, context=context) if sent is wrong else sent
        for sent in uploads
        if action == "correct" or sent is not wrong
    ]
    with history(repo, right):
        expected = before_and_after_a_rebuild(repo)

    with history(repo, uploads) as artifacts:
        decided = list(repo.findings.all())
        manual.set_verdict(decided, Outcome.WONT_FIX, "alice")
        indexing.catch_up()
        if seed % 2:
            monkeypatch.setattr(carrying, "AT_ONCE", 0)
            monkeypatch.setattr(batches, "FIRST_BATCH", 1)
        if action == "remove":
            foreseen = preview_removal(artifacts[wrong.day])
            effects = remove_upload(artifacts[wrong.day])
            assert effects == foreseen
        else:
            effects = correct_upload(artifacts[wrong.day], context.model_dump(), "alice").effects
            assert effects.findings_removed == 0

        remaining = [find_finding(f.id) for f in decided if f.id not in effects.removed_ids]
        assert all(finding.basis == "manual" for finding in remaining)
        assert effects.manual_verdicts_removed == len(decided) - len(remaining)
        change = effects.findings_added - effects.findings_removed - effects.findings_merged
        assert repo.findings.count() == len(decided) + change

        manual.undo(remaining, "alice")
        sync_repository(repo)
        for part, rows in before_and_after_a_rebuild(repo).items():
            assert rows == expected[part], part
