"""Print the prompt drafts that real threads give without a model, so that they can be judged.

The samples folder must hold `threads/` and `labels/replied_outcomes.tsv`.
"""

import csv
import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import print_table, scratch_home, start_django
from reviews.domain.findings.uploads import UploadContext
from reviews.domain.outcomes.verdicts import REJECTED, Outcome
from reviews.drafting.guidance import Example, guidance


def files_in(samples: Path) -> Iterator[tuple[str, bytes]]:
    for folder in "rest", "reshaped", "graphql":
        for file in sorted((samples / "threads" / folder).glob("*.json")):
            yield file.name.partition("__")[2].partition(".")[0], file.read_bytes()
    parts = sorted((samples / "threads/replied").glob("*.json"))
    yield "replied", json.dumps([c for f in parts for c in json.loads(f.read_bytes())]).encode()


def examples_in(samples: Path) -> dict[tuple[str, str, str], list[Example]]:
    """By who reviewed, the project and the category."""
    from reviews.drafting.examples import examples_of
    from reviews.models import Finding
    from reviews.services.collect.uploads import import_file
    from reviews.services.repositories import ensure_repository

    for name, data in files_in(samples):
        import_file(ensure_repository(name), data, "threads.json", UploadContext())
    with (samples / "labels/replied_outcomes.tsv").open() as labels:
        projects = {r["thread_id"]: r["project"] for r in csv.DictReader(labels, delimiter="\t")}
    rows = Finding.objects.filter(outcome__in=[*REJECTED, Outcome.ACCEPTED])
    findings = list(rows.select_related("repo").order_by("-first_seen", "source_id"))
    groups = defaultdict(list)
    for finding, example in zip(findings, examples_of(findings), strict=True):
        kind, name = finding.reviewer_kind, finding.repo.name
        if name == "replied":
            groups["pooled", name, finding.category].append(example)
            name = f"replied/{projects[finding.source_id]}"
        groups[kind, name, finding.category].append(example)
    return groups


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    samples = parser.parse_args().samples
    with scratch_home():
        start_django()
        groups = examples_in(samples)
    counts: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for key, examples in sorted(groups.items()):
        if refused := [example for example in examples if not example.is_accepted]:
            if text := guidance(examples):
                print(" ".join(key), text, sep="\n", end="\n\n")
            reasons = sum(bool(example.reason) for example in refused)
            counts[key[0]].append((len(refused), reasons, 1, len(refused) > 2, bool(text)))
    print_table(
        ["Reviewers", "Refusals", "With a reason", "Categories", "With 3 refusals", "Drafts"],
        [(kind, *map(sum, zip(*rows, strict=True))) for kind, rows in counts.items()],
    )


if __name__ == "__main__":
    main()
