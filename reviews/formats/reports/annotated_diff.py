"""A unified diff with `# AI:`, `# HUMAN:`, `# SECURITY:` and `# DISPUTE:` comments in it.

Comments make a hunk longer than its header says, which diff libraries refuse, so this reads lines.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from reviews.domain.fields import storable, storable_path
from reviews.domain.findings.records import Claim, Misreading, RunRecord, Statement
from reviews.domain.findings.taxonomy import (
    Category,
    ReviewerKind,
    Severity,
    category_of,
    severity_of,
)
from reviews.domain.outcomes.verdicts import Outcome
from reviews.formats.diff_paths import file_names, header_path
from reviews.formats.intake.allowance import COMMENTS, FINDINGS, Allowance
from reviews.formats.parsing import Problems
from reviews.formats.source_file import SourceFile

NAME = "annotated-diff"

_HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@", re.MULTILINE)
_HUNK_IN_BYTES = re.compile(_HUNK.pattern.encode(), re.MULTILINE)
_COMMENT_IN_BYTES = re.compile(
    rb"(?:#|//)(?:[ \t]|\xc2\xa0){0,4}(?:AI|HUMAN|DISPUTE|SECURITY)"
    rb" ?(?:[(\[][^)\]\n]{1,300}+[)\]])? ?(?::|\xef\xbc\x9a)"
)
# No path that can be stored makes a header line nearly this long.
_HEADER_CHARS = 10_000
_COMMENT_BYTES = 600
_COMMENT = re.compile(
    r"(?:#|//)[ \t\xa0]{0,4}(AI|HUMAN|DISPUTE|SECURITY)"
    r" ?(?:[(\[]([^)\]\n]{1,100})[)\]])? ?[:：](.*)"
)
# A tag counts only when a message follows it.
_TAG = re.compile(r"[\[(]([^\])]{1,40})[\])]:?+\s*+(?=.)")
_REVIEWERS = {
    "AI": ("ai", ReviewerKind.AI),
    "HUMAN": ("human", ReviewerKind.HUMAN),
    "SECURITY": ("security-audit", ReviewerKind.TOOL),
}


@dataclass(slots=True)
class _Comment:
    tag: str
    author: str
    lines: list[str]
    number: int
    path: str
    guessed_path: str
    """The path as one line of the header suggests it, which is how release 0.1.0 read it."""
    anchor: tuple[int, str] | None
    disputes: list["_Comment"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def recognises(file: SourceFile) -> bool:
    patterns = _HUNK_IN_BYTES, _COMMENT_IN_BYTES
    return not file.values and all(pattern.search(file.data) for pattern in patterns)


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    findings: list[_Comment] = []
    for comment in _Scanner(problems.allowance).scan(map(storable, file.lines())):
        if comment.tag == "DISPUTE" and findings and findings[-1].path == comment.path:
            findings[-1].disputes.append(comment)
        elif comment.tag == "DISPUTE":
            problems.add(f"line {comment.number}", "a dispute has no comment above it")
        elif comment.text:
            problems.allowance.count(FINDINGS)
            findings.append(comment)
        else:
            problems.add(f"line {comment.number}", "the comment is empty")
    claims = []
    for finding in findings:
        with problems.guard(f"line {finding.number}"):
            claims.append(_claim(finding))
            problems.allowance.keep(claims[-1])
    return [RunRecord(tool=NAME, claims=tuple(claims))]


class _Scanner:
    """Reads the diff line by line, and ties each comment to a line of code.

    That is the code before the comment on its line, else the line above, else the next line.
    """

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.comments: list[_Comment] = []
        self.header: list[str] = []
        self.path = self.guessed_path = ""
        self.next_line = 0
        self.above: tuple[int, str] | None = None
        self.waiting: list[_Comment] = []

    def scan(self, lines: Iterable[str]) -> list[_Comment]:
        continues, head = False, ""
        for index, line in enumerate(lines):
            before, head = head, line[:_HEADER_CHARS]
            if line.startswith("+++ ") and before.startswith("--- "):
                self._name([*self.header, before, head])
                self.guessed_path = header_path(head) or header_path(before)
            elif line.startswith("diff --git "):
                self._name([head])
                self.guessed_path = head.rpartition(" b/")[2]
            elif line.startswith("diff "):
                self.header = [head]
            elif line.startswith(("rename ", "copy ")) and 0 < len(self.header) < 3:
                self._name([*self.header, head])
            elif hunk := _HUNK.match(line):
                self.header = []
                self._start(int(hunk[1]))
            elif (found := _COMMENT.search(line)) and not line.startswith("-"):
                self._comment(line, found, index + 1)
                continues = True
                continue
            elif continues and line.startswith("#"):
                self.allowance.hold(line.__sizeof__())
                self.comments[-1].lines.append(line[1:].strip())
                continue
            elif line[:1] in ("+", " ", ""):
                self._code(line[1:])
            continues = False
        return self.comments

    def _name(self, header: list[str]) -> None:
        old, new = file_names(header)
        self.path = storable_path(new or old)
        self.header = [] if header[-1].startswith("+++ ") else header
        self._start(0)

    def _start(self, line: int) -> None:
        self.next_line, self.above, self.waiting = line, None, []

    def _code(self, code: str) -> None:
        if not self.next_line:
            return
        if code.strip():
            self.above = self.next_line, code.rstrip()
            for comment in self.waiting:
                comment.anchor = self.above
            self.waiting = []
        self.next_line += 1

    def _comment(self, line: str, found: re.Match[str], number: int) -> None:
        self.allowance.count(COMMENTS)
        self.allowance.hold(_COMMENT_BYTES + line.__sizeof__())
        code = line[1 : found.start()]
        # An added comment is a line of the new file. Any other was written into the diff.
        if code.strip() or line.startswith("+"):
            self._code(code)
        author, text = (found[2] or "").strip(), [found[3].strip()]
        comment = _Comment(found[1], author, text, number, self.path, self.guessed_path, self.above)
        self.comments.append(comment)
        if not self.above:
            self.waiting.append(comment)


def _claim(comment: _Comment) -> Claim:
    reviewer, kind = _REVIEWERS[comment.tag]
    text, start, category, severity = comment.text, 0, "", ""
    while tag := _TAG.match(text, start):
        words = [word.strip() for word in re.split(r"[,/|]", tag[1])]
        named = [word for word in words if category_of(word)]
        graded = [word for word in words if severity_of(word) != Severity.UNKNOWN]
        if not named and not graded:
            break
        category, severity = next(iter(named), category), next(iter(graded), severity)
        start = tag.end()
    line, code = comment.anchor or (None, "")
    is_misread = comment.guessed_path != comment.path
    return Claim(
        message=text[start:],
        reviewer=comment.author or ("" if kind == ReviewerKind.AI else reviewer),
        reviewer_kind=kind,
        path=comment.path,
        line_start=line,
        line_end=line,
        code=code,
        category_stated=category,
        category=Category.SECURITY if comment.tag == "SECURITY" else category_of(category),
        severity_stated=severity,
        severity=severity_of(severity),
        statements=tuple(
            Statement(outcome=Outcome.FALSE_POSITIVE, text=dispute.text, author=dispute.author)
            for dispute in comment.disputes
        ),
        misread_as=Misreading(path=comment.guessed_path) if is_misread else None,
    )
