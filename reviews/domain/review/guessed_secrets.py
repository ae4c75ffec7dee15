"""Decide whether a value such as the one in `password = "..."` is really a secret.

Most such values are labels, names or placeholders. A random-looking value is a secret anywhere. A
value that a person made up, such as `Summer2024!`, is a secret only in production code.
"""

import re

_PLACEHOLDER = re.compile(
    r"(?i)^(?:[<{\[.~]|!!|\$\w+$|%\w+%$)|\$[{(]|\{\$|\{\w*\}|%[s(]|://|(.)\1{3}"
    r"|example|sample|dummy|fake|test|mock|change.?me|your|placeholder"
)
# As in `"jsonwebtoken": "^9.0.0"`.
_VERSION = re.compile(r"(?:[\w:@/-]+[:@])?[\^~=<>v]*\d+\.[\dx*]")
_COUNTING = re.compile(r"(?i)1234|abc123|abcd")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^A-Za-z0-9_. /-]")

# Password rules ask for letters, and a digit or a sign. Names are words with separators.
_MADE_UP = re.compile(r"(?=.*[A-Za-z]{2})(?=.*[0-9!@#$%^&*])")
_NAME_OR_LABEL = re.compile(
    r"[a-z0-9]+(?:[_.:/-][a-z0-9]+)+|[A-Z0-9]+(?:_[A-Z0-9]+)+|[@#$!&*][\w./-]+|[A-Z][a-z]+[!*]"
)
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--|;|<!--|>>>)")
_PATH_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_FOR_SHOW = re.compile(
    r"docs?|documentation|readme|mdx?|markdown|rst|adoc|txt"
    r"|locales?|l10n|i18n|langs?|languages|translations?|messages|pot?|xlf|xliff|arb|resx|strings"
    r"|(?:conf)?tests?|testing|testdata|specs?|e2e|fixtures?|mocks?|stories|examples|samples"
)


def is_secret(value: str, line: str, path: str) -> bool:
    if _PLACEHOLDER.search(value) or _VERSION.match(value):
        return False
    return _looks_random(value) or (_looks_made_up(value) and _runs(line, path))


def _looks_random(value: str) -> bool:
    """Random text changes between capitals, small letters and digits more often than names do."""
    pieces = _PIECE.findall(value)
    longest_average = 3.5 if any(map(str.isdigit, value)) else 2.5
    return (
        len(pieces) > 3
        and sum(map(len, pieces)) / len(pieces) <= longest_average
        and not _COUNTING.search(value)
    )


def _looks_made_up(value: str) -> bool:
    return bool(_MADE_UP.match(value)) and not _NAME_OR_LABEL.fullmatch(value)


def _runs(line: str, path: str) -> bool:
    """Whether this is the product's own code, and not a comment, document, translation or test."""
    if _COMMENT.match(line) or path.endswith((".example", ".sample")):
        return False
    words = (word.lower() for word in _PATH_WORD.findall(path))
    return not any(map(_FOR_SHOW.fullmatch, words))
