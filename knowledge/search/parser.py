"""The query language. Whoosh parses it; this turns its syntax tree into a `query.Node`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from whoosh.qparser import QueryParser, plugins, syntax

from knowledge.search import filters
from knowledge.search.analyzer import CJK, WORD, fold, tokens, word_tokens
from knowledge.search.query import Group, Node, Prefix, Words, sought
from knowledge.search.wording import CHINESE_FILLER, CHINESE_GLUE, WEAK
from knowledge.search.wording import FILLER as FILLER
from reviews.domain.errors import UserError
from reviews.domain.fields import storable

MAX_QUERY_CHARS = 1000
MAX_PARENTHESES = 20
NEIGHBOUR_BOOST = 0.15
MAX_NEIGHBOURS = 40
WEAK_BOOST = 0.5
# A word that a long query repeats is its subject. It counts as its repeats to this power.
REPEAT_POWER = 0.7
# A pair scores as both its characters, and each character is in two pairs.
PAIR_BOOST = 0.6

# Spelt like code: sha256, snake_case, a.path, camelCase or a prefix*. Chinese has no spaces, so
# a run of it is never a name.
_NAME = re.compile(r"\A(?=[!-~]*+\Z).*?(?:[\d_*]|\w[./]\w|[a-z][A-Z])")
_CLAUSE_END = re.compile("[，。、；：？！]")
_SHA = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,39}|[a-f]{7,39}")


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
    """What a query asks in words, for search by meaning."""

    text: str
    conditions: tuple[Node, ...]
    """Its filters and exclusions."""
    is_open: bool
    """It has only plain words, so a text that has none of them may answer it too."""


def parse(text: str) -> Node | None:
    """None when there is nothing to look for. What is not valid syntax is read as plain words."""
    return _read(text)[1] or any_of(storable(text))


def question_in(text: str) -> Question | None:
    """None when the query has only filters, or only looks up a name, a path or a SHA."""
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
    """Plain words, with no syntax."""
    return _loose([node for word in text.split() if (node := _word(word, whole=False))])


def _convert(node: Any, alone: bool) -> Node | None:
    """`alone` says that no other word can make up for a poor match of this one."""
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
        return _phrase(text)
    return _word(text, whole=alone)


def _excluded(node: Any) -> Node | None:
    if isinstance(node, syntax.WordNode) and not _filter_name(node) and CJK.search(node.text):
        return _phrase(node.text)
    return _convert(node, alone=True)


def _filter_name(node: Any) -> str:
    if isinstance(node, syntax.GroupNode):
        names = {_filter_name(child) for child in node}
        return names.pop() if len(names) == 1 else ""
    return (getattr(node, "fieldname", None) or "").lower()


def _sequence(children: list[Any], alone: bool) -> Node | None:
    """Words are alternatives. Filters and exclusions always apply, and so do quoted phrases."""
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
    loose = _loose(words)
    if loose and any(any(sought(node)) for node in required):
        # Beside a phrase, plain words only improve the ranking.
        loose = Group(should=(loose, *(n for n in required if any(sought(n)))))
    parts = [*required, *filter(None, [loose])]
    return Group(must=tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def _is_bare_group(child: Any, node: Node) -> bool:
    """Brackets around plain words, as in a pasted sentence."""
    is_plain = type(child) is syntax.OrGroup and not any(type(c) is _Alternatives for c in child)
    return is_plain and any(sought(node))


def _loose(words: Sequence[Node]) -> Node | None:
    telling = [word for word in words if not _is_filler(word)]
    counted = Counter([*(telling or words), *_neighbours(telling)])
    kept = tuple(_weighed(word, repeats) for word, repeats in counted.items())
    return Group(should=kept) if len(kept) > 1 else next(iter(counted), None)


def _is_filler(word: Node) -> bool:
    if not isinstance(word, Words):
        return False
    return set(word.tokens) <= FILLER or not CHINESE_FILLER.sub("", "".join(word.tokens))


def _weighed(word: Node, repeats: int) -> Node:
    if not isinstance(word, Words):
        return word
    weight = 1 if WEAK.isdisjoint(word.tokens) else WEAK_BOOST
    return replace(word, boost=word.boost * weight * repeats**REPEAT_POWER)


def _neighbours(words: Sequence[Node]) -> list[Node]:
    """Two words that stand together in the query count for more where they do so in a text."""
    return [
        Words(one.tokens + other.tokens, NEIGHBOUR_BOOST)
        for one, other in pairwise(words[:MAX_NEIGHBOURS])
        if isinstance(one, Words) and isinstance(other, Words)
    ]


def _phrase(text: str) -> Words | None:
    found = tuple(tokens(text))
    words = WORD.findall(text)
    # Leaving off a last identifier's joined form lets it match the start of a longer one.
    if words and len(word_tokens(words[-1])) > 1:
        found = found[:-1]
    return Words(found) if found else None


def _word(text: str, whole: bool) -> Node | None:
    """What lies between two spaces: a word, an identifier, a path, or a run of Chinese."""
    words = WORD.findall(text)
    if len(words) == 1 and text.endswith("*") and not CJK.match(words[0]):
        start = fold(words[0]).replace("_", "")
        return Group(should=(Prefix(start), Words(tuple(tokens(start))))) if start else None
    if len(words) == 1 and _SHA.fullmatch(words[0].lower()):
        return Group(should=(Prefix(words[0].lower()), Words(tuple(tokens(text.lower())))))
    exact = _phrase(text)
    if exact is None or len(exact.tokens) == 1 or set(exact.tokens) <= FILLER:
        return exact
    if CJK.search(text):
        runs = (run for part in CHINESE_FILLER.split(text) for run in _CLAUSE_END.split(part))
        pieces = [piece for run in runs for piece in _chinese_pieces(run)]
        return Group(should=tuple(dict.fromkeys(pieces))) if pieces else exact
    wholes = [Words((found[-1],)) for word in words if (found := word_tokens(word))]
    if whole:
        return Group(should=(exact, Group(must=tuple(wholes))))
    parts = (Words((token,), 0.6) for token in exact.tokens if token not in FILLER)
    joined = wholes if len(words) == 1 else []
    return Group(should=tuple(dict.fromkeys([Words(exact.tokens, 0.4), *joined, *parts])))


def _chinese_pieces(run: str) -> Iterator[Words]:
    """Most Chinese words have two characters, so each adjacent pair stands for a word."""
    words = WORD.findall(run)
    characters = [word for word in words if CJK.match(word) and word not in CHINESE_GLUE]
    pieces = [(word, 1.0) for word in words if not CJK.match(word)]
    if len(words) > 2:
        pieces.append((run, PAIR_BOOST))
    if len(characters) == 1:
        pieces.append((characters[0], PAIR_BOOST * WEAK_BOOST))
    for pair in pairwise(words):
        if all(map(CJK.match, pair)):
            weight = 1 if CHINESE_GLUE.isdisjoint(pair) else WEAK_BOOST
            pieces.append(("".join(pair), PAIR_BOOST * weight))
    yield from (replace(found, boost=boost) for text, boost in pieces if (found := _phrase(text)))
