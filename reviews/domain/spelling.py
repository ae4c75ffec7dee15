"""Compare names as people read them, whatever their case and however an accent is encoded.

An é may be one character or, as macOS often writes it, a letter followed by its accent.
"""

from unicodedata import normalize


def folded(text: str) -> str:
    """Equal for two texts that read the same."""
    return normalize("NFC", text).casefold()


def encodings_of(text: str) -> list[str]:
    """The text as given, with its accents joined to their letters, and with them apart."""
    return sorted({text, normalize("NFC", text), normalize("NFD", text)})
