"""Gather what a review's summary will say."""

from collections.abc import Sequence

from reviews.bot.records import Overview
from reviews.domain.findings.records import EventKind
from reviews.domain.review.situation import Result
from reviews.formats.output.annotated import AUDIT
from reviews.reviewing.plan import Plan

MAX_EARLIER_CONCERNS = 5


def overview_of(
    plan: Plan, result: Result, earlier: Overview, gaps: Sequence[str], has_policy: bool
) -> Overview:
    """Combine this review's summary and risks with those of the earlier review.

    A model that saw only the latest push does not replace the summary of the whole change.
    """
    said = earlier.model_dump(include={"summary", "update", "concerns", "earlier_concerns"})
    has_answer = any(step.kind == EventKind.ANSWER for step in result.run.events)
    if has_answer and plan.situation.only is None:
        said = {"summary": result.summary or earlier.summary, "concerns": result.concerns}
    elif has_answer:
        older = dict.fromkeys([*earlier.concerns, *earlier.earlier_concerns])
        said |= {"update": result.summary, "concerns": result.concerns}
        others = [concern for concern in older if concern not in result.concerns]
        said["earlier_concerns"] = others[:MAX_EARLIER_CONCERNS]
    audited = (claim.path for claim in result.run.claims if claim.reviewer == AUDIT)
    risks = dict(result.risks)
    risks |= {path: "it changes configuration" for path in audited if path not in risks}
    signs = [line.sign for file in plan.files for _, line in file.changes()]
    return Overview(
        **said,
        risks=tuple(risks.items()),
        files=len(plan.files),
        added=signs.count("+"),
        removed=signs.count("-"),
        notes=tuple(plan.notes),
        gaps=tuple(gaps),
        fail_on=plan.mode.fail_on or "",
        has_policy=has_policy,
    )
