"""Turn text into tokens. Documents and queries, in both engines, go through this one analyzer.

An identifier gives its parts and then the whole: `getUserById` is `get user by id getuserbyid`.
Chinese and Japanese give one token for each character, and queries match those as phrases, which
needs no dictionary.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from whoosh.analysis import Token, Tokenizer

from reviews.domain.outcomes.stems import stem

MAX_TOKEN_CHARS = 64
_CACHED_WORDS = 600_000

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
CJK = re.compile(f"[{_CJK}]")
"""One Chinese, Japanese or Korean character."""
CHINESE = re.compile(r"[\u4e00-\u9fff]")
"""One common Chinese character. The guide's rules for Chinese wording use this narrower set."""
WORD = re.compile(rf"[cC]\+\+|[cCfF]#(?!\w)|[^\W{_CJK}]+|[{_CJK}]")
_ASCII_WORD = re.compile(r"[cC]\+\+|[cCfF]#(?!\w)|\w+", re.ASCII)
_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HEXADECIMAL = re.compile(r"(?=[a-f]*[0-9])[0-9a-f]{6,64}")


def fold(word: str) -> str:
    """Normalise a word, so that case, accents and full-width forms make no difference."""
    if word.isascii():
        return word.lower()
    if CJK.match(word):
        return unicodedata.normalize("NFKC", word)
    letters = unicodedata.normalize("NFKD", word).casefold()
    return "".join(letter for letter in letters if letter.isalnum() or letter == "_")


def word_tokens(word: str) -> list[str]:
    if word.isascii() and word.islower():
        parts = word.replace("_", " ").split()
    else:
        parts = [part for piece in _BOUNDARY.split(word) if (part := fold(piece))]
    if len(parts) > 1:
        parts.append("".join(parts))
    return [_stemmed(part[:MAX_TOKEN_CHARS]) for part in parts]


@lru_cache(maxsize=100_000)
def _stemmed(token: str) -> str:
    return stem(token) if token.isascii() and token.isalpha() and token.islower() else token


class _Chunks(dict[str, str]):
    """A cache from each space-separated chunk of text to its tokens. Most chunks repeat."""

    def __missing__(self, chunk: str) -> str:
        # Hashes and numbers need no analysis, and would crowd the words out.
        if _HEXADECIMAL.fullmatch(chunk):
            return chunk
        if len(self) > _CACHED_WORDS:
            self.clear()
        analyzed = self._analyzed(chunk)
        if len(chunk) <= 200:
            self[chunk] = analyzed
        return analyzed

    def _analyzed(self, chunk: str) -> str:
        if not chunk.isascii():
            words = WORD.findall(unicodedata.normalize("NFC", chunk))
        elif chunk.isalnum() and (chunk[1:].islower() or chunk.isdigit()):
            return _stemmed(chunk[:MAX_TOKEN_CHARS].lower())
        else:
            words = _ASCII_WORD.findall(chunk)
        return " ".join(word_tokens(chunk) if words == [chunk] else map(self.__getitem__, words))


_chunks = _Chunks()


def analyze(text: str) -> str:
    """The tokens, with spaces between them."""
    return " ".join(map(_chunks.__getitem__, text.split()))


def tokens(text: str) -> list[str]:
    return analyze(text).split()


class Analyzer(Tokenizer):
    """Finds the wanted tokens and their positions in a text, for Whoosh's highlighter."""

    def __init__(self, wanted: set[str]) -> None:
        self.wanted = wanted

    def __call__(self, value: str, **options: object) -> Iterator[Token]:
        for position, word in enumerate(WORD.finditer(value)):
            if not self.wanted.isdisjoint(_chunks[word[0]].split()):
                start, end = word.span()
                yield Token(text=word[0], pos=position, startchar=start, endchar=end, matched=True)
