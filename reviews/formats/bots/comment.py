"""Read a thread's first comment as a claim."""

import re
from dataclasses import dataclass

from reviews.domain.findings.records import Claim
from reviews.domain.findings.taxonomy import (
    Category,
    ReviewerKind,
    Severity,
    category_of,
    severity_of,
)
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.code import hunk_sides
from reviews.formats.bots import markup, own
from reviews.formats.bots.known import Bot, bot_of
from reviews.formats.bots.labels import (
    MAX_LABEL_CHARS,
    first_line,
    in_badges_and_fields,
    is_label,
    of_suggestion,
)
from reviews.formats.bots.speakers import speaker_of

MAX_LABELLED_CHARS = 5000
UNPLACED_CODE_LINES = 4

# `[nitpick]`, `**[Critical]**`, `🔴 **Important** -`, `logic:`, `**issue (security):**`
_TAG = re.compile(
    r"(?::\w+:|[^\w\[*`\n]){0,12}+(?:\*\*\[?|\[)([^\[\]*\n]{1,40})(?:\]?\*\*|\](?!\())[ :：–—-]*"
    r"|\W{0,6}?([\w -]{2,20}(?:\([\w -]{1,20}\))?)[:：]\** +"
)
_MARK = re.compile(
    r"^[^\w\n]{0,20}(?::\w+: *)?\S{0,8}? ?((?:Addressed|Resolved) in (?:commits? "
    r")?[0-9a-f]{7,40}\b.*"
    r"|Confirmed as addressed\b.*)$",
    re.MULTILINE,
)
_FOOTER = re.compile(
    r"^[^\n]{0,40}(?:React with|Rate it|Is this helpful\?|Was this helpful|Spotted by \[|Review ID:"
    r"|This comment matches your|Copilot uses AI|Did we get this right\?|Fix in (?:Cursor"
    r"|Web)|If this suggestion doesn't match your)[^\n]*$",
    re.MULTILINE,
)
_CONFIDENCE = re.compile(r'metadata:\s*\{[^{}]*?"confidence": ?(\d\d?)|\*\*Confidence:\*\* (\d+)%')


@dataclass(frozen=True)
class Said:
    """What a thread's first comment says: its claim, its "addressed" mark, and whose it is."""

    claim: Claim
    mark: str
    account: str = ""


def visible_text(body: str) -> str:
    return _without_footer(markup.split(body).visible)


def _without_footer(text: str) -> str:
    return _FOOTER.sub("", text).strip().removesuffix("---").strip()


def read_comment(comment: CommentRecord) -> Said:
    speaker = speaker_of(comment)
    is_person = speaker.kind == ReviewerKind.HUMAN
    parts = markup.split(comment.body)
    text, labels = _without_footer(parts.visible), list(comment.labels)
    head = comment.body[:MAX_LABELLED_CHARS]
    marks = []
    if stated_by_us := own.finding_in(comment.body):
        text = own.message_in(comment.body) or text
        labels += (
            stated_by_us.get(name, "")[:MAX_LABEL_CHARS] for name in ("category", "severity")
        )
    elif not is_person:
        text = _without_bots_labels(text, head, bot_of(speaker.name), labels)
        if marks := _MARK.findall(text):
            text = _MARK.sub("", text).strip()
        if parts.replacement:
            text = text.removesuffix("**Suggestion:**").rstrip()
    text = text if stated_by_us else _without_tags(text, labels)

    severity = min(labels, key=_how_sure_a_severity, default="")
    severity = severity if severity_of(severity) != Severity.UNKNOWN else ""
    named = [(label, category) for label in labels if (category := _category(label))]
    # Qodo calls most findings a bug, and then says of what kind.
    named.sort(key=lambda pair: pair[0] == "Bug")
    stated, category = named[0] if named else (next(iter(labels), ""), None)
    text = re.sub(r"\n{3,}", "\n\n", re.sub(r"\A\*\* +", "**", text))
    fallback = "Suggested change" if parts.replacement else parts.folded[:500] or "(no text)"
    claim = Claim(
        message=text or fallback,
        reviewer=speaker.name,
        reviewer_kind=speaker.kind,
        path=comment.path,
        line_start=comment.line_start,
        line_end=comment.line_end,
        code=_code(comment),
        category_stated="" if stated == severity else stated,
        category=category,
        severity_stated=severity,
        severity=severity_of(severity),
        confidence=_confidence(head),
        replacement=parts.replacement,
        details=parts.folded,
        url=comment.url,
    )
    return Said(claim, comment.mark or (marks[-1] if marks else ""), speaker.account)


def _without_bots_labels(text: str, head: str, bot: Bot | None, labels: list[str]) -> str:
    """Move a comment's labels from the text to `labels`, and return the remaining text."""
    if bot and bot.labels and (found := re.search(bot.labels, head, re.MULTILINE)):
        labels += (_words(group[:MAX_LABEL_CHARS]) for group in found.groups() if group)
    if bot and bot.heading:
        text = re.sub(bot.heading, "", text, flags=re.MULTILINE).strip()
    for read in first_line, of_suggestion:
        more, rest = read(text)
        if more and rest.strip() and (read is of_suggestion or any(map(_means_something, more))):
            labels += more
            text = rest.strip()
    labels += in_badges_and_fields(head)
    return text


def _means_something(label: str) -> bool:
    return is_label(label) or bool(_category(label))


def _words(label: str) -> str:
    return " ".join(
        re.findall(r"[A-Za-z][\w&'-]*|&", re.sub(r":[\w+-]+:|\(.*\)|\S*[^\0-\x7f]\S*", "", label))
    )


def _category(label: str) -> Category | None:
    """Map a label to a category. In a pair such as `Security & Privacy`, the first decides."""
    return category_of(label) or category_of(re.split(r" & |-", label)[0])


def _how_sure_a_severity(label: str) -> int:
    """Rank a label as a source of severity.

    `Nitpick` and `Suggestion` are kinds of comment, so an explicit severity beside them wins.
    """
    is_kind = label.lower() in ("nitpick", "suggestion")
    return 2 if severity_of(label) == Severity.UNKNOWN else int(is_kind)


def _without_tags(text: str, labels: list[str]) -> str:
    for _ in range(3):
        tag = _TAG.match(text)
        words = [word.strip() for word in re.split(r"[(),/|:·]", tag[1] or tag[2])] if tag else []
        known = [w for w in words if is_label(w)]
        if not tag or not known or not text[tag.end() :].strip():
            break
        labels += known
        # `**Critical: the title**` is a title that happens to start with a label.
        if tag[0].count("**") == 1 or max(map(len, words)) > 20:
            break
        text = text[tag.end() :].strip()
    return text


def _confidence(body: str) -> float | None:
    found = _CONFIDENCE.search(body)
    return min(1, int(found[1]) / 10 if found[1] else int(found[2][:4]) / 100) if found else None


def _code(comment: CommentRecord) -> str:
    """The flagged code, from the comment's diff hunk, which ends at the comment's last line."""
    hunk = comment.diff_hunk.removesuffix("\n")
    if comment.on_old_side:
        hunk = re.sub(r"(?m)^[+-]", lambda sign: "+" if sign[0] == "-" else "-", hunk)
    count = UNPLACED_CODE_LINES
    if comment.line_start and comment.line_end:
        count = max(1, comment.line_end - comment.line_start + 1)
    return "\n".join(hunk_sides(hunk)[0][-count:]) if hunk else ""
