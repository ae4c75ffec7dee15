"""Sort a review's claims into repeats and new findings, and see what became of the old ones."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from reviews.bot import inert
from reviews.bot.models import BotFinding
from reviews.bot.review.repeats import refusal_of, repeats_among
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import Claim
from reviews.domain.findings.taxonomy import ReviewerKind, Severity
from reviews.domain.outcomes.verdicts import Basis
from reviews.domain.policy.noise import Sieve
from reviews.domain.policy.values import path_matcher
from reviews.domain.review.situation import Result
from reviews.formats.output.annotated import AUDIT
from reviews.models import Finding
from reviews.reviewing.gate import facts_of, is_blocking
from reviews.reviewing.plan import Plan

Level, Place, State = BotFinding.Level, BotFinding.Place, BotFinding.State
MAX_MESSAGE_CHARS = 8000
_CAPS = "max_nits:", "max_comments_per_pr:"


@dataclass
class Sorting:
    plan: Plan
    head: str
    earlier: list[BotFinding]
    """Already followed to `head`. They are changed in place, and nothing is saved."""
    news: Mapping[str, Collection[int]]
    refusals: Sequence[Finding]
    keys_in_use: set[str]
    new: list[BotFinding] = field(default_factory=list)
    repeated: list[tuple[Claim, BotFinding]] = field(default_factory=list)
    replaced: list[BotFinding] = field(default_factory=list)
    """They were held back, and this policy lets them through."""

    def take(self, result: Result, is_whole: bool) -> None:
        """`is_whole` is false when the policy or the reviewers could not be read at all."""
        claims = [_tidied(claim) for claim in result.run.claims if claim.reviewer != AUDIT]
        repeats = repeats_among(claims, self.earlier, self.news)
        held = {index: old for index, old in repeats.items() if old.place == Place.FILTERED}
        fresh = {i: claim for i, claim in enumerate(claims) if i not in repeats or i in held}
        for index, reason in zip(fresh, self._reasons(fresh.values()), strict=True):
            if (old := held.get(index)) and is_whole and not reason:
                self.replaced.append(old)
                del repeats[index]
            if index not in repeats:
                self.new.append(self._finding(claims[index], reason))
        for index, old in repeats.items():
            self._confirm(old, claims[index])
        still = {old.key for _, old in self.repeated}
        self.earlier = [old for old in self.earlier if old not in self.replaced]
        for old in self.earlier:
            if old.state == State.OPEN and old.key not in still and is_whole:
                self._close_if_over(old, result)
            if old.state == State.OPEN and self._level(old.claim) == Level.BLOCKING:
                old.level = Level.BLOCKING

    def _reasons(self, claims: Collection[Claim]) -> list[str]:
        """A cap counts all of a request's comments. At the same severity, the posted ones stay."""
        shown = [
            old.claim for old in self.earlier if old.place not in (Place.CAPPED, Place.FILTERED)
        ]
        before = [facts_of(claim, "", None)._replace(confidence=2) for claim in shown]
        facts = [facts_of(claim, "", self.plan.changed_lines) for claim in claims]
        own = [claim.hidden_because or self._refusal(claim) for claim in claims]
        hidden = {index for index, reason in enumerate(own) if reason}
        sieved = Sieve(self.plan.policy.noise_filter).reasons([*facts, *before], hidden)
        return [first or second for first, second in zip(own, sieved, strict=False)]

    def _refusal(self, claim: Claim) -> str:
        """Anyone can refuse in a reply, so that alone never silences what would block."""
        refusals = self.refusals
        if self._level(claim) == Level.BLOCKING:
            ids = [one.id for one in refusals if one.path == claim.path]
            ended = BotFinding.objects.filter(finding_id__in=ids, state=State.DISMISSED)
            sure = set(ended.filter(level=Level.BLOCKING).values_list("finding_id", flat=True))
            refusals = [one for one in refusals if one.basis == Basis.MANUAL or one.id in sure]
        if not (found := refusal_of(claim, refusals)):
            return ""
        return f"refused in #{found.pull_request}" if found.pull_request else "refused before"

    def _level(self, claim: Claim) -> BotFinding.Level:
        if is_blocking(claim, self.plan.mode):
            return Level.BLOCKING
        return Level.NIT if claim.severity == Severity.LOW else Level.SHOULD_FIX

    def _finding(self, claim: Claim, reason: str) -> BotFinding:
        # The key follows from the claim, so that a restored database knows its comments again.
        about = claim.reviewer, claim.path, claim.code, claim.message
        key = next(k for n in count() if (k := digest(*about, n)[:6]) not in self.keys_in_use)
        self.keys_in_use.add(key)
        place = Place.CAPPED if reason.startswith(_CAPS) else Place.FILTERED
        return BotFinding(
            key=key,
            data=claim.model_dump(mode="json", exclude_defaults=True),
            level=self._level(claim),
            place=place if reason else Place.DUE,
            held_because=reason,
            commit=self.head,
            **claim.model_dump(include={"path", "line_start", "line_end"}),
        )

    def _confirm(self, old: BotFinding, claim: Claim) -> None:
        self.repeated.append((claim, old))
        old.line_start, old.line_end, old.is_edited = claim.line_start, claim.line_end, False
        if claim.code != old.claim.code:
            old.data |= {"code": claim.code, "replacement": claim.replacement}
        if old.state in (State.FIXED, State.GONE):
            old.reopen()
        if old.state == State.OPEN and claim.is_dismissed and old.place != Place.FILTERED:
            old.end(State.DISMISSED, "", claim.statements[0].text)
        elif old.state == State.OPEN and self._level(claim) == Level.BLOCKING:
            old.level = Level.BLOCKING

    def _close_if_over(self, old: BotFinding, result: Result) -> None:
        """Silence about lines that nobody touched is no fix, or asking again would clear them."""
        file = next((file for file in self.plan.files if file.path == old.path), None)
        is_rule = old.claim.reviewer_kind == ReviewerKind.TOOL
        is_answered = is_rule or (self.plan.reviewers and old.path not in result.unreviewed)
        is_called_fixed = old.key in result.fixed and old.path in self.news
        if not file or file.is_deleted:
            old.end(State.FIXED if old.is_edited else State.GONE, self.head)
        elif path_matcher(self.plan.policy.noise_filter.ignore_files)(old.path) and not is_rule:
            old.end(State.GONE, self.head)
        elif is_answered and (old.is_edited or is_called_fixed):
            old.end(State.FIXED, self.head)
        elif is_rule:
            old.end(State.GONE, self.head)


def _tidied(claim: Claim) -> Claim:
    """The engine's filter knew nothing of the earlier comments, so its choice is made again."""
    message = inert.plain(claim.message[:MAX_MESSAGE_CHARS]) or "(no text)"
    return claim.model_copy(
        update={"message": message, "suppressed": False, "suppressed_reason": ""}
    )


def claims_of(findings: Iterable[BotFinding]) -> tuple[Claim, ...]:
    """As a report has them. One that nobody was shown counts in no rate."""
    return tuple(
        finding.claim.model_copy(update={"suppressed": True, "suppressed_reason": reason})
        if (reason := finding.held_because) and not finding.claim.is_dismissed
        else finding.claim
        for finding in findings
    )
