"""Rank a change's files by risk, so that the riskiest are reviewed first and pointed out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviews.domain.review.change import ChangedFile

LARGE_LINES = 300
_WORD = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])")
_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|java|cs|kts?|[ch](?:pp)?|cc|rs|rb|php|sh|sql)$")
_TESTS = {"test", "tests", "spec", "specs", "conftest", "testdata", "fixtures", "mocks"}
_ASIDES = {"doc", "docs", "examples", "locale", "locales", "i18n", "vendor", "generated"}
_NOT_CODE = re.compile(r"(?:\.(?:mdx?|rst|po|lock|sum|snap|svg|css|min\.js|map)|-lock\.\w++)$")

# Signs of risk among the words of a path.
_SUBJECTS = (
    (
        4,
        "it handles logins or permissions",
        "auth authn authz oauth authentication authorization login logins password passwords "
        "permission permissions acl rbac sso saml oidc jwt csrf security credentials",
    ),
    (4, "it handles keys or encryption", "crypto cipher encryption encrypt tls secrets signing"),
    (4, "it handles money", "payment payments billing invoice invoices refund refunds payout"),
    (3, "it changes the database's layout", "migration migrations migrate"),
)
_PLACES = (
    (4, "it changes how reviews are done", re.compile(r"^\.ocr/|(?:^|/)CODEOWNERS$")),
    (
        3,
        "it changes how the code is built or deployed",
        re.compile(
            r"^\.(?:(?:github|gitea|forgejo)/workflows/|gitlab-ci|circleci/|ci/)|\.tf$"
            r"|(?:^|/)(?:Dockerfile|Jenkinsfile|(?:docker-)?compose\.ya?ml)"
        ),
    ),
    (
        2,
        "it lists dependencies",
        re.compile(
            r"(?:^|/)(?:package\.json|requirements[\w-]{0,40}\.txt|pyproject\.toml|go\.mod|pom\.xml"
            r"|Cargo\.toml|Gemfile|composer\.json|build\.gradle(?:\.kts)?)$"
        ),
    ),
)
# Signs of risk that are searched for in added lines.
_DEEDS = (
    (
        3,
        "it runs commands or evaluates text",
        re.compile(
            r"(?<![\w.])(?:eval|exec|system|popen|execSync|shell_exec)\(|\bpickle\.load"
            r"|\b(?:subprocess\.(?:run|call|check_|Popen)|os\.system|exec\.Command|ProcessBuilder)"
        ),
    ),
    (
        2,
        "it has SQL that changes data",
        re.compile(r"\b(?:DELETE FROM|INSERT INTO|(?:DROP|ALTER|TRUNCATE) TABLE|UPDATE \w++ SET)"),
    ),
    (
        2,
        "it uses threads or locks",
        re.compile(
            r"\b(?:R?Lock\(|(?:RW)?Mutex\b|Semaphore\b|Thread\(|go func\b|synchronized ?\()"
        ),
    ),
)


class Weighed(NamedTuple):
    """A file's risk score, with the reason to show to a person."""

    weight: int
    """Its risk score. It is below zero for tests, documents and generated files."""
    reason: str
    """Empty for most files."""


def weighed(file: ChangedFile) -> Weighed:
    words = {word.lower() for word in _WORD.findall(f"{file.path} {file.old_path}")}
    if file.holds_secrets:
        return Weighed(4, "such files hold secrets, so no model reads it")
    placed = [
        (weight, reason)
        for weight, reason, place in _PLACES
        if place.search(file.path) or place.search(file.old_path)
    ]
    if not placed and (words & _ASIDES or _NOT_CODE.search(file.path)):
        return Weighed(-2, "")
    if not placed and words & _TESTS:
        is_lost = file.is_deleted and _CODE.search(file.path)
        return Weighed(1, "it deletes tests") if is_lost else Weighed(-1, "")
    reasons = sorted([*placed, *_reasons(file, words)], key=lambda pair: -pair[0])
    return Weighed(sum(weight for weight, _ in reasons), ", and ".join(r for _, r in reasons[:2]))


def _reasons(file: ChangedFile, words: set[str]) -> Iterator[tuple[int, str]]:
    is_code = bool(_CODE.search(file.path))
    if file.is_binary:
        if is_code:
            yield 4, "git takes this code for binary, so it cannot be reviewed"
        return
    for weight, reason, signs in _SUBJECTS:
        if words.intersection(signs.split()):
            yield weight, reason
    if is_code:
        added = "\n".join(line.text for _, line in file.changes() if line.sign == "+")
        yield from ((weight, reason) for weight, reason, deed in _DEEDS if deed.search(added))
        if file.size >= LARGE_LINES:
            yield 1, f"it changes {file.size:,} lines"
