"""Choose a short code change to show as the example of a rule."""

from collections.abc import Sequence

from reviews.domain.line_diff import signed_lines
from reviews.domain.outcomes.code.asking import read_ask, terms_in
from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.models import Evidence, Finding
from reviews.queries.evidence import standing_evidence

MAX_DIFF_LINES = 16
MAX_LINE_CHARS = 160
# Below this, git shows only that lines at or near the comment changed.
SURE = 0.95


def fixes_of(findings: Sequence[Finding]) -> dict[str, str]:
    """Find example diffs by finding ID: the merged fix or, failing that, the suggestion."""
    accepted = [finding for finding in findings if finding.outcome == Outcome.ACCEPTED]
    standing = standing_evidence(finding.id for finding in accepted)
    read = {id: e for id, some in standing.items() for e in some if e.basis == Basis.CODE}
    sure = [e.pk for e in read.values() if e.outcome == Outcome.ACCEPTED and _is_sure(e)]
    merged = dict(Evidence.objects.filter(pk__in=sure).values_list("finding_id", "diff"))
    diffs = {f: merged.get(f.id, "") if f.id in read else _suggested(f) for f in accepted}
    return {f.id: diff for f, diff in diffs.items() if _is_brief(diff) and _answers(f, diff)}


def _is_sure(evidence: Evidence) -> bool:
    return (evidence.confidence or 0) >= SURE


def _suggested(finding: Finding) -> str:
    """Make a diff from a comment's suggested change, if the lines that it replaces are known.

    Without line numbers, `code` is only the end of a hunk, and not what was to be replaced.
    """
    old, new = finding.code.split("\n"), finding.replacement.split("\n")
    if not (finding.code and finding.replacement and finding.line_start):
        return ""
    flagged = (finding.line_end or finding.line_start) - finding.line_start + 1
    is_known = len(old) == flagged and max(len(old), len(new)) <= MAX_DIFF_LINES
    return "\n".join(signed_lines(old, new)) if is_known else ""


def _is_brief(diff: str) -> bool:
    """Accept only one short hunk. With several hunks, some may be unrelated to the comment."""
    lines = diff.split("\n")
    is_one_edit = sum(line.startswith("@@") for line in lines) <= 1
    return is_one_edit and len(lines) <= MAX_DIFF_LINES and max(map(len, lines)) <= MAX_LINE_CHARS


def _answers(finding: Finding, diff: str) -> bool:
    """Check that the diff adds or removes at least one word that the comment uses."""
    removed, added = (
        set(terms_in("\n".join(line for line in diff.split("\n") if line.startswith(sign))))
        for sign in "-+"
    )
    return not (removed ^ added).isdisjoint(read_ask(finding.message).words)
