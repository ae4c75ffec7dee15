"""Remove secrets from text before it is stored, indexed or sent anywhere.

Line counts never change, so line numbers stay true. Redacting twice changes nothing more.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import re2

MARK = "[REDACTED]"

_TOKENS = (
    r"A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35}|LTAI[0-9A-Za-z]{12,}|ATATT[\w=-]{30,}"
    r"|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}|glpat-[\w.-]{20,}|xox[abeprs]-[0-9A-Za-z-]{10,}"
    r"|gh[opsur]_[\w.-]{30,}|github_pat_\w{30,}|[rs]k_(?:live|test)_[0-9A-Za-z]{16,}"
    r"|(?:npm|hf)_[0-9A-Za-z]{30,}|ocrw_[\w-]{24,}|(?:whsec|sntry[su])_[\w+/=]{24,}"
)
_SECRET_NAME = (
    r"(?:passw(?:or)?d|pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|auth|signing|encryption)[_-]?key)"
)
# A variable, a template, a path or a name of another setting is not a secret.
_REFERENCE = re.compile(r"[$<{%\[*./~]|https?://|[A-Z]+(?:_[A-Z]+)+$|x+$|\W+$")


def _is_literal(value: str) -> bool:
    return not _REFERENCE.match(value)


def _looks_random(value: str) -> bool:
    return _is_literal(value) and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


@dataclass(frozen=True)
class _Rule:
    pattern: str
    """Its first group is the secret."""
    is_secret: Callable[[str], bool] = bool


_RULES = (
    _Rule(
        r"""-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:-?[\w\s+/=:,\\"'])+)""",
        lambda body: bool(re.search(r"[0-9A-Za-z+/]{16}", body)),
    ),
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
# RE2 takes linear time whatever the text, and tries all the rules in one quick pass.
_ANY = re2.compile("|".join(rule.pattern for rule in _RULES).encode())
_COMPILED = [(re2.compile(rule.pattern.encode()), rule) for rule in _RULES]


def redact(text: str) -> str:
    data = text.encode(errors="surrogatepass")
    if not _ANY.search(data):
        return text
    for pattern, rule in _COMPILED:
        kept, end = [], 0
        for found in pattern.finditer(data):
            secret = found[1].decode(errors="replace")
            if rule.is_secret(secret):
                kept += [data[end : found.start(1)], MARK.encode(), b"\n" * secret.count("\n")]
                end = found.end(1)
        data = b"".join([*kept, data[end:]])
    return data.decode(errors="surrogatepass")
