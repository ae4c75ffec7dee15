"""Measure how often ocr-web can tell from the later code whether a finding was fixed.

Each argument pairs a JSON file of review comments with a clone that has their pull requests'
`refs/pull/N/head`. The comments are imported and the clone is synced, as a user would do it. Only
evidence from the code is scored, even when a reply decides the finding's verdict.
"""

import csv
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import print_table, scratch_home, share, start_django

ANSWERS = "accepted", "ignored", "open", "none"
RIGHT = {"fixed": "accepted", "not_fixed": "ignored", "file_unchanged": "ignored"}


class Case(NamedTuple):
    """One finding, with the answer that its evidence from the code gave."""

    comment: str
    reviewer: str
    is_marked: bool
    is_waiting: bool
    """Its change is not known to be merged."""
    answer: str


def cases_of(dumps: Sequence[Path], source: str, name: str) -> list[Case]:
    from reviews.domain.findings.uploads import UploadContext
    from reviews.queries.evidence import standing_evidence
    from reviews.services.collect.uploads import import_file
    from reviews.services.repositories import register
    from reviews.services.sync import sync_repository

    repo = register(source, name)
    for dump in dumps:
        import_file(repo, dump.read_bytes(), dump.name, UploadContext())
    sync_repository(repo)
    cases = []
    for one in repo.findings.filter(absent=False):
        evidence = standing_evidence([one.id])[one.id]
        is_marked = any(item.basis == "reviewer_mark" for item in evidence)
        answer = next((item.outcome for item in evidence if item.key == "code:"), "none")
        reviewer = one.reviewer if one.reviewer_kind == "ai" else "people and tools"
        cases.append(Case(one.source_id, reviewer, is_marked, not one.code_checked, answer))
    return cases


def print_accuracy(cases: Sequence[Case], labels: dict[str, str]) -> None:
    pairs = [(labels[case.comment], case.answer) for case in cases if case.comment in labels]
    counts = Counter(pairs)
    rows = [[label, *(counts[label, one] for one in ANSWERS)] for label in (*RIGHT, "unclear")]
    print_table(["Label", "Accepted", "Ignored", "Unsure", "No evidence"], rows)
    clear = [(RIGHT[label], answer) for label, answer in pairs if label in RIGHT]
    right = [[truth == one for truth, answer in clear if answer == one] for one in ANSWERS[:2]]
    decided = [answer in ANSWERS[:2] for _, answer in clear]
    print_table(
        ["Accepted is right", "Ignored is right", "Decided"], [[*map(share, [*right, decided])]]
    )


def print_coverage(cases: Sequence[Case]) -> None:
    groups = defaultdict(list)
    for case in cases:
        groups[case.reviewer].append(case)
    marked = [case for case in cases if case.is_marked]
    rows = []
    for name, group in [*sorted(groups.items()), ("All", cases), ("Marked addressed", marked)]:
        counts = Counter(case.answer for case in group if not case.is_waiting)
        rows.append([name, *(counts[one] for one in ANSWERS), len(group) - counts.total()])
    print_table(["Findings", "Accepted", "Ignored", "Unsure", "No evidence", "Not merged"], rows)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pairs", metavar="DUMP=CLONE", nargs="+")
    parser.add_argument(
        "--labels", type=Path, action="append", default=[], help="a TSV of comment_id and label"
    )
    arguments = parser.parse_args()
    dumps = defaultdict(list)
    for dump, _, source in (pair.partition("=") for pair in arguments.pairs):
        dumps[source].append(Path(dump))
    with scratch_home():
        start_django()
        cases = [one for n, to in enumerate(dumps) for one in cases_of(dumps[to], to, str(n))]
    for path in arguments.labels:
        rows = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
        print_accuracy(cases, {row["comment_id"]: row["label"] for row in rows})
    print_coverage(cases)


if __name__ == "__main__":
    main()
