"""Measure how well search ranks its results, compared with SQLite's full-text search.

The samples folder must hold `search/paraphrase/{docs,queries}.jsonl`,
`search/guidelines/queries.jsonl` with the files of threads that it names, and
`search/questions.jsonl` with the threads in `threads/replied`. With the `meaning` extra, each query
is run both by words alone and with meaning.
"""

import json
import re
import sqlite3
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.harness import json_lines, print_table, scratch_home, start_django

DEPTH = 10


class Task(NamedTuple):
    """Queries over one corpus, each with the ids of the threads that answer it."""

    name: str
    comments: list[dict[str, object]]
    queries: list[tuple[str, set[str]]]
    translated: Sequence[tuple[str, set[str]]] = ()
    """The same queries, each in another language than its threads."""


def tasks(samples: Path) -> Iterator[Task]:
    docs = json_lines(samples / "search/paraphrase/docs.jsonl")
    ids = {doc["doc_id"]: number for number, doc in enumerate(docs, 1)}
    comments = [
        {"id": ids[doc["doc_id"]], "body": doc["text"], "path": doc["path"] or "", "diff_hunk": ""}
        | {"user": {"login": doc["tool"], "type": "Bot"}}
        for doc in docs
    ]
    queries = [
        (query["text"], {str(ids[match["doc_id"]]) for match in query["relevant"]})
        for query in json_lines(samples / "search/paraphrase/queries.jsonl")
        if query["relevant"]
    ]
    yield Task("Paraphrases", comments, queries)
    by_file = defaultdict(list)
    for query in json_lines(samples / "search/guidelines/queries.jsonl"):
        if not query["has_cjk_target"]:
            text = f"{query['title']}. {query['description']}"
            by_file[query["file"]].append((text, set(map(str, query["relevant_thread_ids"]))))
    for name, queries in by_file.items():
        yield Task("Guidelines", json.loads((samples / name).read_bytes()), queries)
    dumps = sorted(samples.glob("threads/replied/*.json"))
    questions = json_lines(samples / "search/questions.jsonl")
    same, cross = ([(q[way], {q["thread_id"]}) for q in questions] for way in ("same", "cross"))
    yield Task(
        "Questions", [c for dump in dumps for c in json.loads(dump.read_bytes())], same, cross
    )


def fts5(task: Task) -> Callable[[str], list[str]]:
    threads = defaultdict(list)
    for comment in task.comments:
        threads[str(comment.get("in_reply_to_id") or comment["id"])].append(str(comment["body"]))
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, body, tokenize='porter')")
    db.executemany("INSERT INTO t VALUES (?, ?)", [(k, " ".join(v)) for k, v in threads.items()])

    def ranked(text: str) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", text))
        rows = db.execute("SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?", [match, DEPTH])
        return [id for (id,) in rows]

    return ranked


def ours(task: Task) -> Callable[..., list[str]]:
    from knowledge.meaning import filling
    from knowledge.search.parser import MAX_QUERY_CHARS
    from knowledge.services import indexing, searching
    from reviews.domain.findings.uploads import UploadContext
    from reviews.models import Repository
    from reviews.services.collect.uploads import import_file
    from reviews.services.repositories import ensure_repository, remove

    for repo in Repository.objects.all():
        remove(repo)
    dump = json.dumps(task.comments).encode()
    import_file(ensure_repository("sample"), dump, "threads.json", UploadContext())
    indexing.discard()
    indexing.catch_up()
    filling.fill()

    def ranked(text: str, meaning: bool = True) -> list[str]:
        answer = searching.search(text[:MAX_QUERY_CHARS], limit=DEPTH, meaning=meaning)
        return [result.document.facts["source_id"] for result in answer.found.results]

    return ranked


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    samples = parser.parse_args().samples
    ranks: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with scratch_home():
        start_django()
        from knowledge.meaning.choice import chosen

        for task in tasks(samples):
            search = ours(task)
            ways: dict[str, Callable[[str], list[str]]]
            ways = {"FTS5": fts5(task), "By words": partial(search, meaning=False)}
            ways |= {"With meaning": search} if chosen() else {}
            asked = {task.name: task.queries, f"{task.name}, translated": task.translated}
            for (name, queries), way in product(asked.items(), ways):
                for text, relevant in queries:
                    hits = (1 / n for n, id in enumerate(ways[way](text), 1) if id in relevant)
                    ranks[name][way].append(next(hits, 0))
    print_table(
        ["MRR@10", "Queries", *ways],
        (
            [name, len(scores["FTS5"]), *(f"{mean(some):.3f}" for some in scores.values())]
            for name, scores in ranks.items()
        ),
    )


if __name__ == "__main__":
    main()
