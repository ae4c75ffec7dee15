"""Findings that the readers are unsure of, and what the stand-in was asked about them."""

import json

from django.utils import timezone

from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.services.verdicts import code, evidence
from tests.threads import comment, reply, thread

UNREAD = "@bob what do you think?"
DIFF = "@@ -3,1 +3,2 @@\n+check(a, b)\n total = a + b"


def unread(n=1, *more, repo="shop", text=UNREAD):
    """Each is on a pull request of its own."""
    first = comment(10 * n, f"The total {n} can overflow", pull=n)
    return thread(first, reply(10 * n + 1, text, to=10 * n, pull=n), *more, repo=repo)


def compare(finding, diff=DIFF, outcome=Outcome.OPEN, **more):
    reason = f"Lines nearby changed. ({len(diff)})"
    found = Proof(code.KEY, Basis.CODE, outcome, timezone.now(), "git", reason, diff=diff, **more)
    evidence.record({finding.id: [found]})


def cases_sent(endpoint):
    sent = (json.loads(request.json["messages"][1]["content"]) for request in endpoint.requests)
    return [data for data in sent if "replies" in data]
