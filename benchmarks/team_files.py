"""Measure how many real reviewer config files can be imported into a policy.

The files come from the histories of the given clones. Each is imported alone into an empty policy.
That policy is then published to the file's reviewer, which should leave the file unchanged.
"""

import argparse
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import print_table
from reviews.domain.policy.merge import layered
from reviews.formats.config import policy_file
from reviews.formats.targets.registry import write_targets
from reviews.formats.targets.workspace import Workspace
from reviews.formats.team_files import words
from reviews.formats.team_files.importing import read_files
from reviews.formats.team_files.registry import PATHSPECS, target_at

VERSIONS = 5
COLUMNS = "files", "broken", "nothing to take", "taken", "too long", "not written back", "once only"


def git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True)
    return done.stdout.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def versions(clone: Path) -> Iterator[tuple[str, str]]:
    """The last few texts of each settings file, and the last of each Markdown file."""
    blobs: dict[str, dict[str, None]] = defaultdict(dict)
    options = "--all", "--raw", "--no-abbrev", "--no-renames", "--format="
    for line in git(clone, "log", *options, "--", *PATHSPECS).split("\n"):
        about, _, path = line.partition("\t")
        if target_at(path) and about.split()[1].startswith("100"):
            blobs[path][about.split()[3]] = None
    for path, shas in blobs.items():
        for sha in [*shas][: 1 if path.endswith(".md") else VERSIONS]:
            yield path, git(clone, "cat-file", "blob", sha)


def outcomes(path: str, text: str) -> Iterator[str]:
    imported = read_files({path: text})
    (file,) = imported.files
    yield "files"
    yield "broken" if file.fault else "taken" if file.said else "nothing to take"
    if words.TOO_MUCH in file.left_by_reason:
        yield "too long"
    if file.said:
        policy = policy_file.with_data(policy_file.BLANK, imported.data)
        files = Workspace([path], lambda _: text)
        write_targets(policy_file.parse(policy), [file.target], files)
        if not files.changes:
            yield "not written back"
        data = policy_file.data_of(policy)
        if layered(data, imported.onto(data)) == data:
            yield "once only"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", metavar="CLONE", nargs="+", type=Path)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with_files = set()
    for clone in parser.parse_args().clones:
        for path, text in versions(clone):
            with_files.add(clone)
            counts[target_at(path)].update(outcomes(path, text))
    print(f"{len(with_files)} repositories have such files.\n")
    rows = [*sorted(counts.items()), ("all", sum(counts.values(), Counter[str]()))]
    print_table(["target", *COLUMNS], ([name, *(row[c] for c in COLUMNS)] for name, row in rows))


if __name__ == "__main__":
    main()
