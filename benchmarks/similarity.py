"""Measure whether recurring groups and similar findings really make the same point.

It compares a TF-IDF baseline with ocr-web by words, and with ocr-web by words and meaning, which
needs the `meaning` extra. Two threads count as alike when one labelled query names both. The
samples folder must hold `search/paraphrase`, `search/guidelines` and `threads/reshaped`.
"""

import json
import tracemalloc
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from random import Random
from time import process_time
from timeit import timeit
from typing import TYPE_CHECKING, Any, NamedTuple

from benchmarks.harness import json_lines, print_table, scratch_home, share, start_django

if TYPE_CHECKING:
    from reviews.models import Finding

TUNED_ON = {
    *("airflow", "appwrite", "claude-commands", "continue", "inbox-zero", "langfuse"),
    *("lobe-chat", "n8n", "NextChat", "paraphrase-discourse", "paraphrase-grafana"),
}
SHOWN = 5


@dataclass
class Corpus:
    comments: list[dict[str, Any]] = field(default_factory=list)
    labels: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The queries that name each thread."""


class Method(NamedTuple):
    name: str
    model: str
    groups: Callable[[str], list[list["Finding"]]]
    similar: Callable[["Finding"], list["Finding"]]


def corpora(samples: Path) -> dict[str, Corpus]:
    """By the name of the repository that each becomes."""
    found: dict[str, Corpus] = defaultdict(Corpus)
    for dump in sorted(samples.glob("threads/re*/*.json")):
        found[_name_of(dump)].comments += json.loads(dump.read_bytes())
    for query in json_lines(samples / "search/guidelines/queries.jsonl"):
        for id in query["relevant_thread_ids"]:
            found[_name_of(Path(query["file"]))].labels[str(id)].add(query["query_id"])
    queries = defaultdict(set)
    for query in json_lines(samples / "search/paraphrase/queries.jsonl"):
        for match in query["relevant"]:
            queries[match["doc_id"]].add(query["query_id"])
    for id, doc in enumerate(json_lines(samples / "search/paraphrase/docs.jsonl"), 1):
        corpus = found[f"paraphrase-{doc['repo'].partition('/')[2]}"]
        by = {"login": doc["tool"], "type": "Bot"}
        corpus.comments.append(
            {"id": id, "body": doc["text"], "path": doc["path"] or "", "diff_hunk": "", "user": by}
        )
        corpus.labels[str(id)] = queries[doc["doc_id"]]
    return found


def _name_of(dump: Path) -> str:
    """`OWNER__NAME.json` is one repository. Any other file is a part of its folder's."""
    return dump.stem.partition("__")[2] or dump.parent.name


def load(sets: dict[str, Corpus]) -> None:
    from knowledge.meaning import filling
    from knowledge.services import indexing
    from reviews.domain.findings.uploads import UploadContext
    from reviews.services.collect.uploads import import_file
    from reviews.services.repositories import ensure_repository

    for name, corpus in sets.items():
        dump = json.dumps(corpus.comments).encode()
        import_file(ensure_repository(name), dump, "threads.json", UploadContext())
    indexing.catch_up()
    filling.fill()


def methods() -> Iterator[Method]:
    from knowledge.meaning.choice import chosen
    from knowledge.queries.groups import alike
    from knowledge.similarity.findings import similar_findings

    def groups(repo: str) -> list[list["Finding"]]:
        return [list(found.findings) for found in alike(repo, "")]

    choice = chosen()
    yield Method("Shared words alone", "off", _baseline_groups, _baseline_similar)
    yield Method("Words", "off", groups, similar_findings)
    if choice:
        yield Method("Words and meaning", choice.model, groups, similar_findings)


def _baseline_groups(repo: str) -> list[list["Finding"]]:
    from knowledge.queries.groups import GROUPED
    from knowledge.search.grouping import group
    from reviews.domain.policy.tone import is_praise
    from reviews.queries.findings import FindingFilter

    rows = FindingFilter({"repo": repo, "counted": True}).qs[:GROUPED]
    findings = [finding for finding in rows if not is_praise(finding.message)]
    groups = group([finding.message for finding in findings])
    return [[findings[n] for n in members] for members in groups if len(members) > 1]


def _baseline_similar(finding: "Finding") -> list["Finding"]:
    from knowledge.queries.index import reading_index
    from knowledge.search.grouping import features, is_akin
    from knowledge.search.query import Group, Tag, Words
    from knowledge.similarity.findings import MAX_SIMILAR_WORDS
    from reviews.queries.findings import all_findings

    if not (own := features(finding.message)):
        return []
    words = Group(should=tuple(Words(tuple(word.split())) for word in own[:MAX_SIMILAR_WORDS]))
    keys = reading_index().keys(Group(must=(words, Tag("kind=finding"))), 3 * SHOWN)
    ids = [id for key in keys if (id := key.split(":", 2)[2]) != finding.id]
    rows = all_findings().in_bulk(ids)
    return [rows[id] for id in ids if is_akin(own, features(rows[id].message))][:SHOWN]


def judged(method: Method, name: str, corpus: Corpus) -> list[list[bool]]:
    """The results behind each column. Threads that no query names are left out."""
    from reviews.models import Finding
    from reviews.scoping import current

    named = [f for f in Finding.objects.filter(repo__name=name) if corpus.labels[f.source_id]]
    alike = {
        frozenset(pair)
        for pair in combinations(named, 2)
        if corpus.labels[pair[0].source_id] & corpus.labels[pair[1].source_id]
    }
    members = ({*found} & {*named} for found in method.groups(name))
    joined = {frozenset(pair) for found in members for pair in combinations(found, 2)}
    with current.limited_to([named[0].repo_id]):
        similar = {one: {*method.similar(one)} & {*named} for one in named}
    shown = {one: [frozenset((one, other)) in alike for other in similar[one]] for one in named}
    return [
        [pair in alike for pair in joined],
        [pair in joined for pair in alike],
        [is_right for results in shown.values() for is_right in results],
        [any(shown[one]) for one in set().union(*alike)],
    ]


def accuracy(method: Method, sets: dict[str, Corpus]) -> Iterator[list[str]]:
    columns: dict[str, list[list[bool]]] = defaultdict(lambda: [[], [], [], []])
    for name, corpus in sets.items():
        if corpus.labels:
            source = "Paraphrases" if name.startswith("paraphrase") else "Guidelines"
            part = f"{source}, {'tuned on' if name in TUNED_ON else 'held out'}"
            for column, more in zip(columns[part], judged(method, name, corpus), strict=True):
                column += more
    return ([part, method.name, *map(share, results)] for part, results in columns.items())


def cost(method: Method) -> list[str]:
    """Processor time to group all findings together, and to find one finding's similar ones."""
    from knowledge.queries import groups
    from reviews.queries.findings import all_findings

    groups._grouped.cache_clear()
    seconds = timeit(lambda: method.groups(""), timer=process_time, number=1)
    groups._grouped.cache_clear()
    tracemalloc.start()
    method.groups("")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    some = list(all_findings())[::50]
    each = timeit(lambda: [*map(method.similar, some)], timer=process_time, number=1) / len(some)
    return [method.name, f"{seconds:.1f} s", f"{peak / 2**20:.0f} MB", f"{1000 * each:.0f} ms"]


def print_sample(method: Method, sets: dict[str, Corpus], size: int) -> None:
    names = [name for name in sets if name not in TUNED_ON and not name.startswith("paraphrase")]
    found = [members for name in names for members in method.groups(name)]
    print(f"## {method.name}: {len(found)} groups of {sum(map(len, found))} findings")
    for number, members in enumerate(Random(1).sample(found, min(size, len(found))), 1):
        print(*(f"{number}. {' '.join(one.message.split())[:160]}" for one in members), sep="\n")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--read", type=int, metavar="N", help="print N held-out groups to label")
    options = parser.parse_args()
    sets, rows, costs = corpora(options.samples), list[list[str]](), []
    with scratch_home():
        start_django()
        from django.test import override_settings

        load(sets)
        for method in [*methods()]:
            with override_settings(EMBEDDING_MODEL=method.model):
                rows += accuracy(method, sets)
                costs.append(cost(method))
                if options.read:
                    print_sample(method, sets, options.read)
    head = ["Grouped pairs that are alike", "Alike pairs that are grouped"]
    head += ["Similar findings that are alike", "Findings that are shown one that is alike"]
    print_table(["Threads", "By", *head], sorted(rows, key=lambda row: row[0]))
    print_table(["By", "Grouping", "Its peak allocation", "Similar findings"], costs)


if __name__ == "__main__":
    main()
