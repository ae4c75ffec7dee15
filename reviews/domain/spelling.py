"""Compare names as people read them, whatever their case and however an accent is encoded.

An é may be one character or, as macOS often writes it, a letter followed by its accent.
"""

from unicodedata import normalize


def folded(text: str) -> str:
    """Return a key that is equal for texts which differ only in letter case or accent encoding."""
    return normalize("NFC", text).casefold()


def encodings_of(text: str) -> list[str]:
    """Return the text as given, and in its composed (NFC) and decomposed (NFD) forms."""
    return sorted({text, normalize("NFC", text), normalize("NFD", text)})
