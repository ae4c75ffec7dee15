"""Measure how well a mute's `like` recognises the same comment, on labelled pairs of comments."""

from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import json_lines, print_table, share
from reviews.domain.policy.likeness import is_like, wording_of


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="JSON lines with part, example, other and same")
    parts = defaultdict(list)
    for pair in json_lines(parser.parse_args().pairs):
        matches = is_like(wording_of(pair["example"]), wording_of(pair["other"]))
        parts[pair["part"]].append((pair["same"], matches))
    rows = [
        [name, len(all), share([s for s, m in all if m]), share([m for s, m in all if s])]
        for name, all in parts.items()
    ]
    print_table(["Part", "Pairs", "Matches that are the same", "The same that match"], rows)


if __name__ == "__main__":
    main()
