"""Carry out a plan: rules, then reviewers in parallel, then one merged and gated run."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from reviews.domain.errors import UnreadableFile, UserError
from reviews.domain.findings.paths import relative_paths
from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord, RunStatus
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.redaction import redact
from reviews.domain.review.consensus import merged
from reviews.formats import model_answer
from reviews.formats.reports.native import TOOL
from reviews.reviewing.asking import Ask, Declined, Reply
from reviews.reviewing.gate import gated
from reviews.reviewing.plan import Plan
from reviews.reviewing.rules import audits, found_by_rules


@dataclass
class _Work:
    """What one reviewer did."""

    name: str
    plan: Plan
    claims: list[Claim] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    answered: int = 0

    def run(self, ask: Ask) -> "_Work":
        for packet in self.plan.packets:
            subject = ",".join(packet.paths)
            self._log(EventKind.PROMPT, subject=subject, body=packet.text)
            try:
                reply = ask(self.plan.reviewers[self.name], packet)
            except Declined as error:
                self._fail(str(error))
                continue
            except UserError as error:
                # One that cannot be reached would make every further request wait as long.
                self._fail(str(error))
                break
            cost = reply.model_dump(include={"tokens_in", "tokens_out", "duration_ms"})
            self._log(EventKind.ANSWER, subject=subject, body=reply.text, **cost)
            if reply.missed_part_of(packet):
                self._fail(
                    f"The prompt was cut to {reply.tokens_in:,} of about {packet.tokens:,} tokens, "
                    f"so the model did not read all of {', '.join(packet.paths)}. Give it a larger "
                    "context (OLLAMA_CONTEXT_LENGTH for Ollama), or lower token_budget."
                )
            self._take(reply)
        return self

    def _take(self, reply: Reply) -> None:
        try:
            claims, problems = model_answer.read(reply.text)
        except UnreadableFile as error:
            self._fail(
                f"The answer cannot be read: {'it was cut off' if reply.is_cut_off else error}."
            )
            return
        self.answered += 1
        for problem in [*problems, *["The answer was cut off."] * reply.is_cut_off]:
            self._fail(str(problem))
        files = {file.path: file for file in self.plan.files}
        known = relative_paths((claim.path for claim in claims), files, "", is_exact=True)
        for claim in claims:
            file = files.get(known.get(claim.path, claim.path))
            first = claim.line_start or 0
            inside = file.within(first, max(first, claim.line_end or 0)) if file and first else []
            if not file or (first and not inside):
                dropped = {"body": claim.message, "result": "It points outside the diff."}
                self._log(EventKind.DROPPED, subject=f"{claim.path}:{first}", **dropped)
                continue
            own = {"reviewer": self.name, "model": self._model, "path": file.path}
            own["category"] = claim.category or infer_category(claim.message, file.path, "")
            lines = {"line_start": inside[0], "line_end": inside[-1]} if inside else {}
            code = file.code(inside[0], inside[-1]) if inside else ""
            self.claims.append(claim.model_copy(update={**own, **lines, "code": code}))

    @property
    def _model(self) -> str:
        return self.plan.reviewers[self.name].model

    def _log(self, kind: EventKind, **fields: Any) -> None:
        about = {"kind": kind, "at": datetime.now(UTC), "title": self.name, "model": self._model}
        self.steps.append(about | fields)

    def _fail(self, cause: str) -> None:
        self.failures.append(redact(f"{self.name}: {cause}"))
        self._log(EventKind.ERROR, body=self.failures[-1])


def review(plan: Plan, ask: Ask, **about: Any) -> RunRecord:
    """`about` gives the run's commit, branch and pull request."""
    started, began = time.monotonic(), datetime.now(UTC)
    claims = list(found_by_rules(plan.files, plan.policy.patterns))
    with ThreadPoolExecutor(len(plan.reviewers) or 1) as pool:
        done = list(pool.map(lambda name: _Work(name, plan).run(ask), plan.reviewers))
    claims = [*merged([*claims, *(c for work in done for c in work.claims)]), *audits(plan.files)]
    steps = [step for work in done for step in work.steps]
    if agreed := [f"{', '.join(c.agreed_by)}: {c.message}" for c in claims if c.agreed_by]:
        steps.append({"kind": EventKind.CONSENSUS, "body": "\n".join(agreed)})
    failures = [*plan.gaps, *(failure for work in done for failure in work.failures)]
    status = RunStatus.PARTIAL if failures else RunStatus.COMPLETE
    if plan.packets and not any(work.answered for work in done):
        status = RunStatus.FAILED
    run = RunRecord(
        key=uuid4().hex,
        tool=TOOL,
        status=status if plan.files else RunStatus.SKIPPED,
        warnings=(*failures, *plan.notes) if plan.files else ("The diff is empty.",),
        started_at=began,
        duration_ms=int(1000 * (time.monotonic() - started)),
        mode=plan.mode_name,
        changed_lines=plan.changed_lines,
        claims=tuple(claims),
        events=tuple(Event(key=str(number), **step) for number, step in enumerate(steps)),
        **about,
    )
    return gated([run], plan.policy)
