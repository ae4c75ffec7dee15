"""List what the starter patterns match in real repositories, as if each file were newly added.

python -m benchmarks.starter_patterns GIT_DIR...
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from reviews.domain.policy.values import compiled, covers
from reviews.formats.config.starter_patterns import languages, starters
from reviews.gateways.git.process import run


def code_in(clone: Path) -> Iterator[tuple[str, str]]:
    """The path and text of each file at HEAD that is in one of the patterns' languages."""
    globs = [glob for files in languages().values() for glob in files]
    for path in run(clone, "ls-tree", "-rz", "--name-only", "HEAD").split("\0"):
        if covers(globs, path):
            yield path, run(clone, "cat-file", "blob", f"HEAD:{path}").replace("\r\n", "\n")


def matches_in(path: str, text: str) -> Iterator[str]:
    for pattern in (starter.pattern for starter in starters()):
        if covers(pattern.paths, path):
            for match in compiled(f"(?m){pattern.regex}").finditer(text):
                line = text.count("\n", 0, match.start()) + 1
                yield f"{pattern.id}  {path}:{line}  {' '.join(match[0].split())[:160]}"


def main() -> None:
    for clone in map(Path, sys.argv[1:]):
        files = dict(code_in(clone))
        found = sorted(row for path, text in files.items() for row in matches_in(path, text))
        lines = sum(text.count("\n") for text in files.values())
        print(f"{clone}: {len(found)} matches in {lines:,} lines", *found, sep="\n  ")


if __name__ == "__main__":
    main()
