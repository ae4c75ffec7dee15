"""Carry out a `Plan`: run the rules and the reviewers, then merge and filter their findings."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord, RunStatus
from reviews.domain.redaction import redact
from reviews.domain.review.consensus import likeness, merged
from reviews.domain.review.situation import Result
from reviews.formats.model_answer import MAX_RISKS, MAX_SUMMARY_CHARS
from reviews.formats.reports.native import TOOL
from reviews.reviewing.asking import Ask
from reviews.reviewing.gate import gated
from reviews.reviewing.plan import Plan
from reviews.reviewing.rules import audits, found_by_rules
from reviews.reviewing.work import Work, step


def review(plan: Plan, ask: Ask, **about: Any) -> RunRecord:
    """Like `carry_out`, but returns only the run."""
    return carry_out(plan, ask, **about).run


def carry_out(plan: Plan, ask: Ask, **about: Any) -> Result:
    """Run the review. `ask` makes each model call, and `about` sets fields such as `commit`."""
    started, began = time.monotonic(), datetime.now(UTC)
    steps: list[Event] = []
    ruled = _traced(found_by_rules(plan.files, plan.policy.patterns), steps)
    audited = _traced(audits(plan.files), steps)
    with ThreadPoolExecutor(len(plan.reviewers) or 1) as pool:
        done = list(pool.map(lambda name: Work(name, plan).run(ask), plan.reviewers))
    claims = [*merged([*ruled, *(claim for work in done for claim in work.claims)]), *audited]
    steps += (event for work in done for event in work.steps)
    if agreed := [f"{', '.join(c.agreed_by)}: {c.message}" for c in claims if c.agreed_by]:
        steps.append(step(EventKind.CONSENSUS, body="\n".join(agreed)))
    failures = [*plan.gaps, *(failure for work in done for failure in work.failures)]
    status = RunStatus.PARTIAL if failures else RunStatus.COMPLETE
    if plan.packets and not any(work.answers for work in done):
        status = RunStatus.FAILED
    # A written trace numbers its lines, and its first is the start.
    keys = {event.key: str(number) for number, event in enumerate(steps, 1)}
    run = RunRecord(
        **{"key": uuid4().hex, **about},
        tool=TOOL,
        status=status if plan.files else RunStatus.SKIPPED,
        summary=_summary(done),
        warnings=(*failures, *plan.notes) if plan.files else ("The diff is empty.",),
        started_at=began,
        duration_ms=int(1000 * (time.monotonic() - started)),
        mode=plan.mode_name,
        changed_lines=plan.changed_lines,
        claims=tuple(claim.model_copy(update={"step": keys[claim.step]}) for claim in claims),
        events=tuple(event.model_copy(update={"key": keys[event.key]}) for event in steps),
    )
    concerns = (risk for work in done for answer in work.answers for risk in answer.risks)
    return Result(
        gated([run], plan.policy),
        unreviewed=plan.left_out.union(plan.short_handed, *(work.unreviewed for work in done)),
        fixed=_fixed(plan, done),
        summary=run.summary,
        concerns=tuple(dict.fromkeys(concerns))[:MAX_RISKS],
        risks=plan.risks,
    )


def _traced(claims: Iterable[Claim], steps: list[Event]) -> list[Claim]:
    """Add a trace step for each rule that found something, and link its claims to it."""
    by_rule: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_rule[claim.reviewer].append(claim)
    traced: list[Claim] = []
    for rule, found in by_rule.items():
        places = "\n".join(f"{claim.path}:{claim.line_start or 0}" for claim in found)
        steps.append(step(EventKind.TEXT, title=rule, body=redact(f"{found[0].message}\n{places}")))
        traced += (claim.model_copy(update={"step": steps[-1].key}) for claim in found)
    return traced


def _summary(done: Sequence[Work]) -> str:
    """The first reviewer's summary of the change. The others would only repeat it."""
    said = (" ".join(dict.fromkeys(a.summary for a in work.answers if a.summary)) for work in done)
    return next(filter(None, said), "")[:MAX_SUMMARY_CHARS]


def _fixed(plan: Plan, done: Sequence[Work]) -> frozenset[str]:
    """The IDs of earlier findings that a reviewer called fixed and none reported again."""
    called = {id for work in done for id in work.fixed}
    claims = [claim for work in done for claim in work.claims]
    return frozenset(
        old.id
        for old in plan.situation.standing
        if old.id in called and not any(c.path == old.path and likeness(c, old) for c in claims)
    )
