"""The query language. Whoosh parses it; this turns its syntax tree into a `query.Node`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from whoosh.qparser import QueryParser, plugins, syntax

from knowledge.search import filters, terms
from knowledge.search.analyzer import CJK
from knowledge.search.query import Group, Node, sought
from knowledge.search.terms import MAX_NEIGHBOURS as MAX_NEIGHBOURS
from knowledge.search.terms import NEIGHBOUR_BOOST as NEIGHBOUR_BOOST
from knowledge.search.wording import FILLER as FILLER
from reviews.domain.errors import UserError
from reviews.domain.fields import storable

MAX_QUERY_CHARS = 1000
MAX_PARENTHESES = 20

# Spelt like code: sha256, snake_case, a.path, camelCase or a prefix*. Chinese has no spaces, so
# a run of it is never a name.
_NAME = re.compile(r"\A(?=[!-~]*+\Z).*?(?:[\d_*]|\w[./]\w|[a-z][A-Z])")


class _Alternatives(syntax.OrGroup):
    """A typed OR, as opposed to words that merely follow one another."""


# A dash is part of a name in `-ms-flex-align`, and of the code in `add(-margin)`.
_NOT = r'(?:^|(?<=\s)|(?<=\()(?<![\w\])>]\())(?:NOT(?=\s)|-(?!\w+-\w)(?=[^\W\d]|["(]))'
# Folders such as `app/(main)` have brackets, which would otherwise start a group.
_BRACKETED_PATH = re.compile(
    r'(?i)"[^"]*+"|(?<![\w/.])path:((?:[^\s"():]*+\([^\s"():]*+\))++[^\s"():]*+)'
)
_operator = plugins.OperatorsPlugin.OpTagger
_parser = QueryParser(
    "text",
    None,
    group=syntax.OrGroup,
    plugins=[
        plugins.FieldsPlugin(rf"(?i)(?<![\w/.])(?P<text>{'|'.join(filters.NAMES)}):(?=\S)"),
        plugins.PhrasePlugin(r'"(?P<text>[^"]*)"(?P<slop>(?!))?'),
        # A bracket that touches a word, as in `f(x)`, is part of the word.
        plugins.GroupPlugin(r"(?<![\w\])>])\(", r"(?<!\()\)"),
        plugins.OperatorsPlugin(
            [
                (_operator(_NOT, syntax.NotGroup, syntax.PrefixOperator), 0),
                (_operator(r"(?<=\s)AND(?=\s)", syntax.AndGroup), 0),
                (_operator(r"(?<=\s)OR(?=\s)", _Alternatives), 0),
            ],
            clean=True,
        ),
    ],
)


class Question(NamedTuple):
    """The part of a query that search by meaning uses: its words, apart from its filters."""

    text: str
    conditions: tuple[Node, ...]
    """Its filters and exclusions."""
    is_open: bool
    """The query has only plain words, so a text that has none of them may answer it too."""


def parse(text: str) -> Node | None:
    """Parse a query. Invalid syntax is read as plain words, and an empty query gives None."""
    return _read(text)[1] or any_of(storable(text))


def question_in(text: str) -> Question | None:
    """Extract the words to search by meaning. None for only filters, identifiers, paths or SHAs."""
    tree, node = _read(text)
    if node is None:
        words, conditions, is_open = storable(text).split(), [], True
    else:
        words = [leaf.text for leaf in _leaves(tree)]
        parts = [(child, _convert(child, alone=False)) for child in tree]
        is_open = all(_is_plain(child) for child, part in parts if part and any(sought(part)))
        conditions = [part for part in _parts(node) if not any(sought(part))]
    if all(map(_NAME.search, words)):
        return None
    return Question(" ".join(words), tuple(conditions), is_open)


def _read(text: str) -> tuple[Any, Node | None]:
    """Whoosh's syntax tree and the query, or no query if the text is not valid syntax."""
    if len(text) > MAX_QUERY_CHARS:
        raise UserError(f"A query has at most {MAX_QUERY_CHARS:,} characters.")
    text = re.sub("[“”]", '"', storable(text)).replace("\u3000", " ").strip()
    text = _BRACKETED_PATH.sub(lambda found: f'path:"{found[1]}"' if found[1] else found[0], text)
    try:
        tree = _parser.process(text) if text.count("(") <= MAX_PARENTHESES else None
        return tree, _convert(tree, alone=True) if tree else None
    except UserError:
        raise
    except Exception:
        # Whoosh raises all sorts on input such as `NOT AND `.
        return None, None


def _leaves(node: Any) -> Iterator[Any]:
    """The words and phrases that are sought."""
    if not isinstance(node, syntax.GroupNode):
        if getattr(node, "text", "") and not _filter_name(node):
            yield node
    elif not isinstance(node, syntax.NotGroup):
        for child in node:
            yield from _leaves(child)


def _is_plain(node: Any) -> bool:
    if type(node) is syntax.OrGroup:
        return all(map(_is_plain, node))
    return type(node) is syntax.WordNode and not _filter_name(node) and node.text[-1:] != "*"


def _parts(node: Node) -> Sequence[Node]:
    return node.must if isinstance(node, Group) and node.must else [node]


def any_of(text: str) -> Node | None:
    """Build a query for any of these words, with no query syntax."""
    return terms.any_word(
        [node for word in text.split() if (node := terms.spelt(word, whole=False))]
    )


def _convert(node: Any, alone: bool) -> Node | None:
    """Convert one node of Whoosh's tree.

    `alone` means that the node must match by itself, so an identifier needs all its parts.
    """
    if isinstance(node, syntax.NotGroup):
        excluded = [found for child in node if (found := _excluded(child))]
        return Group(must_not=tuple(excluded)) if excluded else None
    if isinstance(node, syntax.AndGroup):
        required = [found for child in node if (found := _convert(child, alone=True))]
        return Group(must=tuple(required)) if required else None
    if isinstance(node, _Alternatives):
        options = [found for child in node if (found := _convert(child, alone=True))]
        return Group(should=tuple(options)) if options else None
    if isinstance(node, syntax.GroupNode):
        return _sequence(list(node), alone)
    text = getattr(node, "text", "")
    if name := _filter_name(node):
        return filters.filter_of(name, text)
    if isinstance(node, plugins.PhrasePlugin.PhraseNode):
        return terms.phrase(text)
    return terms.spelt(text, whole=alone)


def _excluded(node: Any) -> Node | None:
    if isinstance(node, syntax.WordNode) and not _filter_name(node) and CJK.search(node.text):
        return terms.phrase(node.text)
    return _convert(node, alone=True)


def _filter_name(node: Any) -> str:
    if isinstance(node, syntax.GroupNode):
        names = {_filter_name(child) for child in node}
        return names.pop() if len(names) == 1 else ""
    return (getattr(node, "fieldname", None) or "").lower()


def _sequence(children: list[Any], alone: bool) -> Node | None:
    """Combine terms that follow one another.

    Any of the words may match, but filters, exclusions and quoted phrases are all required.
    """
    by_filter: dict[str, list[Node]] = defaultdict(list)
    required: list[Node] = []
    words: list[Node] = []
    alone = alone and sum(not _filter_name(child) for child in children) == 1
    for child in children:
        if (node := _convert(child, alone)) is None:
            continue
        name = _filter_name(child)
        if isinstance(child, syntax.NotGroup) or name in ("after", "before"):
            required.append(node)
        elif name:
            by_filter[name].append(node)
        elif isinstance(child, syntax.WordNode) or _is_bare_group(child, node):
            words.append(node)
        else:
            required.append(node)
    required += (Group(should=tuple(nodes)) for nodes in by_filter.values())
    loose = terms.any_word(words)
    if loose and any(any(sought(node)) for node in required):
        # Beside a phrase, plain words only improve the ranking.
        loose = Group(should=(loose, *(n for n in required if any(sought(n)))))
    parts = [*required, *filter(None, [loose])]
    return Group(must=tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def _is_bare_group(child: Any, node: Node) -> bool:
    """Whether a group is only brackets around plain words, as in a pasted sentence."""
    is_plain = type(child) is syntax.OrGroup and not any(type(c) is _Alternatives for c in child)
    return is_plain and any(sought(node))
