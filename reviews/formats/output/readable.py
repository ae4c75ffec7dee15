"""Text for a terminal, and Markdown for a pull request."""

import re

from reviews.domain.findings.records import Claim, RunRecord, RunStatus
from reviews.domain.findings.titles import title_of


def _place(claim: Claim) -> str:
    return f"{claim.path}:{claim.line_start}" if claim.line_start else claim.path or "(no file)"


def _graded(claim: Claim) -> str:
    return f"{claim.severity}, confirmed" if claim.is_confirmed else claim.severity


def _split(run: RunRecord) -> tuple[list[Claim], list[Claim], str]:
    ordered = sorted(run.claims, key=lambda c: (-c.severity.rank, c.path, c.line_start or 0))
    kept = [claim for claim in ordered if not claim.hidden_because]
    held = [claim for claim in ordered if claim.hidden_because]
    total = f"{len(kept)} kept, {len(held)} held back."
    if run.status == RunStatus.SKIPPED:
        total += " There was nothing to review."
    elif run.status != RunStatus.COMPLETE:
        total += f" The review's status is {run.status}, so the change may have more problems."
    return kept, held, total


def text(run: RunRecord) -> str:
    kept, held, total = _split(run)
    lines = []
    for claim in kept:
        lines.append(
            f"{_place(claim)}  {_graded(claim)} {claim.category}  "
            f"({', '.join(claim.agreed_by) or claim.reviewer})"
        )
        said = "\n".join(filter(None, [claim.message, claim.suggestion, claim.replacement]))
        lines += [*(f"    {line}" for line in said.split("\n")), ""]
    lines += (f"held back  {_place(c)}  {title_of(c.message)}  [{c.hidden_because}]" for c in held)
    lines += [*(f"warning: {warning}" for warning in run.warnings), total]
    # A finding must not start a line of its own, or pass for a CI runner's command.
    whole = (re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)
    return "\n".join(re.sub(r"^\s*:(?=:)|##(?=(?:vso)?\[)", r"\g<0> ", line) for line in whole)


def inert(words: str) -> str:
    """One line of Markdown that shows these words: no markup, link or mention."""
    escaped = re.sub(r"[\\`*_\[\]<>|#!&~]", r"\\\g<0>", " ".join(words.split()))
    return escaped.replace("@", "@\u200b")


def markdown(run: RunRecord) -> str:
    kept, held, total = _split(run)
    lines = ["## Review", "", total, "", *(f"> {inert(warning)}\n" for warning in run.warnings)]
    for c in kept:
        lines.append(f"- **{_graded(c)}** {c.category} · {inert(_place(c))}: {inert(c.message)}")
        lines += (f"  - {inert(advice)}" for advice in (c.suggestion, c.replacement) if advice)
    if held:
        lines += ["", "<details><summary>Held back</summary>", ""]
        lines += (
            f"- {inert(_place(c))}: {inert(title_of(c.message))} ({inert(c.hidden_because)})"
            for c in held
        )
        lines += ["", "</details>"]
    return "\n".join(lines)
