"""Apply a policy to a run."""

from collections.abc import Sequence

from reviews.domain.findings.completion import overall_status
from reviews.domain.findings.records import Claim, RunRecord, RunStatus, reviewer_of
from reviews.domain.findings.taxonomy import ReviewerKind, Severity
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.policy.noise import Facts, Sieve, change_of
from reviews.domain.policy.schema import Mode, Policy


def gated(runs: Sequence[RunRecord], policy: Policy) -> RunRecord:
    """The runs as one, with each finding kept or held back. What was held back before stays so."""
    pairs = [
        (
            _completed(claim, run, keeps_trace=not index),
            change_of(run.pull_request, run.commit, index),
            run.changed_lines,
        )
        for index, run in enumerate(runs)
        for claim in run.claims
        if not claim.absent
    ]
    shown = [pair for pair in pairs if not pair[0].suppressed]
    dismissed = {index for index, (claim, *_) in enumerate(shown) if claim.is_dismissed}
    reasons = Sieve(policy.noise_filter).reasons([facts_of(*pair) for pair in shown], dismissed)
    claims = [
        claim.model_copy(update={"suppressed": bool(reason), "suppressed_reason": reason})
        for (claim, *_), reason in zip(shown, reasons, strict=True)
    ]
    first = runs[0] if runs else RunRecord(tool="ocr-web")
    return first.model_copy(
        update={
            "claims": (*claims, *(claim for claim, *_ in pairs if claim.suppressed)),
            "status": worst_status(runs),
            "warnings": tuple(warning for run in runs for warning in run.warnings),
            "policy_version": policy.version or first.policy_version,
        }
    )


def worst_status(runs: Sequence[RunRecord]) -> RunStatus:
    return overall_status(runs)


def is_blocking(claim: Claim, mode: Mode, floor: Severity | None = None) -> bool:
    """`floor` takes the place of the mode's `fail_on`.

    A finding that is held back, or that a person has disputed in the source, blocks nothing.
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
    return Facts._make([change, *(getattr(claim, n) for n in Facts._fields[1:-1]), changed_lines])
