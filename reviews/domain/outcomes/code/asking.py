"""What a comment asks for: the code that it suggests or quotes, and the words that it uses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from reviews.domain.outcomes.code.layout import DISTINCTIVE_CHARS, essence
from reviews.domain.outcomes.stems import stem

MAX_READ_CHARS = 20_000
MAX_WORD_CHARS = 80

_WORD = re.compile(r"[0-9]++(?:\.[0-9]++)++|[A-Za-z0-9_]++")
# Chinese has no spaces, so each two characters in a row are taken for a word.
_PAIR = re.compile(r"(?=([\u4e00-\u9fff]{2}))")
_PART = re.compile(r"[A-Z]?[a-z]++|[A-Z]++")
_SPAN = re.compile(r"`([^`\n]++)`")
_LINK = re.compile(r"https?://\S++")
_FILLER_WORDS = """
    a about add added after all also an and any are as at be because been before being both but
    by can change code consider const could current currently def do does each else ensure even
    file fix for from function has have here how however if in instead into is issue it its let
    like line lines make may might more must new no not now of on one only or other our out please
    return same self set should since so some still such than that the their them then there these
    they this those to use used uses using var via was we were what when where which while will
    with without would you your
"""
_FILLER = frozenset(_FILLER_WORDS.split())
# A comment names the problem while the code shows the fix, so each row counts as one word.
_KINDRED = (
    "null none nil nullptr undefined npe 空指 判空 为空",
    "exception throw throws raise raises try catch except rescue unhandled 异常",
    "leak leaks leaked close closed closing dispose finally defer cleanup 泄漏 关闭",
    "race lock mutex synchronized atomic concurrent 并发 加锁",
)
_KIN = {word: words.split()[0] for words in _KINDRED for word in words.split()}
_ABOUT_LAYOUT = re.compile(
    r"\b(?:mov(?:e|ing)|(?:re)?order|sort|extract|duplicat|hoist|(?:re)?format|indent|whitespace"
    r"|parenthes|precedence|comma\b|semicolon|quotes|backtick|blank line|too long|line length)"
    r"|移动|移到|顺序|提取|重复|格式|缩进|括号|逗号|分号",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Ask:
    """What a comment asks the author to do, in a form that can be matched against edits."""

    replacement: str
    suggested: tuple[list[str], ...]
    """For each code block in the comment, the lines that it may be proposing."""
    quoted: frozenset[str]
    """The essence of each distinctive piece of code that it may be objecting to."""
    names: frozenset[str]
    """The terms that the comment writes as code."""
    words: dict[str, str]
    """Each term of the comment's prose, with a word that it came from."""
    is_about_layout: bool
    """The comment may be asking only to move or reformat the lines."""


def read_ask(message: str, replacement: str = "", folded: str = "") -> Ask:
    """Extract the suggested code, quoted code and words from a comment.

    `folded` is the text of its collapsed sections. Only diffs count there, because bots use those
    sections for their working notes.
    """
    prose, blocks = _split(message[:MAX_READ_CHARS])
    blocks += (block for block in _split(folded[:MAX_READ_CHARS])[1] if _signed(block, "+"))
    prose = _LINK.sub("", prose)
    spans = _SPAN.findall(prose)
    words = _words_in(prose)
    names = [*_words_in(" ".join(spans)), *filter(_is_compound, words)]
    suggested, shown = [replacement[:MAX_READ_CHARS].split("\n")], spans
    for block in blocks:
        added, removed = _signed(block, "+"), _signed(block, "-")
        suggested.append(added or block)
        shown += removed if added or removed else block
    return Ask(
        replacement=replacement,
        suggested=tuple(suggested),
        quoted=frozenset(code for code in map(essence, shown) if len(code) >= DISTINCTIVE_CHARS),
        names=frozenset(term for name in names for term in _terms_of(name)[:1]),
        words={term: word for word in reversed(words) for term in _terms_of(word)},
        is_about_layout=bool(_ABOUT_LAYOUT.search(prose)),
    )


def _split(text: str) -> tuple[str, list[list[str]]]:
    """The text outside fences, and the lines inside each."""
    prose: list[str] = []
    blocks: list[list[str]] = []
    into = prose
    for line in text.split("\n"):
        if not line.lstrip().startswith(("```", "~~~")):
            into.append(line)
        elif into is prose:
            blocks.append(into := [])
        else:
            into = prose
    return "\n".join(prose), blocks


def _signed(block: list[str], sign: str) -> list[str]:
    return [line[1:] for line in block if line.startswith(sign)]


def terms_in(text: str) -> Iterator[str]:
    """Each word, and each part of a compound name, in a form that prose and code share."""
    return chain.from_iterable(map(_terms_of, _words_in(text)))


def _words_in(text: str) -> list[str]:
    return [word[:MAX_WORD_CHARS] for word in _WORD.findall(text)] + _PAIR.findall(text)


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    """Return a word's terms: the whole word first, and then each part of a compound name."""
    parts = _PART.findall(word) if _is_compound(word) else []
    words = (one.lower() for one in (word, *parts) if len(one) > 1)
    return tuple(_KIN.get(one) or stem(one) for one in words if one not in _FILLER)


def _is_compound(word: str) -> bool:
    has_inner_capital = word[1:] != word[1:].lower() and not word.isupper()
    return has_inner_capital or "_" in word
