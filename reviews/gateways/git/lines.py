"""Have git compare two lists of lines. Its diff stays quick on files of any size."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from reviews.domain.line_diff import Edit
from reviews.gateways.git.process import run

# The user's own settings must not change the answer, or run a program.
_OPTIONS = (
    *("--no-index", "--no-ext-diff", "--no-textconv", "--text", "--no-indent-heuristic"),
    *("--diff-algorithm=myers", "--unified=0", "--inter-hunk-context=0"),
)
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def edits_between(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """Diff two lists of lines. Git gets a number for each line, so no code is written to disk."""
    numbers: dict[str, int] = {}
    with TemporaryDirectory(prefix="ocr-web-diff-") as folder:
        files = Path(folder, "old"), Path(folder, "new")
        for file, lines in zip(files, (old, new), strict=True):
            file.write_text("".join(f"{numbers.setdefault(ln, len(numbers))}\n" for ln in lines))
        # Git exits with 1 when the files differ.
        said = run(
            None, "diff", *_OPTIONS, *map(str, files), env={"GIT_DIFF_OPTS": ""}, also_fine=1
        )
    return [Edit(_lines(a, b), _lines(c, d)) for a, b, c, d in _HUNK.findall(said)]


def _lines(first: str, count: str) -> range:
    """Parse a range from a hunk header. An empty range names the line before it."""
    size = int(count or 1)
    start = int(first) - bool(size)
    return range(start, start + size)
