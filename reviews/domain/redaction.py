"""Remove secrets from text before it is stored, indexed or sent anywhere.

The number of lines never changes, so line numbers stay correct. Redaction is idempotent.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import re2

MARK = "[REDACTED]"

_TOKENS = (
    r"A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35}|LTAI[0-9A-Za-z]{12,}|ATATT[\w=-]{30,}"
    r"|glpat-[\w.-]{20,}|xox[abeprs]-[0-9A-Za-z-]{10,}"
    r"|gh[opsur]_[\w.-]{30,}|github_pat_\w{30,}|[rs]k_(?:live|test)_[0-9A-Za-z]{16,}"
    r"|(?:npm|hf)_[0-9A-Za-z]{30,}|ocrw_[\w-]{24,}|(?:whsec|sntry[su])_[\w+/=]{24,}"
)
_SECRET_NAME = (
    r"(?:passw(?:or)?d|pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|auth|signing|encryption)[_-]?key)"
)
# A variable, a template, a path or a name of another setting is not a secret.
_REFERENCE = re.compile(r"[$<{%\[*./~]|https?://|[A-Z]++(?:_[A-Z]++)++$|x+$|\W+$")


def _is_literal(value: str) -> bool:
    return not _REFERENCE.match(value)


def _looks_random(value: str) -> bool:
    return _is_literal(value) and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


@dataclass(frozen=True)
class _Rule:
    """One kind of secret: a pattern, and a further check on the text that it captures."""

    pattern: str
    """Its first group is the secret."""
    is_secret: Callable[[str], bool] = bool


_RULES = (
    _Rule(
        r"""-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:-?[\w\s+/=:,\\"'])+)""",
        lambda body: bool(re.search(r"[0-9A-Za-z+/]{16}", body)),
    ),
    # Apart from the other tokens, or each of them would be searched for to the end of a long `eyJ`.
    _Rule(r"\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})"),
    _Rule(rf"\b({_TOKENS})"),
    _Rule(r"\b(sk-[\w-]{20,})", _looks_random),
    _Rule(r"hooks\.slack\.com/services/([\w/]{20,})"),
    _Rule(r"""://[^\s:/@"']*:([^\s/@"']+)@""", _is_literal),
    _Rule(r"\b(?:[Bb]earer|Basic) ([\w.~+/=-]{16,})", _looks_random),
    _Rule(
        rf"""(?i:{_SECRET_NAME})["']?\]? *(?:: ?\w+ ?=|:=|=>|[:=]) *["']([^\s"']{{6,}})["']""",
        _is_literal,
    ),
    _Rule(
        rf"""(?im:{_SECRET_NAME} ?[:=] ?([\w+/=!@#^-]{{8,}})(?:$|[\s"'`,;&)\\]))""",
        _looks_random,
    ),
)
_ANY = "|".join(rule.pattern for rule in _RULES)
# A longer match is taken for a secret without a closer look.
_JUDGED_BYTES = 64 * 1024


@cache
def _compiled(pattern: str, is_utf8: bool) -> Any:
    """Compile a pattern with RE2, which runs in linear time and releases the GIL."""
    options = re2.Options()
    options.encoding = options.Encoding.UTF8 if is_utf8 else options.Encoding.LATIN1
    options.never_capture = pattern is _ANY
    return re2.compile(pattern.encode(), options)


def may_hold_secrets(data: bytes) -> bool:
    """Check all the rules in one fast pass. If this is False, there is nothing to redact."""
    return bool(_compiled(_ANY, False).search(data))


def redact(text: str) -> str:
    """Return the text with each secret replaced by `[REDACTED]`."""
    data = text.encode(errors="surrogatepass")
    return redact_bytes(data).decode(errors="surrogatepass") if may_hold_secrets(data) else text


def redact_bytes(data: bytes, is_utf8: bool = True) -> bytes:
    """Like `redact`, for bytes. Unless `is_utf8`, each byte is treated as one character."""
    for rule in _RULES:
        kept, end = bytearray(), 0
        for found in _compiled(rule.pattern, is_utf8).finditer(data):
            secret = found[1]
            if len(secret) > _JUDGED_BYTES or rule.is_secret(secret.decode(errors="replace")):
                kept += data[end : found.start(1)] + MARK.encode() + b"\n" * secret.count(b"\n")
                end = found.end(1)
        if end:
            data = b"".join([kept, data[end:]])
    return data
