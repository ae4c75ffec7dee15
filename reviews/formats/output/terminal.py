"""Make text safe to print. All that a command writes passes through here."""

import re

# Control characters other than tabs and line ends, and the marks that reverse the text after them.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def harmless(text: str) -> str:
    """Spell out each character that would drive a terminal, such as ESC as `\\u001b`.

    JSON reads that spelling back as the same character, so JSON output loses nothing.
    """
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
