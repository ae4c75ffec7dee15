"""Text for a terminal, and Markdown for a pull request."""

import re
from collections.abc import Sequence

from reviews.domain.findings.records import Claim, RunRecord, RunStatus
from reviews.domain.findings.titles import heading_of
from reviews.formats.output.sections import by_severity, sections_of


def _place(claim: Claim) -> str:
    return f"{claim.path}:{claim.line_start}" if claim.line_start else claim.path or "(no file)"


def _graded(claim: Claim) -> str:
    return f"{claim.severity}, confirmed" if claim.is_confirmed else claim.severity


def _split(run: RunRecord) -> tuple[list[Claim], str]:
    held = by_severity([claim for claim in run.claims if claim.hidden_because])
    total = f"{len(run.claims) - len(held)} kept, {len(held)} held back."
    if run.status == RunStatus.SKIPPED:
        total += " There was nothing to review."
    elif run.status != RunStatus.COMPLETE:
        total += f" The review's status is {run.status}, so the change may have more problems."
    return held, total


def _text_of(claim: Claim) -> list[str]:
    who = ", ".join(claim.agreed_by) or claim.reviewer
    said = "\n".join(filter(None, [claim.message, claim.suggestion, claim.replacement]))
    head = f"{_place(claim)}  {_graded(claim)} {claim.category}  ({who})"
    return [head, *(f"    {line}" for line in said.split("\n")), ""]


def text(run: RunRecord, asked: Sequence[str] = ()) -> str:
    """`asked` names reviewers that get a section even if they reported nothing."""
    (held, total), sections = _split(run), sections_of(run, asked)
    lines = []
    for section in sections:
        if len(sections) > 1:
            lines += [f"== {section.title}: {section.tally}", ""]
        lines += (line for claim in section.kept for line in _text_of(claim))
    lines += (
        f"held back  {_place(c)}  {heading_of(c.message)}  [{c.hidden_because}]" for c in held
    )
    lines += [*(f"warning: {warning}" for warning in run.warnings), total]
    # A finding must not start a line of its own, or pass for a CI runner's command.
    whole = (re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)
    return "\n".join(re.sub(r"^\s*:(?=:)|##(?=(?:vso)?\[)", r"\g<0> ", line) for line in whole)


def inert(words: str) -> str:
    """One line of Markdown that shows these words: no markup, link or mention."""
    escaped = re.sub(r"[\\`*_\[\]<>|#!&~]", r"\\\g<0>", " ".join(words.split()))
    return escaped.replace("@", "@\u200b")


def _markdown_of(c: Claim) -> list[str]:
    head = f"- **{_graded(c)}** {c.category} · {inert(_place(c))}: {inert(c.message)}"
    return [head, *(f"  - {inert(advice)}" for advice in (c.suggestion, c.replacement) if advice)]


def markdown(run: RunRecord, asked: Sequence[str] = ()) -> str:
    held, total = _split(run)
    blocks = ["## Review", total, *(f"> {inert(warning)}" for warning in run.warnings)]
    for section in (sections := sections_of(run, asked)):
        needs_tally = len(sections) > 1 or not section.kept
        blocks += [f"### {inert(section.title)}", section.tally if needs_tally else ""]
        blocks.append("\n".join(line for claim in section.kept for line in _markdown_of(claim)))
    lines = ["\n\n".join(filter(None, blocks))]
    if held:
        lines += ["", "<details><summary>Held back</summary>", ""]
        lines += (
            f"- {inert(_place(c))}: {inert(heading_of(c.message))} ({inert(c.hidden_because)})"
            for c in held
        )
        lines += ["", "</details>"]
    return "\n".join(lines)
