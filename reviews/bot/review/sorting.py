"""Split a review's claims into repeats and new findings, and filter the new ones."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count

from reviews.bot import inert
from reviews.bot.models import BotFinding
from reviews.bot.review.fates import Fates
from reviews.bot.review.refusals import Refusals
from reviews.bot.review.repeats import repeats_among
from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import Claim
from reviews.domain.policy.noise import Sieve
from reviews.formats.output.annotated import AUDIT
from reviews.reviewing.gate import facts_of

Level, Place, State = BotFinding.Level, BotFinding.Place, BotFinding.State
MAX_MESSAGE_CHARS = 8000
_CAPS = "max_nits:", "max_comments_per_pr:"


@dataclass
class Sorting:
    """Works out the pull request's findings after one review. Call `take`, then read `new`."""

    fates: Fates
    earlier: list[BotFinding]
    """Already followed to the new commit. They are changed in place, and nothing is saved."""
    news: Mapping[str, Collection[int]]
    refusals: Refusals
    keys_in_use: set[str]
    new: list[BotFinding] = field(default_factory=list)
    repeated: list[tuple[Claim, BotFinding]] = field(default_factory=list)
    replaced: list[BotFinding] = field(default_factory=list)
    """They were held back, and the filter now lets them through as new findings."""

    def take(self, is_whole: bool) -> None:
        """Match the claims with earlier findings, update those, and build the new findings.

        `is_whole` is false when the policy or the reviewers file could not be read. No earlier
        finding is then closed for being absent.
        """
        claims = [
            self._tidied(one) for one in self.fates.result.run.claims if one.reviewer != AUDIT
        ]
        repeats = repeats_among(claims, self.earlier, self.news)
        for index, old in repeats.items():
            self.repeated.append((claims[index], old))
            self.fates.raised_again(old, claims[index])
        again = {old.key: claim for claim, old in self.repeated}
        for old in self.earlier:
            if old.state == State.OPEN and old.key not in again and is_whole:
                self.fates.not_raised(old)
            if old.state == State.OPEN and self.fates.level_of(old.claim) == Level.BLOCKING:
                old.level = Level.BLOCKING
        # The change may have grown, or the policy changed, since these were held back.
        held = [old for old in self.earlier if is_whole and _is_held(old)]
        fresh = [claim for index, claim in enumerate(claims) if index not in repeats]
        candidates = [*fresh, *(again.get(old.key) or _as_it_stands(old) for old in held)]
        olds = [*[None] * len(fresh), *held]
        for claim, was, reason in zip(candidates, olds, self._reasons(candidates), strict=True):
            if not was or not reason or reason.startswith(_CAPS):
                self.new.append(self._finding(claim, reason))
                self.replaced += [was] if was else []
        gone = {old.key for old in self.replaced}
        self.earlier = [old for old in self.earlier if old.key not in gone]
        self.repeated = [(claim, old) for claim, old in self.repeated if old.key not in gone]

    def _tidied(self, claim: Claim) -> Claim:
        """Normalise a claim's text, and clear the result of the engine's noise filter.

        The engine did not know about the earlier comments, so `_reasons` filters again.
        """
        message = inert.plain(claim.message[:MAX_MESSAGE_CHARS]) or "(no text)"
        # A mark in the code waives a secret, and only someone with write access may do that.
        waivers = () if self.fates.plan.situation.is_untrusted else claim.statements
        kept = {"suppressed": False, "suppressed_reason": "", "statements": waivers}
        return claim.model_copy(update={"message": message, **kept})

    def _reasons(self, claims: Collection[Claim]) -> list[str]:
        """For each claim, the reason to hold it back, or an empty string.

        Comment limits count the earlier comments too. At equal severity, those keep their places.
        """
        plan, held = self.fates.plan, (Place.CAPPED, Place.FILTERED)
        shown = (old.claim for old in self.earlier if old.place not in held)
        before = [facts_of(claim, "", None)._replace(confidence=2) for claim in shown]
        facts = [facts_of(claim, "", plan.changed_lines) for claim in claims]
        own = [claim.hidden_because or self.refusals.reason_against(claim) for claim in claims]
        hidden = {index for index, reason in enumerate(own) if reason}
        sieved = Sieve(plan.policy.noise_filter).reasons([*facts, *before], hidden)
        return [first or second for first, second in zip(own, sieved, strict=False)]

    def _finding(self, claim: Claim, reason: str) -> BotFinding:
        # The key follows from the claim, so that a restored database knows its comments again.
        about = claim.reviewer, claim.path, claim.code, claim.message
        key = next(k for n in count() if (k := digest(*about, n)[:6]) not in self.keys_in_use)
        self.keys_in_use.add(key)
        place = Place.CAPPED if reason.startswith(_CAPS) else Place.FILTERED
        return BotFinding(
            key=key,
            data=claim.model_dump(mode="json", exclude_defaults=True),
            level=self.fates.level_of(claim),
            place=place if reason else Place.DUE,
            held_because=reason,
            secret=self.fates.secret_in(claim),
            commit=self.fates.head,
            **claim.model_dump(include={"path", "line_start", "line_end"}),
        )


def _is_held(old: BotFinding) -> bool:
    return (old.state, old.place, old.is_edited) == (State.OPEN, Place.FILTERED, False)


def _as_it_stands(old: BotFinding) -> Claim:
    where = {name: getattr(old, name) for name in ("path", "line_start", "line_end")}
    return old.claim.model_copy(update={**where, "step": ""})


def claims_of(findings: Iterable[BotFinding]) -> tuple[Claim, ...]:
    """The findings as claims for a report. Held-back ones are marked, so rates omit them."""
    return tuple(
        finding.claim.model_copy(update={"suppressed": True, "suppressed_reason": reason})
        if (reason := finding.held_because) and not finding.claim.is_dismissed
        else finding.claim
        for finding in findings
    )
