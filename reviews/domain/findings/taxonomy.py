"""The standard categories, severities and reviewer kinds, and how tools' words map to them."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache


class Category(StrEnum):
    SECURITY = "security"
    BUG = "bug"
    NULL_SAFETY = "null-safety"
    CONCURRENCY = "concurrency"
    ERROR_HANDLING = "error-handling"
    PERFORMANCE = "performance"
    MAINTAINABILITY = "maintainability"
    STYLE = "style"
    TESTS = "tests"
    DOCUMENTATION = "documentation"
    OTHER = "other"


class Severity(StrEnum):
    """How serious a finding is. The members go from most to least severe."""

    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    UNKNOWN = "unknown"

    @property
    def rank(self) -> int:
        """Larger is more severe."""
        return _RANKS[self]


class ReviewerKind(StrEnum):
    AI = "ai"
    TOOL = "tool"
    HUMAN = "human"


SERIOUS = Severity.CRITICAL, Severity.HIGH
_RANKS = {severity: rank for rank, severity in enumerate(reversed(Severity))}

_CATEGORY_WORDS = {
    Category.SECURITY: "vulnerability, security vulnerability, secret, secrets, 安全, 安全性",
    Category.BUG: "bugs, bug risk, correctness, functional correctness, logic, defect, "
    "possible bug, logic error, "
    "code defect, error prone, errorprone, reliability, syntax, data integrity, stability, 缺陷, "
    "逻辑, 正确性, 错误",
    Category.NULL_SAFETY: "null, null pointer, nullability, null check, npe, 空值, 空指针",
    Category.CONCURRENCY: "race, race condition, thread safety, multithreading, 并发, 线程安全",
    Category.ERROR_HANDLING: "exception, exceptions, exception handling, 异常, 异常处理, 错误处理",
    Category.PERFORMANCE: "perf, efficiency, optimization, scalability, 性能",
    Category.MAINTAINABILITY: "readability, complexity, duplication, clarity, design, refactor, "
    "architecture, best practice, best practices, code quality, quality, 可读性, 可维护性",
    Category.STYLE: "code style, codestyle, formatting, format, naming, 风格, 规范, 代码风格",
    Category.TESTS: "test, testing, test coverage, 测试",
    Category.DOCUMENTATION: "docs, doc, comments, 文档, 注释",
    Category.OTHER: "其他",
}

# PR-Agent scores importance up to 10. Its own table calls 9 high and 7 medium.
_SEVERITY_WORDS = {
    Severity.CRITICAL: "blocking, blocker, p0, fatal, 严重, 阻塞, 致命",
    Severity.HIGH: "major, error, important, action required, p1, 高, importance 9, importance 10",
    Severity.MEDIUM: "should fix, moderate, warning, warn, remediation recommended, p2, 中, "
    "review recommended, importance 7, importance 8",
    Severity.LOW: "nit, nitpick, minor, trivial, info, note, suggestion, p3, 低, informational, "
    "advisory, advisory comments, " + ", ".join(f"importance {score}" for score in range(7)),
}


# A report repeats a few words for all its findings.
@lru_cache(maxsize=256)
def _plain(word: str) -> str:
    return re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", word)).strip().casefold()


_CATEGORIES = {
    _plain(word): category
    for category, words in _CATEGORY_WORDS.items()
    for word in (category, *words.split(","))
}
_SEVERITIES = {
    _plain(word): severity
    for severity, words in _SEVERITY_WORDS.items()
    for word in (severity, *words.split(","))
}


def category_of(word: str) -> Category | None:
    """The category that a source's own word means, or None when the word is not known."""
    return _CATEGORIES.get(_plain(word))


def annotation_severity(level: str) -> str:
    """Translate the levels `failure` and `notice` of GitHub's check annotations to severities."""
    return {"failure": "error", "notice": "note"}.get(level.lower(), level)


def severity_of(word: str) -> Severity:
    return _SEVERITIES.get(_plain(word), Severity.UNKNOWN)
