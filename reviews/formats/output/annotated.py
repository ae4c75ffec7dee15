"""The diff with findings written into it, which `formats.reports.annotated_diff` reads."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from reviews.domain.findings.records import Claim, RunRecord
from reviews.domain.redaction import MARK
from reviews.domain.review.change import ChangedFile
from reviews.formats.unified_diff import sendable

AUDIT = "security-audit"


def write(files: Sequence[ChangedFile], run: RunRecord) -> str:
    comments: dict[tuple[str, int], list[str]] = defaultdict(list)
    shown = {file.path: file.shown for file in files}
    for claim in run.claims:
        if not claim.hidden_because:
            # One about the code around the diff goes at the top of its file.
            is_shown = claim.line_start in shown.get(claim.path, ())
            comments[claim.path, is_shown * (claim.line_start or 0)].append(_comment(claim))
    lines = [f"# warning: {' '.join(warning.split())}" for warning in run.warnings]
    for file in files:
        lines += f"--- {_name('a', file.old_path)}", f"+++ {_name('b', file.path)}"
        lines += comments[file.path, 0]
        for hunk in file.hunks:
            lines.append(hunk.header)
            for line in hunk.lines:
                lines.append(line.sign + (MARK if file.holds_secrets else sendable(line)))
                lines += comments.get((file.path, line.number), ()) if line.number else ()
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines))


def _name(side: str, path: str) -> str:
    return (
        f"{side}/{path}" if path.isprintable() else json.dumps(f"{side}/{path}", ensure_ascii=False)
    )


def _comment(claim: Claim) -> str:
    tag = "SECURITY" if claim.reviewer == AUDIT else f"AI({claim.reviewer})"
    said = " ".join(f"{claim.message} {claim.suggestion}".split())
    return f"# {tag}: [{claim.category}, {claim.severity}] {said}"
