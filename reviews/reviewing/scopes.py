"""Find a file's functions and classes.

Pygments tells code from strings and comments. What is left is read by its indentation or by its
braces, which also works on code that does not compile.
"""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

MAX_CHARS, MAX_LINE_CHARS = 500_000, 2000


class Scope(NamedTuple):
    """A function or class, with its first and last line."""

    first: int
    last: int
    name: str


class _Language(NamedTuple):
    lexer: str
    extensions: str
    is_indented: bool = False
    has_semicolons: bool = True
    keyword: str = ""
    """The word that every function starts with, if there is one."""


_LANGUAGES = (
    _Language("python", "py pyi", is_indented=True),
    _Language("ruby", "rb rake", is_indented=True),
    _Language("typescript", "js jsx mjs cjs ts tsx mts cts", has_semicolons=False),
    _Language("go", "go", has_semicolons=False, keyword="func"),
    _Language("rust", "rs", keyword="fn"),
    _Language("php", "php", keyword="function"),
    # These write strings and comments much as Go does. Their own lexers look ahead for whole
    # signatures, in one step that can take minutes on a file that is made for it.
    _Language("go", "kt kts", has_semicolons=False, keyword="fun"),
    _Language("go", "java cs c h cc cpp cxx hh hpp"),
)
_BY_EXTENSION = {name: one for one in _LANGUAGES for name in one.extensions.split()}

_DEFINITION = re.compile(
    r"(?:(?:async|private|protected|public) )?(?:def|class|module) ++(?:self\.)?([\w:]++[?!=]?)"
)
_SAME_BLOCK = re.compile(r"(?:rescue|ensure|else)\b")
_PIECE = re.compile(r"[(){}\[\];,\n]|[^(){}\[\];,\n]++")
_DIRECTIVE = re.compile(r"(?m)^[ \t]*+#(?![\[\w$]*+\()(?!\[)(?:\\\n|.)*+")
_GOES_ON = re.compile(r"\s{0,200}+(?:[{:.]|extends\b|implements\b)")
_SKIPPED = re.compile(
    r"<(?:[^<>=]|(?<= )=(?= ))*+>|(?<![\w$])(?:@[\w.]++|__attribute__)(?:\(\))?|#?\[\]|\{\}"
)
_FUNCTION = re.compile(r"\b(?:function|func|fun|fn)\b[ *&]*+(?:\(\) )?([\w$.]++) ?\(")
_TYPE = re.compile(
    r"(?<![\w$.])(?:enum class|class|interface|trait|enum|object|record|struct|union|type"
    r"|impl(?: [\w:]++ for)?) ([\w$]++(?:::\w++)*+)(?! ?[*&])(?! [\w:]++\()"
)
_CLOSURE = re.compile(r"(?:=>|\bfunction ?\*? ?\(\)(?::[^=]{0,80})?)$")
_ASSIGNED = re.compile(r"(?<![\w$])([\w$]++) ?(?::[^=]{0,80}+=(?!>)|=(?!>)|:)")
_CALLED = re.compile(r"(?<![\w$.:~#])(operator ?[^\w\s(]{1,3}|[\w$.:~#]++) ?\(\)")
_CONTROL = re.compile(
    r"(?:^|[ :])(?:if|else|for|foreach|while|do|switch|case|catch|try|using|lock|with|fixed"
    r"|new|return|await|synchronized(?= ?\())(?![\w$])|(?<![\w$])(?<!operator)[=?] |->$"
)


def scopes_of(path: str, text: str, deadline: float) -> list[Scope] | None:
    """The functions and classes of more than one line, each listed before those inside it.

    Returns None for an unknown language, a very large file, or once this thread's CPU time passes
    `deadline`.
    """
    language = _BY_EXTENSION.get(path.rpartition(".")[2].lower())
    if not language or len(text) > MAX_CHARS or max(map(len, text.split("\n"))) > MAX_LINE_CHARS:
        return None
    if (code := _code(text, language, deadline)) is None:
        return None
    found = _by_indentation(code) if language.is_indented else _by_braces(code, language)
    return sorted((s for s in found if s.last > s.first), key=lambda s: (s.first, -s.last))


def _code(text: str, language: _Language, deadline: float) -> str | None:
    """The text with no comments, and with a quote for each line of a string."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Other, String

    parts = []
    for _, kind, value in get_lexer_by_name(language.lexer).get_tokens_unprocessed(f"{text}\n"):
        if time.thread_time() > deadline:
            return None
        if kind in String:
            parts.append('"' + '\n"' * value.count("\n"))
        elif kind in Comment or kind in Other:
            parts.append("\n" * value.count("\n"))
        else:
            parts.append(value)
    return "".join(parts)


def _by_indentation(code: str) -> Iterator[Scope]:
    opened: list[tuple[int, int, str]] = []
    depth = last = decorated = 0
    is_continued = False
    for number, line in enumerate([*code.split("\n"), "."], 1):
        if not (words := line.strip()):
            continue
        if not (depth or is_continued or line.startswith('"')):
            indent = len(line) - len(line.lstrip())
            while opened and opened[-1][0] >= indent:
                is_own = opened[-1][0] == indent
                if is_own and _SAME_BLOCK.match(words):
                    break
                _, first, name = opened.pop()
                yield Scope(first, number if is_own and words == "end" else last, name)
            if found := _DEFINITION.match(words):
                opened.append((indent, decorated or number, found[1].rstrip(":")))
            decorated = (
                (decorated or number)
                if words.startswith("@") and "=" not in words.partition("(")[0]
                else 0
            )
        depth = max(0, depth + sum(map(line.count, "([{")) - sum(map(line.count, ")]}")))
        last, is_continued = number, words.endswith("\\")


@dataclass
class _Bracket:
    """An open bracket on the parser's stack."""

    sign: str
    name: str = ""
    opened_at: int = 0
    is_in_function: bool = False
    statement: str = ""
    """The statement that is being read inside it, less what inner brackets hold."""
    statement_at: int = 0


def _by_braces(code: str, language: _Language) -> Iterator[Scope]:
    code = _DIRECTIVE.sub(lambda found: "\n" * found[0].count("\n"), code)
    stack, number = [_Bracket("{")], 1
    for found in _PIECE.finditer(code):
        piece, top = found[0], stack[-1]
        if piece in "([{":
            stack.append(_opened(piece, stack, language, number))
        elif piece in ")]}":
            if len(stack) == 1 or (piece != "}" and top.sign == "{"):
                continue
            stack.pop()
            if top.name:
                yield Scope(top.opened_at, number, top.name)
            is_end = piece == "}" and language.has_semicolons
            stack[-1].statement = "" if is_end else stack[-1].statement + top.sign + piece
        elif piece == ";" or (piece == "," and top.sign != "{"):
            top.statement = ""
        elif piece == "\n":
            number += 1
            goes_on = (
                language.has_semicolons or top.sign != "{" or _GOES_ON.match(code, found.end())
            )
            is_label = top.statement.endswith(("public:", "private:", "protected:"))
            top.statement = f"{top.statement} " if goes_on and not is_label else ""
        else:
            if not top.statement.strip():
                top.statement_at = number
            top.statement = (top.statement + piece)[-400:]
        if len(top.statement) > 800:
            top.statement = top.statement[-400:]


def _opened(sign: str, stack: list[_Bracket], language: _Language, number: int) -> _Bracket:
    top = stack[-1]
    if not top.statement.strip():
        top.statement_at = number
    if sign != "{":
        return _Bracket(sign, is_in_function=top.is_in_function)
    head = top.statement
    for _ in range(3):
        head = _SKIPPED.sub("", head)
    head = " ".join(head.split())
    if name := _function_in(head, language):
        return _Bracket(sign, name, top.statement_at, is_in_function=True)
    if found := _TYPE.search(head):
        return _Bracket(sign, found[1], top.statement_at)
    # A route's handler or a test has no name but the call that it is passed to.
    is_callback = top.sign == "(" and not top.is_in_function and _CLOSURE.search(head)
    if is_callback and (calls := _CALLED.findall(f"{stack[-2].statement}()")):
        return _Bracket(sign, f"{calls[-1]}(…)", stack[-2].statement_at)
    return _Bracket(sign, is_in_function=top.is_in_function)


def _function_in(head: str, language: _Language) -> str:
    if found := _FUNCTION.search(head):
        return found[1]
    if language.keyword or _TYPE.search(head):
        return ""
    if _CLOSURE.search(head):
        found = None if language.has_semicolons else _ASSIGNED.search(head)
        return found[1] if found else ""
    found = _CALLED.search(head)
    return found[1] if found and not _CONTROL.search(head[: found.end()]) else ""
