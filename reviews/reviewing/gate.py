"""Apply a policy's noise filter to reports, and decide which findings block."""

from collections.abc import Sequence

from reviews.domain.findings.completion import overall_status
from reviews.domain.findings.records import Claim, RunRecord, RunStatus, reviewer_of
from reviews.domain.findings.taxonomy import ReviewerKind, Severity
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.policy.noise import Facts, Sieve, change_of
from reviews.domain.policy.schema import Mode, Policy


def gated(runs: Sequence[RunRecord], policy: Policy) -> RunRecord:
    """Combine the runs into one, with each finding marked as kept or held back.

    A finding that its report already held back stays held back.
    """
    candidates: list[Claim] = []
    facts: list[Facts] = []
    already_held: list[Claim] = []
    for index, run in enumerate(runs):
        change = change_of(run.pull_request, run.commit, index)
        for reported in run.claims:
            if reported.absent:
                continue
            claim = _completed(reported, run, keeps_trace=index == 0)
            if claim.suppressed:
                already_held.append(claim)
            else:
                candidates.append(claim)
                facts.append(facts_of(claim, change, run.changed_lines))
    dismissed = {index for index, claim in enumerate(candidates) if claim.is_dismissed}
    reasons = Sieve(policy.noise_filter).reasons(facts, dismissed)
    claims = [
        claim.model_copy(update={"suppressed": bool(reason), "suppressed_reason": reason})
        for claim, reason in zip(candidates, reasons, strict=True)
    ]
    first = runs[0] if runs else RunRecord(tool="ocr-web")
    return first.model_copy(
        update={
            "claims": (*claims, *already_held),
            "status": worst_status(runs),
            "warnings": tuple(warning for run in runs for warning in run.warnings),
            "policy_version": policy.version or first.policy_version,
        }
    )


def worst_status(runs: Sequence[RunRecord]) -> RunStatus:
    return overall_status(runs)


def is_blocking(claim: Claim, mode: Mode, floor: Severity | None = None) -> bool:
    """Whether the claim fails a build or a check. `floor` overrides the mode's `fail_on`.

    A finding that is held back, or that a person dismissed in the source, never blocks.
    """
    floor = floor or mode.fail_on
    if not floor or claim.hidden_because or claim.severity.rank < floor.rank:
        return False
    is_alone = claim.reviewer_kind == ReviewerKind.AI and len(set(claim.agreed_by)) < 2
    return not (mode.require_agreement and is_alone)


def blocks(run: RunRecord, floor: Severity, mode: Mode | None = None) -> bool:
    return any(is_blocking(claim, mode or Mode.model_construct(), floor) for claim in run.claims)


def _completed(claim: Claim, run: RunRecord, keeps_trace: bool) -> Claim:
    category = claim.category or infer_category(claim.message, claim.path, claim.rule)
    known = {"category": category, "reviewer": reviewer_of(claim, run)}
    return claim.model_copy(update=known if keeps_trace else known | {"step": ""})


def facts_of(claim: Claim, change: str, changed_lines: int | None) -> Facts:
    """The fields of a claim that the noise filter looks at."""
    return Facts(
        change=change,
        reviewer_kind=claim.reviewer_kind,
        reviewer=claim.reviewer,
        category=claim.category or "",
        severity=claim.severity,
        rule=claim.rule,
        path=claim.path,
        line_start=claim.line_start,
        message=claim.message,
        code=claim.code,
        suggestion=claim.suggestion,
        replacement=claim.replacement,
        confidence=claim.confidence,
        changed_lines=changed_lines,
    )
