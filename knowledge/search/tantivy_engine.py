"""The default search engine, built on the Rust library tantivy."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Occur, Query

from knowledge.search.engine import Entry, Found
from knowledge.search.query import Days, Group, Keys, Node, Prefix, Tag, TagPattern, Tags, Words

# A smaller heap is flushed more often, and the pieces must then be merged.
_HEAP_BYTES = 128_000_000
_COUNTED = "facet", "repo"
_MAX_FACETS = 60_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("key", stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("text", tokenizer_name="whitespace")
    builder.add_text_field("tags", tokenizer_name="whitespace", index_option="basic")
    for counted in _COUNTED:
        builder.add_text_field(counted, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("day", fast=True)
    return builder.build()


SCHEMA = _schema()


class Index:
    """An `engine.Engine` that is stored by tantivy."""

    def __init__(self, folder: Path, create: bool) -> None:
        self.index = (
            tantivy.Index(SCHEMA, str(folder)) if create else tantivy.Index.open(str(folder))
        )
        # Otherwise a thread watches the folder for as long as the process lives.
        self.index.config_reader(reload_policy="manual")

    def write(self, keys: Sequence[str], tags: Sequence[str], entries: Iterable[Entry]) -> None:
        writer = self.index.writer(_HEAP_BYTES, 1)
        try:
            for field, terms in ("key", keys), ("tags", tags):
                if terms:
                    writer.delete_documents_by_query(Query.term_set_query(SCHEMA, field, terms))
            for entry in entries:
                document = tantivy.Document()
                document.add_text("key", entry.key)
                document.add_text("text", entry.tokens)
                document.add_text("tags", entry.tags)
                document.add_text("facet", entry.facet)
                document.add_text("repo", entry.repo)
                document.add_integer("day", entry.day)
                writer.add_document(document)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self.index.reload()

    def search(self, query: Node, limit: int, newest_first: bool = False) -> Found:
        searcher, translated = self.index.searcher(), _translate(query)
        order = "day" if newest_first else None
        top = searcher.search(translated, limit, count=False, order_by_field=order).hits
        counts = searcher.aggregate(
            translated, {name: {"terms": {"field": name, "size": _MAX_FACETS}} for name in _COUNTED}
        )
        return Found(
            [(searcher.doc(address)["key"][0], float(score)) for score, address in top],
            *({b["key"]: b["doc_count"] for b in counts[name]["buckets"]} for name in _COUNTED),
        )

    def keys(self, query: Node, limit: int) -> list[str]:
        searcher = self.index.searcher()
        top = searcher.search(_translate(query), limit, count=False).hits
        return [searcher.doc(address)["key"][0] for _, address in top]

    def count(self, query: Node) -> int:
        found: Any = self.index.searcher().search(_translate(query), 1)
        return int(found.count)

    def size(self) -> int:
        return self.index.searcher().num_docs

    def frequencies(self, prefix: str) -> dict[str, int]:
        return dict(self.index.searcher().terms_with_prefix("text", prefix))


def _translate(node: Node) -> Query:
    match node:
        case Words((token,), boost):
            return _boosted(Query.term_query(SCHEMA, "text", token), boost)
        case Words(tokens, boost):
            return _boosted(Query.phrase_query(SCHEMA, "text", list(tokens)), boost)
        case Prefix(text):
            literal = re.sub(r"[+#]", r"\\\g<0>", text)
            return Query.regex_query(SCHEMA, "text", f"{literal}.*")
        case Tag(text):
            return _unscored(Query.term_query(SCHEMA, "tags", text, index_option="basic"))
        case Tags(texts):
            return _unscored(Query.term_set_query(SCHEMA, "tags", texts))
        case Keys(texts):
            return _unscored(Query.term_set_query(SCHEMA, "key", texts))
        case TagPattern(pattern):
            return _unscored(Query.regex_query(SCHEMA, "tags", pattern))
        case Days(first, last):
            kind = tantivy.FieldType.Integer
            return _unscored(Query.range_query(SCHEMA, "day", kind, first, last))
    return _group(node)


def _group(node: Group) -> Query:
    required = [_translate(child) for child in node.must]
    if node.should:
        required.append(Query.boolean_query([(Occur.Should, _translate(c)) for c in node.should]))
    if len(required) == 1 and not node.must_not:
        return required[0]
    clauses = [(Occur.Must, query) for query in required or [_unscored(Query.all_query())]]
    return Query.boolean_query(clauses + [(Occur.MustNot, _translate(c)) for c in node.must_not])


def _boosted(query: Query, boost: float) -> Query:
    return query if boost == 1 else Query.boost_query(query, boost)


def _unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0)
