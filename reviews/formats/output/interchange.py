"""Write a run as SARIF 2.1, for code scanning, or as rdjson, for reviewdog."""

import json
from typing import Any
from urllib.parse import quote

from reviews.domain.findings.completion import FINISHED
from reviews.domain.findings.records import Claim, RunRecord
from reviews.formats.sarif import marks

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub refuses a file with more runs than this.
MAX_RUNS = 20
SHARED_RUN = "ocr-web"
NO_FILE = "no-file"

_LEVELS = {"critical": "error", "high": "error", "low": "note"}


def _said(claim: Claim) -> str:
    return "\n\n".join(filter(None, [claim.message, claim.suggestion]))


def _result(claim: Claim, tool: str) -> dict[str, Any]:
    """One SARIF result. It always gets a location, or GitHub would reject the whole file."""
    start = claim.line_start or 1
    place = {
        "artifactLocation": {"uri": quote(claim.path or NO_FILE)},
        "region": {"startLine": start, "endLine": max(start, claim.line_end or 0)},
    }
    marked = {
        marks.HELD_BACK: claim.suppressed,
        marks.NO_FILE: not claim.path,
        marks.NO_LINE: not claim.line_start,
        marks.REVIEWER: claim.reviewer != tool and claim.reviewer,
    }
    reasons = [s.text for s in claim.statements] if claim.is_dismissed else []
    return {
        "ruleId": claim.rule or claim.category,
        "level": _LEVELS.get(claim.severity, "warning"),
        "message": {"text": _said(claim)},
        "properties": {"category": claim.category, "severity": claim.severity}
        | {mark: value for mark, value in marked.items() if value},
        "locations": [{"physicalLocation": place}],
        "suppressions": [
            {"kind": "external", "justification": reason}
            for reason in dict.fromkeys([claim.suppressed_reason] if claim.suppressed else reasons)
        ],
    }


def _sarif_run(tool: str, claims: list[Claim], invocation: dict[str, Any]) -> dict[str, Any]:
    shown = [_result(claim, tool) for claim in claims if not claim.hidden_because]
    hidden = [_result(claim, tool) for claim in claims if claim.hidden_because]
    ids = dict.fromkeys(filter(None, (result["ruleId"] for result in shown)))
    return {
        "tool": {"driver": {"name": tool, "rules": [{"id": id} for id in ids]}},
        "invocations": [invocation],
        "results": shown,
        **({"properties": {marks.HIDDEN: hidden}} if hidden else {}),
    }


def sarif(run: RunRecord) -> str:
    """One run for each reviewer. Only what is kept is in `results`, so only that is an alert."""
    names = list(dict.fromkeys(claim.reviewer for claim in run.claims))
    apart = set(names if len(names) <= MAX_RUNS else sorted(names)[: MAX_RUNS - 1])
    by_tool: dict[str, list[Claim]] = {} if names else {run.tool: []}
    for claim in run.claims:
        tool = claim.reviewer if claim.reviewer in apart else SHARED_RUN
        by_tool.setdefault(tool, []).append(claim)
    notes = [{"message": {"text": warning}} for warning in dict.fromkeys(run.warnings)]
    invocation = {
        "executionSuccessful": run.status in FINISHED,
        "toolExecutionNotifications": notes,
    }
    runs = [_sarif_run(tool, claims, invocation) for tool, claims in by_tool.items()]
    log = {"$schema": SCHEMA, "version": "2.1.0", "runs": runs}
    return json.dumps(log, indent=2, ensure_ascii=False)


def rdjson(run: RunRecord) -> str:
    """reviewdog posts all that it is given, so only what is kept is here."""
    diagnostics = []
    for claim in (claim for claim in run.claims if not claim.hidden_because):
        location: dict[str, Any] = {"path": claim.path}
        if start := claim.line_start:
            location["range"] = {"start": {"line": start}, "end": {"line": claim.line_end or start}}
        diagnostics.append(
            {
                "message": _said(claim),
                "location": location,
                "severity": _LEVELS.get(claim.severity, "warning").replace("note", "info").upper(),
                "source": {"name": claim.reviewer},
                "code": {"value": claim.rule or claim.category},
            }
        )
    whole = {"source": {"name": run.tool}, "diagnostics": diagnostics}
    return json.dumps(whole, indent=2, ensure_ascii=False)
