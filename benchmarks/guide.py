"""Measure how many of a repository's known guidelines its guide finds, and how long that takes.

The samples folder must hold `search/guidelines/queries.jsonl` and the files of threads that it
names. A guideline is counted if its threads are on several pull requests. It is found if one entry
of the guide cites its threads on two pull requests.
"""

import json
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import Row, json_lines, print_table, scratch_home, start_django, timed


def load(name: str, dump: bytes) -> None:
    from reviews.domain.findings.uploads import UploadContext
    from reviews.services.collect.uploads import import_file
    from reviews.services.repositories import ensure_repository

    import_file(ensure_repository(name), dump, "threads.json", UploadContext())


def measure(name: str, guidelines: list[set[str]]) -> list[int]:
    from knowledge.queries.guide.compose import guide_for
    from reviews.models import Repository

    repo = Repository.objects.get(name=name)
    sections = {section.key: section.items for section in guide_for(repo).sections}
    findings = list(repo.findings.all())

    def recurs(threads: set[str], among: list[str] | None = None) -> bool:
        held = (f for f in findings if f.source_id in threads and (not among or f.id in among))
        return len({finding.change for finding in held}) > 1

    rules, findable = sections.get("flagged", []), list(filter(recurs, guidelines))
    found = sum(any(recurs(threads, rule.findings) for rule in rules) for threads in findable)
    return [len(findings), len(rules), len(sections.get("declined", [])), len(findable), found]


def speed(samples: Path) -> list[Row]:
    """As many different threads as a guide reads, taken as one repository's."""
    from knowledge.queries.guide.compose import RECENT_FINDINGS, guide_for
    from reviews.models import Repository

    parts = sorted(samples.glob("threads/replied/*.json"))
    dump = json.dumps([one for part in parts for one in json.loads(part.read_bytes())]).encode()
    importing = timed(lambda: load("large", dump))
    repo = Repository.objects.get(name="large")
    return [
        Row(f"A guide of {RECENT_FINDINGS:,} threads, {when}", seconds, "Importing them", importing)
        for when in ("first", "again")
        for seconds in [timed(lambda: guide_for(repo))]
    ]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    samples = parser.parse_args().samples
    known = defaultdict(list)
    for query in json_lines(samples / "search/guidelines/queries.jsonl"):
        known[Path(query["file"])].append(set(map(str, query["relevant_thread_ids"])))
    with scratch_home():
        start_django()
        rows = {}
        for file, guidelines in known.items():
            load(file.stem, (samples / file).read_bytes())
            rows[file.stem] = measure(file.stem, guidelines)
        rows["All"] = [sum(column) for column in zip(*rows.values(), strict=True)]
        head = ["Repository", "Threads", "Rules", "Refusals", "Guidelines that recur", "Found"]
        print_table(head, ([name, *row] for name, row in rows.items()))
        print_table(["Work", "Time", "Beside", "Time", "Ratio"], (r.cells for r in speed(samples)))


if __name__ == "__main__":
    main()
