"""Measure how often the verdicts read from replies, and the inferred categories, are right.

It needs the `train` extra. The samples folder must hold `threads/` and three files of labels:
`labels/replied_outcomes.tsv` (thread_id, project, outcome, low_confidence),
`labels/thread_outcomes.jsonl` (file, thread_id, repo, outcome, low_confidence) and
`labels/aacr/comments.jsonl` (note, path, category).
"""

from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.harness import json_lines, print_table, share
from benchmarks.replies.held_out import BEFORE, compare
from reviews.domain.outcomes.categories import infer_category

_DEFECTS = "bug", "null-safety", "concurrency", "error-handling"


def _family(category: str) -> str:
    """AACR's four, by the first word of each."""
    if category in ("security", "performance"):
        return category
    return "code" if category in _DEFECTS else "maintainability"


def categories(samples: Path) -> None:
    pairs = [
        (row["category"].split()[0].lower(), _family(infer_category(row["note"], row["path"])))
        for row in json_lines(samples / "labels/aacr/comments.jsonl")
    ]
    truths, guesses = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    f1 = mean(2 * pairs.count((c, c)) / (truths[c] + guesses[c]) for c in truths)
    print_table(
        ["Category accuracy", "Macro-F1"], [[share([a == b for a, b in pairs]), f"{f1:.2f}"]]
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--before", default=BEFORE, help="the commit to compare with")
    options = parser.parse_args()
    compare(options.samples, options.before)
    categories(options.samples)


if __name__ == "__main__":
    main()
