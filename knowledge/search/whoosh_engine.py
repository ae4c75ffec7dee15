"""The alternative search engine, Whoosh. It is pure Python, and much slower than tantivy."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from whoosh import fields, index, query, sorting
from whoosh.analysis import SpaceSeparatedTokenizer

from knowledge.search.engine import Entry, Found
from knowledge.search.query import Days, Group, Keys, Node, Prefix, Tag, TagPattern, Tags, Words

SCHEMA = fields.Schema(
    key=fields.ID(stored=True),
    text=fields.TEXT(analyzer=SpaceSeparatedTokenizer()),
    tags=fields.KEYWORD(),
    facet=fields.ID(sortable=True),
    repo=fields.ID(sortable=True),
    day=fields.NUMERIC(sortable=True),
)


class Index:
    """An `engine.Engine` that is stored by Whoosh."""

    def __init__(self, folder: Path, create: bool) -> None:
        self.index = index.create_in(str(folder), SCHEMA) if create else index.open_dir(str(folder))

    def write(self, keys: Sequence[str], tags: Sequence[str], entries: Iterable[Entry]) -> None:
        with self.index.writer(limitmb=64) as writer:
            with writer.searcher() as searcher:
                for field, terms in ("key", keys), ("tags", tags):
                    for term in terms:
                        writer.delete_by_term(field, term, searcher=searcher)
            for key, text, entry_tags, facet, repo, day in entries:
                writer.add_document(
                    key=key, text=text, tags=entry_tags, facet=facet, repo=repo, day=day
                )

    def search(self, query: Node, limit: int, newest_first: bool = False) -> Found:
        order = {"sortedby": "day", "reverse": True} if newest_first else {}
        with self.index.searcher() as searcher:
            if not searcher.doc_count():
                return Found([], {}, {})
            # Its skipping of low scores drops matches, and would leave them out of the counts.
            results = searcher.search(
                _translate(query),
                limit=limit,
                optimize=False,
                groupedby=["facet", "repo"],
                maptype=sorting.Count,
                **order,
            )
            hits = [(hit["key"], 0 if newest_first else hit.score) for hit in results]
            return Found(hits, dict(results.groups("facet")), dict(results.groups("repo")))

    def keys(self, query: Node, limit: int) -> list[str]:
        with self.index.searcher() as searcher:
            found = searcher.search(_translate(query), limit=limit, optimize=False)
            return [hit["key"] for hit in found]

    def count(self, query: Node) -> int:
        with self.index.searcher() as searcher:
            return sum(1 for _ in searcher.docs_for_query(_translate(query)))

    def size(self) -> int:
        return int(self.index.doc_count())

    def frequencies(self, prefix: str) -> dict[str, int]:
        with self.index.reader() as reader:
            found = reader.iter_prefix("text", prefix)
            return {token.decode(): about.doc_frequency() for token, about in found}


def _translate(node: Node) -> Any:
    match node:
        case Words((token,), boost):
            return query.Term("text", token, boost)
        case Words(tokens, boost):
            return query.Phrase("text", list(tokens), boost=boost)
        case Prefix(text):
            return query.Prefix("text", text)
        case Tag(text):
            return _unscored(query.Term("tags", text))
        case Tags(texts):
            return _unscored(query.Or([query.Term("tags", text) for text in texts]))
        case Keys(texts):
            return _unscored(query.Or([query.Term("key", text) for text in texts]))
        case TagPattern(pattern):
            return _unscored(query.Regex("tags", f"{pattern}$"))
        case Days(first, last):
            return _unscored(query.NumericRange("day", first, last))
    return _group(node)


def _group(node: Group) -> Any:
    required = [_translate(child) for child in node.must]
    if node.should:
        required.append(query.Or([_translate(child) for child in node.should]))
    wanted = query.And(required) if required else _unscored(query.Every())
    if not node.must_not:
        return wanted
    return query.AndNot(wanted, query.Or([_translate(child) for child in node.must_not]))


def _unscored(inner: Any) -> Any:
    # Whoosh takes a score of 0 for "not constant".
    return query.ConstantScoreQuery(inner, 1e-6)
