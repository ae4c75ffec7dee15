"""Find secrets in text with the Kingfisher scanner, which works offline.

Ordinary redaction hides anything that might be a secret. A finding can block a merge, so it needs
the stronger evidence that this scanner gives.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reviews.domain.redaction import MARK, redact
from reviews.domain.review.change import Line
from reviews.domain.review.guessed_secrets import is_secret

# The scanner is large, and is loaded when a change is first scanned.
if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

_OWN_RULES = Path(__file__).with_name("secret_rules.yaml")
_GUESSES = "ocr-web.guess.", "betterleaks.generic-credential-uri", "betterleaks.curl-auth"
# Documents show a key's format with its random part crossed out.
_BLANKED = "x" * 8
WAIVER = "kingfisher:ignore"


class Secret(NamedTuple):
    """One secret that the scanner found, with the lines that it is on."""

    lines: Sequence[Line]
    value: str
    description: str

    @property
    def is_waived(self) -> bool:
        """Whether a comment on its first or last line says that it is no secret."""
        return WAIVER in self.lines[0].raw or WAIVER in self.lines[-1].raw


@cache
def _scanner() -> "Scanner":
    """Build the scanner, which threads may share.

    Compiling its rules takes seconds the first time.
    """
    from kingfisher_sdk import DetectionPolicy, Rules, Scanner

    # The scanner would drop a waived secret, which must still be listed and kept from models.
    policy = DetectionPolicy(markup_context=False, inline_ignores=False)
    return Scanner(Rules([_OWN_RULES]), base64=False, policy=policy)


def hidden(path: str, lines: Sequence[Line]) -> list[Line]:
    """The lines, with the secrets that the scanner finds redacted too."""
    texts: dict[Line, str] = {}
    for secret in secrets_in(path, lines):
        for line, part in zip(secret.lines, secret.value.split("\n"), strict=False):
            if part.strip():
                texts[line] = texts.get(line, line.text).replace(part.strip(), MARK)
    return [line._replace(text=texts[line]) if line in texts else line for line in lines]


def cleaned(path: str, text: str) -> str:
    """Redact a whole text in the same way as a diff. Its line numbers do not change."""
    pairs = zip(redact(text).split("\n"), text.split("\n"), strict=True)
    lines = [Line(" ", number, *pair) for number, pair in enumerate(pairs, 1)]
    return "\n".join(line.sendable for line in hidden(path, lines))


def secrets_in(path: str, lines: Sequence[Line]) -> list[Secret]:
    from kingfisher_sdk import ScanInput

    data = "".join(f"{line.raw}\n" for line in lines).encode()
    # Given a path, the scanner uses the rules for that kind of file, but skips vendored and
    # generated files. A provider's key is a secret there too.
    anywhere = (found for found in _scanner().scan(data) if not _is_guess(found))
    matches = *_scanner().scan_input(ScanInput(path, data)), *anywhere
    secrets = []
    for found in sorted(matches, key=lambda found: (found.location["line"], _is_guess(found))):
        held = lines[found.location["line"] - 1 : found.location["end_line"]]
        if _is_credible(found, held[0].raw, path):
            secrets.append(Secret(held, found.secret, found.rule_name))
    return secrets


def _is_credible(found: "Finding", line: str, path: str) -> bool:
    if not found.visible or _BLANKED in found.secret.lower():
        return False
    return not _is_guess(found) or is_secret(found.secret, line, path)


def _is_guess(found: "Finding") -> bool:
    return found.rule_id.startswith(_GUESSES)
