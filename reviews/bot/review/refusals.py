"""Stop the bot from raising a finding again after the team has refused it."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.db.models import Exists, OuterRef, Q

from reviews.bot.models import BotFinding
from reviews.domain.findings.records import Claim
from reviews.domain.findings.repeats import code_of
from reviews.domain.findings.taxonomy import ReviewerKind, Severity
from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.verdicts import REJECTED, Basis
from reviews.domain.redaction import MARK
from reviews.domain.review.consensus import likeness
from reviews.domain.review.situation import Note, Standing
from reviews.models import Finding, Repository
from reviews.models.bulk import chunks

MAX_KNOWN, MAX_TOLD = 500, 20
MAX_REASON_CHARS = 300


class Refusals:
    """The latest refused findings in the files of one change.

    Anyone can refuse a finding in a reply. So a refusal silences a blocking finding only if it came
    from a maintainer, or from someone with write access.
    """

    def __init__(self, repo: Repository, paths: Collection[str], fail_on: Severity | None) -> None:
        dismissals = BotFinding.objects.filter(
            finding_id=OuterRef("id"), is_dismissed_by_writer=True
        )
        self._fail_on, self._sure = fail_on, set[str]()
        latest = (
            repo.findings.filter(outcome__in=REJECTED)
            .exclude(reviewer_kind=ReviewerKind.HUMAN)
            .order_by("-last_seen", "id")
        )
        found: list[Finding] = []
        for some in chunks(paths):
            found += latest.filter(path__in=some)[:MAX_KNOWN]
            sure = latest.filter(Q(basis=Basis.MANUAL) | Exists(dismissals), path__in=some)
            self._sure.update(sure.values_list("id", flat=True)[:MAX_KNOWN])
        self._latest = sorted(found, key=lambda one: one.last_seen, reverse=True)[:MAX_KNOWN]
        self._by_code: dict[tuple[str, str], list[Finding]] = defaultdict(list)
        for one in self._latest:
            self._by_code[one.path, code_of(one.code)].append(one)

    def notes(self) -> Iterator[Note]:
        """The refusals to tell the model about."""
        told = [one for one in self._latest if self._holds_for(one, Severity(one.severity))]
        for one in told[:MAX_TOLD]:
            said = f"{title_of(one.message)} ({one.reason[:MAX_REASON_CHARS] or one.outcome})"
            yield Note("Refused before, so do not raise it again", said, one.path)

    def reason_against(self, claim: Claim) -> str:
        """Why to hold the claim back, if a similar finding on the same code was refused.

        A secret is never held back, because all secrets look the same once they are redacted.
        """
        if not claim.code.strip() or MARK in claim.code:
            return ""
        here = claim.path, claim.line_start, claim.line_end
        for one in self._by_code.get((claim.path, code_of(claim.code)), ()):
            is_alike = likeness(claim, Standing(one.id, *here, one.message))
            if is_alike and self._holds_for(one, claim.severity):
                return f"refused in #{one.pull_request}" if one.pull_request else "refused before"
        return ""

    def _holds_for(self, refused: Finding, severity: Severity) -> bool:
        return refused.id in self._sure or not self._fail_on or severity.rank < self._fail_on.rank
