"""Write the one comment that sums up a pull request's review."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from reviews.bot import inert
from reviews.bot.models import BotFinding, BotRequest, BotRun
from reviews.bot.records import Overview
from reviews.bot.telling.comments import LEVELS
from reviews.domain.findings.taxonomy import Severity
from reviews.domain.findings.titles import heading_of
from reviews.domain.policy.schema import PATH
from reviews.domain.wording import counted
from reviews.forges.posting import Check, CheckState
from reviews.formats.bots import own

Place, State = BotFinding.Place, BotFinding.State
# With each line's own limit, these keep the summary under GitHub's 65,536 characters.
MAX_FINDINGS_CHARS, MAX_LISTED, MAX_RISKS = 30_000, 10, 5
PAUSED = "Reviews are paused. `/ocr review` starts them again."
_SIGNS = {
    CheckState.PASSED: "✅",
    CheckState.FAILED: "❌",
    CheckState.ERROR: "⚠️",
    CheckState.PENDING: "⏸️",
}


@dataclass
class Summary:
    """The bot's summary comment for one pull request. `text` is its Markdown."""

    request: BotRequest
    run: BotRun
    findings: Sequence[BotFinding]
    check: Check
    refused: Container[str] = ()
    """The IDs of the findings that a reply has rejected."""

    @cached_property
    def overview(self) -> Overview:
        return Overview.model_validate(self.run.overview)

    @property
    def text(self) -> str:
        overview = self.overview
        risky = [f"{inert.code(path)}: {reason}." for path, reason in overview.risks]
        older = (
            f"{inert.line(said)} (noted at an earlier commit)" for said in overview.earlier_concerns
        )
        entries = list(map(_entry, self._open()))
        fitting = sum(size <= MAX_FINDINGS_CHARS for size in accumulate(map(len, entries)))
        parts = (
            f"{own.marker('summary')}\n### {_SIGNS[self.check.state]} {self.check.description}",
            self._waiting(),
            _listed("What was not reviewed", list(map(inert.line, overview.gaps))),
            self._next_try(),
            *self._what_changed(),
            _listed("Open findings", entries, fitting),
            _listed("Risks", [*map(inert.line, overview.concerns), *older]),
            _listed("Where a person should look", risky, MAX_RISKS),
            " ".join(self._counts()),
            _listed("Left out on purpose", list(map(inert.line, overview.notes)), MAX_RISKS),
            f"<sub>{' '.join(self._small_print())}</sub>",
        )
        return "\n\n".join(filter(None, parts))

    def _waiting(self) -> str:
        if self.request.is_paused:
            return PAUSED
        if self.request.skip:
            why = BotRequest.Skip(self.request.skip).label
            return f"The newest commit was skipped. {why} `/ocr review` asks for a review."
        return ""

    def _next_try(self) -> str:
        if not self.overview.gaps:
            return ""
        if self.run.retry_at:
            return "This will be tried again. `/ocr review` tries it now."
        if any(gap.startswith("Skipped ") for gap in self.overview.gaps):
            return (
                "`/ocr review` goes on with the rest. To leave out a file that needs no review, "
                "first add it to `ignore_files` in the base branch's policy."
            )
        return "`/ocr review` tries it again."

    def _what_changed(self) -> Iterator[str]:
        overview = self.overview
        if overview.files:
            size = f"{counted(overview.files, 'file')}, +{overview.added:,} −{overview.removed:,}"
            yield f"**What changed** ({size})" + _after_colon(overview.summary)
        yield overview.update and "**Latest push**" + _after_colon(overview.update)

    def _open(self) -> list[BotFinding]:
        """The open findings to list: blocking ones first, then those with no line comment."""
        shown = (Place.LINE, Place.SUMMARY, Place.DUE)
        standing = (f for f in self.findings if f.state == State.OPEN and not self._is_refused(f))
        listed = (f for f in standing if f.place in shown)
        capped = (f for f in self.findings if f.is_blocking and f.place == Place.CAPPED)
        order = list(LEVELS)
        return sorted(
            [*listed, *capped],
            key=lambda f: (not f.is_blocking, f.place == Place.LINE, order.index(f.level)),
        )

    def _is_refused(self, finding: BotFinding) -> bool:
        is_open = finding.state == State.OPEN and finding.is_posted
        return is_open and finding.finding_id in self.refused and not finding.is_blocking

    def _counts(self) -> Iterator[str]:
        ended = Counter(f.state for f in self.findings if f.is_posted)
        held = Counter(f.place for f in self.findings if f.state == State.OPEN)
        for number, words in (
            (ended[State.FIXED], "Fixed: {}."),
            (ended[State.DISMISSED], "Dismissed: {}."),
            (sum(map(self._is_refused, self.findings)), "Refused in a reply: {}."),
            (held[Place.FILTERED], "Held back by the policy or an earlier refusal: {}."),
            (held[Place.CAPPED], "Held back by the cap: {}, which `/ocr more` posts."),
        ):
            if number:
                yield words.format(counted(number, "finding"))
        if not held[Place.FILTERED] + held[Place.CAPPED]:
            yield "Nothing was held back."

    def _small_print(self) -> Iterator[str]:
        run, overview = self.run, self.overview
        version = f" of policy version {run.policy_version}" if run.policy_version else ""
        mode = f" in the mode {inert.code(run.mode)}{version}" if run.mode else ""
        yield f"ocr-web looked at commit {run.commit[:7]}{mode}."
        if overview.fail_on:
            yield f"Findings block from {overview.fail_on} severity up."
            if any(finding.claim.severity == Severity.UNKNOWN for finding in self._open()):
                yield "A finding that its reviewer gave no severity never blocks."
        elif run.state == BotRun.State.COMPLETE:
            cause = "The mode has no `fail_on`" if overview.has_policy else f"There is no `{PATH}`"
            yield f"{cause}, so no new finding blocks."
        if any(finding.is_blocking for finding in self.findings):
            yield "If one was fixed on other lines, `/ocr review` has it checked."
            yield "Someone with write access can dismiss them with `/ocr dismiss REASON`."
        if self.check.url:
            yield f"[Details]({self.check.url})"


def _after_colon(said: str) -> str:
    return said and f": {inert.line(said, 1500)}"


def _listed(title: str, items: Sequence[str], most: int = MAX_LISTED) -> str:
    rest = [f"And {len(items) - most:,} more."] if len(items) > most else []
    lines = "\n".join(f"- {item}" for item in [*items[:most], *rest])
    return lines and f"**{title}**\n\n{lines}"


def _entry(finding: BotFinding) -> str:
    place = finding.path + (f":{finding.line_start}" if finding.line_start else "")
    where, level = inert.code(place) if place else "the change", LEVELS[finding.level]
    if finding.place == Place.LINE:
        where = f"[{where}](<{finding.url}>)" if finding.url else where
        return f"**{level}** in {where}: {inert.line(heading_of(finding.claim.message))}"
    said = inert.line(f"{finding.claim.message} {finding.claim.suggestion}", 1000)
    return f"**{level}** in {where} (`{finding.key}`): {said}"
