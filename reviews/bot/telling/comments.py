"""Write the comment for one finding."""

from reviews.bot import inert
from reviews.bot.models import BotFinding
from reviews.domain.findings.records import Claim
from reviews.domain.review.change import ChangedFile
from reviews.forges.posting import LineComment, Poster
from reviews.formats.bots import own

State = BotFinding.State
LEVELS = {"blocking": "Blocking", "should_fix": "Should fix", "nit": "Nit"}
# With the message's own limit, a comment stays under GitHub's 65,536 characters.
MAX_ADVICE_CHARS = 8000
_FOOT = "<sub>Found by "


def placed(finding: BotFinding, file: ChangedFile | None, poster: Poster) -> LineComment | None:
    """The line comment for a finding, or None if the diff does not show its lines.

    A range of lines is cut at the end of its hunk.
    """
    if not (file and finding.line_start) or finding.is_edited:
        return None
    wanted = range(finding.line_start, (finding.line_end or finding.line_start) + 1)
    hunks = ([line for line in hunk.lines if line.number in wanted] for hunk in file.hunks)
    if not (lines := next(filter(None, hunks), None)):
        return None
    first, last = lines[0].number, lines[-1].number
    info = poster.suggestion_info(first, last) if len(lines) == len(wanted) else ""
    return LineComment(
        body=f"{heading(finding)}{_said(finding, info)}",
        path=file.path,
        old_path=file.old_path or file.path,
        first=first,
        last=last,
        old_last=_old_number(file, last),
    )


def _old_number(file: ChangedFile, number: int) -> int | None:
    if file.shown[number].sign == "+":
        return None
    above = [line.sign for place, line in file.changes() if place < number]
    return number - above.count("+") + above.count("-")


def shown_state(finding: BotFinding) -> str:
    return f"{finding.state} {finding.level}"


def restated(finding: BotFinding, body: str) -> str:
    """The body of a posted comment, with its heading and footer brought up to date."""
    _, cause, rest = body.partition(own.CAUSE)
    said, foot, _ = rest.rpartition(_FOOT)
    return f"{heading(finding)}{cause}{said}{_foot(finding)}" if foot else body


def heading(finding: BotFinding) -> str:
    claim = finding.claim
    facts = {"by": claim.reviewer, "kind": claim.reviewer_kind, "severity": claim.severity}
    marker = own.marker("finding", key=finding.key, **facts, category=claim.category or "")
    kind = ", ".join(str(word) for word in (claim.severity, claim.category) if word != "unknown")
    standing = LEVELS[finding.level] if finding.state == State.OPEN else ending(finding)
    return f"{marker}\n**{standing}** ({kind})\n\n"


def ending(finding: BotFinding) -> str:
    if finding.state == State.FIXED:
        return f"✅ Fixed in commit {finding.ended_by[:7]}"
    if finding.state == State.GONE:
        return "No longer applies to this change"
    # The dashboard's user names are not shown to everyone who can read the pull request.
    if finding.is_dismissed_by_verdict:
        return "Dismissed by a maintainer in ocr-web"
    return (
        f"Dismissed by {inert.line(finding.ended_by)}" if finding.ended_by else "Waived in the code"
    )


def _said(finding: BotFinding, info: str) -> str:
    claim = finding.claim
    advice = inert.paragraphs(claim.suggestion[:MAX_ADVICE_CHARS])
    parts = (
        f"{own.CAUSE}\n{inert.paragraphs(claim.message)}",
        own.ADVICE,
        advice
        and (f"**What to do:**\n\n{advice}" if "\n" in advice else f"**What to do:** {advice}"),
        _replacement(claim, info),
        _foot(finding),
    )
    return "\n\n".join(filter(None, parts))


def _foot(finding: BotFinding) -> str:
    names = inert.line(" and ".join(finding.claim.agreed_by) or finding.claim.reviewer)
    how = f" To dismiss it, write `/ocr dismiss {finding.key} REASON`."
    return f"{_FOOT}{names}.{how * (finding.state == State.OPEN)}</sub>"


def _replacement(claim: Claim, info: str) -> str:
    code = claim.replacement
    is_usable = code and len(code) <= MAX_ADVICE_CHARS and inert.can_be_fenced(code)
    return f"```{info}\n{code}\n```" if is_usable else ""
