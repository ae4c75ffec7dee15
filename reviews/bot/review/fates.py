"""Update the earlier findings after a new review: still open, fixed, gone or reopened."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.crypto import salted_hmac

from reviews.bot.models import BotFinding
from reviews.bot.review.repeats import MODELS, finders_of
from reviews.domain.findings.records import Claim
from reviews.domain.findings.taxonomy import Severity
from reviews.domain.policy.values import path_matcher
from reviews.domain.redaction import MARK
from reviews.domain.review.change import ChangedFile
from reviews.domain.review.situation import Result
from reviews.reviewing.gate import is_blocking
from reviews.reviewing.plan import Plan

Level, Place, State = BotFinding.Level, BotFinding.Place, BotFinding.State


@dataclass
class Fates:
    """The rules for what one review's result means for an earlier finding."""

    plan: Plan
    result: Result
    head: str
    changed_in: int
    """The id of the latest run that was sent new code, which may be this one."""

    @cached_property
    def files(self) -> dict[str, ChangedFile]:
        return {file.path: file for file in self.plan.files if not file.is_deleted}

    def level_of(self, claim: Claim) -> BotFinding.Level:
        if is_blocking(claim, self.plan.mode):
            return Level.BLOCKING
        return Level.NIT if claim.severity == Severity.LOW else Level.SHOULD_FIX

    def secret_in(self, claim: Claim) -> str:
        """A keyed hash of the secret in a claim's lines, to compare it without storing it."""
        if MARK not in claim.code or not claim.line_start:
            return ""
        file = self.files[claim.path]
        numbers = file.within(claim.line_start, claim.line_end or claim.line_start)
        raw = "".join("".join(file.shown[number].raw.split()) for number in numbers)
        return salted_hmac("bot secret", raw, algorithm="sha256").hexdigest()[:16]

    def raised_again(self, old: BotFinding, claim: Claim) -> None:
        """Update a finding that this review reported again, and reopen it if it had ended.

        A dismissed finding is reopened only if its secret changed, or if it now blocks and was not
        dismissed by someone who may lift a block.
        """
        old.line_start, old.line_end, old.is_edited = claim.line_start, claim.line_end, False
        if claim.code != old.claim.code:
            old.data |= {"code": claim.code, "replacement": claim.replacement}
        was_secret, old.secret = old.secret, self.secret_in(claim)
        blocks = self.level_of(claim) == Level.BLOCKING
        if old.state != State.OPEN and (
            old.state != State.DISMISSED
            or was_secret != old.secret
            or (blocks and not old.is_dismissed_by_writer and not old.is_dismissed_by_verdict)
        ):
            old.reopen()
        if old.state == State.OPEN and claim.is_dismissed and old.place != Place.FILTERED:
            old.end(State.DISMISSED, "", claim.statements[0].text)
        elif old.state == State.OPEN and blocks:
            old.level = Level.BLOCKING

    def not_raised(self, old: BotFinding) -> None:
        """Close a finding that this review did not report, if it was fixed or no longer applies.

        Silence about untouched lines is not a fix. Otherwise repeated reviews would clear any
        finding.
        """
        file, by_model = self.files.get(old.path), MODELS in finders_of(old.claim)
        is_ignored = path_matcher(self.plan.policy.noise_filter.ignore_files)(old.path)
        if not file or _is_taken_back(old, file):
            old.end(State.FIXED if old.is_edited else State.GONE, self.head)
        elif by_model and is_ignored:
            old.end(State.GONE, self.head)
        elif file.is_binary or (by_model and not self._is_answered(file)):
            return
        elif old.is_edited or (old.key in self.result.fixed and old.run_id < self.changed_in):
            old.end(State.FIXED, self.head)
        elif not by_model:
            old.end(State.GONE, self.head)

    def _is_answered(self, file: ChangedFile) -> bool:
        is_sent = bool(self.plan.reviewers) and not file.holds_secrets
        return is_sent and file.path not in self.result.unreviewed


def _is_taken_back(old: BotFinding, file: ChangedFile) -> bool:
    """Whether the part of the diff that the finding's comment was on has been reverted."""
    if old.place != Place.LINE or not old.line_start or old.is_edited or file.is_binary:
        return False
    return not file.within(old.line_start, old.line_end or old.line_start)
