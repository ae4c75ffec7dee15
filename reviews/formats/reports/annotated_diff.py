"""A unified diff with `# AI:`, `# HUMAN:`, `# SECURITY:` and `# DISPUTE:` comments in it.

Comments make a hunk longer than its header says, which diff libraries refuse, so this reads lines.
"""

import re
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
from reviews.formats.parsing import Problems
from reviews.formats.source_file import SourceFile

NAME = "annotated-diff"

_HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@", re.MULTILINE)
_COMMENT = re.compile(
    r"(?:#|//)[ \t\xa0]{0,4}(AI|HUMAN|DISPUTE|SECURITY)"
    r" ?(?:[(\[]([^)\]\n]{1,100})[)\]])? ?[:：](.*)"
)
_TAG = re.compile(r"\s*[\[(]([^\])]{1,40})[\])]:?")
_REVIEWERS = {
    "AI": ("ai", ReviewerKind.AI),
    "HUMAN": ("human", ReviewerKind.HUMAN),
    "SECURITY": ("security-audit", ReviewerKind.TOOL),
}


@dataclass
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
    return not file.values and bool(_HUNK.search(file.text) and _COMMENT.search(file.text))


def read(file: SourceFile, problems: Problems) -> list[RunRecord]:
    findings: list[_Comment] = []
    for comment in _Scanner().scan(storable(file.text)):
        if comment.tag == "DISPUTE" and findings and findings[-1].path == comment.path:
            findings[-1].disputes.append(comment)
        elif comment.tag == "DISPUTE":
            problems.add(f"line {comment.number}", "a dispute has no comment above it")
        elif comment.text:
            findings.append(comment)
        else:
            problems.add(f"line {comment.number}", "the comment is empty")
    claims = []
    for finding in findings:
        with problems.guard(f"line {finding.number}"):
            claims.append(_claim(finding))
    return [RunRecord(tool=NAME, claims=tuple(claims))]


class _Scanner:
    """A comment is about the code before it on its line, else the line above, else the next."""

    def __init__(self) -> None:
        self.comments: list[_Comment] = []
        self.header: list[str] = []
        self.path = self.guessed_path = ""
        self.next_line = 0
        self.above: tuple[int, str] | None = None
        self.waiting: list[_Comment] = []

    def scan(self, text: str) -> list[_Comment]:
        lines = text.split("\n")
        continues = False
        for index, line in enumerate(lines):
            if line.startswith("+++ ") and index and lines[index - 1].startswith("--- "):
                self._name([*self.header, lines[index - 1], line])
                self.guessed_path = header_path(line) or header_path(lines[index - 1])
            elif line.startswith("diff --git "):
                self._name([line])
                self.guessed_path = line.rpartition(" b/")[2]
            elif line.startswith("diff "):
                self.header = [line]
            elif line.startswith(("rename ", "copy ")) and 0 < len(self.header) < 3:
                self._name([*self.header, line])
            elif hunk := _HUNK.match(line):
                self.header = []
                self._start(int(hunk[1]))
            elif (found := _COMMENT.search(line)) and not line.startswith("-"):
                self._comment(line, found, index + 1)
                continues = True
                continue
            elif continues and line.startswith("#"):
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
    message, category, severity = comment.text, "", ""
    while (tag := _TAG.match(message)) and message[tag.end() :].strip():
        words = [word.strip() for word in re.split(r"[,/|]", tag[1])]
        named = [word for word in words if category_of(word)]
        graded = [word for word in words if severity_of(word) != Severity.UNKNOWN]
        if not named and not graded:
            break
        category, severity = next(iter(named), category), next(iter(graded), severity)
        message = message[tag.end() :].strip()
    line, code = comment.anchor or (None, "")
    is_misread = comment.guessed_path != comment.path
    return Claim(
        message=message,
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
