"""The types of a policy's values, such as globs, regexes and severities, with their validation."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any

import re2
from pydantic import AfterValidator, BeforeValidator, Field

from reviews.domain.fields import Text
from reviews.domain.findings.taxonomy import Category, Severity, category_of, severity_of

MAX_LIST_ITEMS = 500
# Each edit checks all of a policy's patterns again, so there is room for those of a long one.
_CHECKED = 8 * MAX_LIST_ITEMS
# The length is checked apart, because pydantic takes 20 ms to build `\w{1,64}` for Unicode.
ID_PATTERN = r"^[\w.:@/-]+$"


@lru_cache(maxsize=2000)
def compiled(pattern: str) -> Any:
    """Compile a user's regex with RE2, which takes linear time for any pattern and text."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"RE2 cannot read this: {cause}") from None


@lru_cache(maxsize=256)
def path_matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    """Make a function that tests a path against gitignore patterns. An empty path never matches."""
    if not globs:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    patterns = [
        (compiled(re.sub(r"\\Z$", "$", pattern.regex.pattern)), bool(pattern.include))
        for pattern in GitIgnoreSpec.from_lines(globs, backend="simple").patterns
        if pattern.regex
    ]
    patterns.reverse()

    @cache
    def matches(path: str) -> bool:
        # Given text, RE2's wrapper works out character offsets that nobody needs.
        raw = path.encode(errors="replace")
        return bool(path) and next((keep for p, keep in patterns if p.search(raw)), False)

    return matches


def literal_glob(path: str) -> str:
    """Escape a path so that, as a gitignore pattern, it matches only itself."""
    return re.sub(r"^[!#]|[*?\[]", r"\\\g<0>", path)


def covers(globs: Sequence[str], path: str) -> bool:
    """Whether the patterns match the path. An empty list of patterns matches every path."""
    return not globs or path_matcher(tuple(globs))(path)


@lru_cache(maxsize=_CHECKED)
def _regex(pattern: str) -> str:
    if compiled(pattern).search(""):
        raise ValueError("this matches any code")
    return pattern


@lru_cache(maxsize=_CHECKED)
def _glob(text: str) -> str:
    text = re.sub(r"\\(?=\w|\*\*|$)", "/", text.strip()).removeprefix("./")
    if "\n" in text or re.search(r"\{[^{},]*+,", text):
        raise ValueError("gitignore rules have no {a,b}: give each pattern on its own")
    try:
        path_matcher((text,))
    except (ValueError, re.error):
        raise ValueError("this is not a gitignore rule") from None
    return text


def _severity(word: object) -> object:
    if not isinstance(word, str) or severity_of(word) == Severity.UNKNOWN:
        raise ValueError("give critical, high, medium or low")
    return severity_of(word)


def _category(word: object) -> object:
    if not isinstance(word, str) or not category_of(word):
        raise ValueError(f"give one of {', '.join(Category)}")
    return category_of(word)


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _said(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


Words = Annotated[Text, AfterValidator(_said)]
Prose = Annotated[Text, AfterValidator(str.strip)]
Id = Annotated[str, Field(pattern=ID_PATTERN, max_length=64), BeforeValidator(str)]
Regex = Annotated[Words, AfterValidator(_regex)]
Glob = Annotated[Words, AfterValidator(_glob)]
Level = Annotated[Severity, BeforeValidator(_severity)]
Topic = Annotated[Category, BeforeValidator(_category)]
MANY = Field(max_length=MAX_LIST_ITEMS)
ONE_OR_MANY = BeforeValidator(_listed)
Globs = Annotated[tuple[Glob, ...], MANY, ONE_OR_MANY]
