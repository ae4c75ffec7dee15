"""Write the reviews of the sample's model, which runs in CI behind the gate."""

from collections.abc import Sequence
from random import Random

from ocr_web.sample.material import Material
from ocr_web.sample.pull_requests import MODEL, Flaw, Request
from reviews.domain.findings.records import Claim, Event, EventKind, RunRecord
from reviews.formats.config import policy_file
from reviews.formats.output import trace
from reviews.reviewing.gate import gated

# The model notices more real problems than the bot does, and makes fewer comments that nobody
# wants. That gives the scorecard a difference to find.
_NOTICES_USEFUL, _NOTICES_OTHER = 0.9, 0.5


def dump(material: Material, requests: Sequence[Request]) -> bytes:
    """One trace for each pull request, filtered by the policy that was live at the time."""
    random = Random(f"{material.name} {MODEL}")
    traces = []
    for request in requests:
        noticed = [flaw for flaw in request.flagged if _notices(flaw, random)]
        review = _review(request, noticed)
        traces.append(trace.write(gated([review], policy_file.parse(request.policy))))
    return "".join(traces).encode()


def _notices(flaw: Flaw, random: Random) -> bool:
    return random.random() < (_NOTICES_USEFUL if flaw.remark.taken >= 0.5 else _NOTICES_OTHER)


def _review(request: Request, flaws: Sequence[Flaw]) -> RunRecord:
    claims = tuple(
        Claim(
            message=flaw.remark.says,
            reviewer=MODEL,
            path=request.path,
            line_start=flaw.line,
            code=f"    {flaw.remark.code}",
            category=flaw.remark.category,
            category_stated=flaw.remark.category,
            severity=flaw.remark.severity,
            severity_stated=flaw.remark.severity,
        )
        for flaw in flaws
    )
    added = (f"{flaw.line} + {flaw.remark.code}" for flaw in request.flagged)
    prompt = "\n".join(["Review this change.", *added])
    step = Event(key="1", kind=EventKind.PROMPT, subject=request.path, body=prompt, tokens_in=900)
    return RunRecord(
        key=f"sample-{request.number}",
        tool="ocr-web",
        commit=request.commit,
        pull_request=request.number,
        started_at=request.at,
        claims=claims,
        events=(step,),
    )
