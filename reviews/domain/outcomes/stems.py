"""Reduce an English word to its stem, for categories and for search."""

from whoosh.lang.porter import stem as porter_stem

# Each of Porter's rules needs one of these endings, and trying the rules costs far more than this.
_ENDINGS = (
    *("s", "e", "y", "ed", "ing", "al", "ful", "ll", "er", "ator", "ic", "ant", "ent"),
    *("ion", "ism", "ou", "nci", "li", "iti", "logi"),
)


def stem(word: str) -> str:
    """Return the stem of a word, which must be in lower case."""
    return str(porter_stem(word)) if word.endswith(_ENDINGS) else word
