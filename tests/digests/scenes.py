"""Subscriptions, and findings that a digest has something to say about."""

from datetime import UTC, date, datetime, timedelta

from ocr_web.digests import sending, subscriptions
from ocr_web.digests.models import Subscription
from ocr_web.digests.periods import Span
from reviews.domain.outcomes.verdicts import Proof
from reviews.services.verdicts import evidence
from tests.factories import WHEN, make_finding, make_repo

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
LAST_WEEK = Span(datetime(2026, 3, 2, tzinfo=UTC), datetime(2026, 3, 9, tzinfo=UTC))


def subscribe(address="lead@example.com", repos=(), since=date(2026, 3, 2), **fields):
    subscription = Subscription(address="" if "channel" in fields else address, **fields)
    subscriptions.save(subscription, repos, "tests", since)
    return subscription


def send_due():
    """The state of each digest that was tried."""
    routes = sending.routes_with_work()
    return [mailing.state for route in routes for mailing in sending.work_off(route)]


def decide(finding, outcome, at=WHEN, basis="statement"):
    evidence.record({finding.id: [Proof(f"{basis}:{at}", basis, outcome, at)]})
    return finding


def merged(message="The token is logged", repo=None, merged_at=WHEN, **fields):
    """A serious finding from long ago, on a pull request of its own."""
    repo = repo or make_repo()
    number = repo.requests.count() + 1
    repo.requests.create(
        number=number, state="merged" if merged_at else "open", merged_at=merged_at
    )
    fields = {"severity": "high", "pull_request": number, "at": WHEN - 20 * WEEK} | fields
    return make_finding(message, repo, **fields)
