"""The findings that need no model: added secrets, configuration, and the policy's patterns."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from reviews.domain.findings.records import Claim, Statement
from reviews.domain.findings.taxonomy import Category, ReviewerKind, Severity
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.schema import Pattern
from reviews.domain.policy.values import compiled, covers
from reviews.domain.review.change import ChangedFile, Hunk
from reviews.formats.output.annotated import AUDIT
from reviews.gateways.scanner import WAIVER, Secret
from reviews.reviewing.secrets import added_secrets

MAX_PER_HUNK = 100
_SECRET = Pattern(
    id="added-secret",
    regex=r"\[REDACTED\]",
    severity=Severity.CRITICAL,
    category=Category.SECURITY,
    message="A secret is added here.",
    fix="Revoke it, and read its replacement from the environment or a secret store.",
    cwe="CWE-798",
)
_WAIVED = Statement(outcome=Outcome.WONT_FIX, text=f"The line is marked `{WAIVER}`.")


def found_by_rules(files: Sequence[ChangedFile], patterns: Sequence[Pattern]) -> Iterator[Claim]:
    for file in files:
        for hunk in file.hunks:
            yield from (_secret_claim(file, secret) for secret in added_secrets(file.path, hunk))
            for pattern in patterns:
                if covers(pattern.paths, file.path):
                    spans = islice(_matches(pattern, hunk), MAX_PER_HUNK)
                    yield from (_claim(pattern, file, *span) for span in spans)


def audits(files: Sequence[ChangedFile]) -> Iterator[Claim]:
    for file in files:
        if any("config" in path.split("/")[:-1] for path in (file.path, file.old_path)):
            line = next((n for n, line in file.shown.items() if line.sign == "+"), None)
            yield Claim(
                message="This changes configuration, and needs a manual audit.",
                reviewer=AUDIT,
                reviewer_kind=ReviewerKind.TOOL,
                path=file.path,
                line_start=line,
                line_end=line,
                rule="manual-audit",
                category=Category.SECURITY,
                severity=Severity.LOW,
            )


def _secret_claim(file: ChangedFile, secret: Secret) -> Claim:
    claim = _claim(_SECRET, file, secret.lines[0].number, secret.lines[-1].number)
    details = f"{claim.details}: {secret.description}"
    statements = (_WAIVED,) if secret.is_waived else ()
    return claim.model_copy(update={"details": details, "statements": statements})


def _matches(pattern: Pattern, hunk: Hunk) -> Iterator[tuple[int, int]]:
    """Yield the line range of each match. It may span lines, and must include an added one."""
    lines = [line for line in hunk.lines if line.number]
    encoded = [line.raw.encode() for line in lines]
    starts = [0, *accumulate(len(text) + 1 for text in encoded)]
    seen = 0
    for match in compiled(f"(?m){pattern.regex}").finditer(b"\n".join(encoded)):
        if match.end() > match.start():
            first, last = (bisect_right(starts, at) - 1 for at in (match.start(), match.end() - 1))
            if lines[first].number > seen and any(
                line.sign == "+" for line in lines[first : last + 1]
            ):
                yield (seen := lines[first].number), lines[last].number


def _claim(pattern: Pattern, file: ChangedFile, first: int, last: int) -> Claim:
    return Claim(
        message=pattern.message or f"This matches the pattern {pattern.id}.",
        reviewer=f"pattern:{pattern.id}",
        reviewer_kind=ReviewerKind.TOOL,
        path=file.path,
        line_start=first,
        line_end=last,
        code=file.code(first, last),
        rule=pattern.id,
        category=pattern.category,
        severity=pattern.severity,
        suggestion=pattern.fix,
        details=pattern.cwe,
        url=pattern.link,
    )
