"""Write ocr-web's own JSON report, from which an upload can read the same findings back."""

import json
from typing import Any

from reviews.domain.findings.records import Claim, RunRecord

_RUN_FIELDS = {"status", "summary", "warnings", "commit", "branch", "pull_request", "mode"}
_CLAIM_FIELDS = {
    *("rule", "code", "suggestion", "replacement", "details", "confidence", "url"),
    *("reviewer_kind", "model", "sentry_event_id", "statements", "agreed_by"),
}


def issue_of(claim: Claim) -> dict[str, Any]:
    return {
        "file": claim.path,
        **claim.model_dump(mode="json", include={"line_start", "line_end", "severity", "message"}),
        "category": claim.category,
        "source": claim.reviewer,
        **claim.model_dump(mode="json", include=_CLAIM_FIELDS, exclude_defaults=True),
        **claim.model_dump(include={"category_stated", "severity_stated"}),
        **({"trace_step": claim.step} if claim.step else {}),
        **({"confirmed": claim.is_confirmed} if claim.severity == "critical" else {}),
        **({"reason": claim.hidden_because} if claim.hidden_because else {}),
    }


def lists_of(run: RunRecord) -> dict[str, Any]:
    return {
        "issues": [issue_of(claim) for claim in run.claims if not claim.hidden_because],
        "suppressed": [issue_of(claim) for claim in run.claims if claim.hidden_because],
    }


def write(run: RunRecord) -> str:
    about = run.model_dump(mode="json", include={*_RUN_FIELDS, "policy_version", "changed_lines"})
    about |= {"run_id": run.key, "created_at": run.started_at and run.started_at.isoformat()}
    report = lists_of(run) | {key: value for key, value in about.items() if value}
    return json.dumps(report, indent=2, ensure_ascii=False)
