"""Run the speed benchmarks, and print a table for each part.

They use SQLite, unless BENCHMARK_POSTGRES has the URL of a PostgreSQL server. Use a server that you
can throw away, because the benchmarks leave their databases on it.
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from tempfile import TemporaryDirectory

from benchmarks import (
    access,
    effects_at_size,
    files,
    git_history,
    imports,
    lanes,
    policies,
    scorecard,
    sizes,
    start_up,
    text,
)
from benchmarks.harness import Row, print_table

PARTS: dict[str, Callable[[str, Namespace], Iterable[Row]]] = {
    "imports": lambda scratch, _: imports.rows(scratch),
    "lanes": lambda scratch, _: lanes.rows(scratch),
    "policies": lambda scratch, _: policies.rows(scratch),
    "text": lambda scratch, _: text.rows(scratch),
    "files": lambda scratch, _: files.rows(scratch),
    "start-up": lambda scratch, given: start_up.rows(scratch, given.release),
    "history": lambda scratch, given: git_history.rows(given.repository, scratch),
    "access": lambda scratch, given: access.rows(scratch, given.findings),
    "scorecard": lambda scratch, given: scorecard.rows(scratch, given.findings),
    "effects": lambda scratch, given: effects_at_size.rows(scratch, given.findings),
    "sizes": lambda scratch, given: sizes.rows(scratch, given.findings),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("repository", nargs="?", help="a git repository with a long history")
    parser.add_argument("--findings", type=int, default=1_000_000, help="the small size is a tenth")
    parser.add_argument("--only", action="append", choices=PARTS, help="run only these parts")
    parser.add_argument(
        "--release", default=start_up.RELEASE, help="the commit that start-up is compared with"
    )
    options = parser.parse_args()
    if "history" in (options.only or ()) and not options.repository:
        parser.error("The history part needs a git repository.")
    started = time.perf_counter()
    for name in options.only or [n for n in PARTS if n != "history" or options.repository]:
        with TemporaryDirectory(prefix="ocr-web-benchmark-") as scratch:
            table = [row.cells for row in PARTS[name](scratch, options)]
        print_table([name.capitalize(), "Takes", "Beside", "Takes", "Ratio"], table)
    print(f"The run took {(time.perf_counter() - started) / 60:.1f} minutes.")


if __name__ == "__main__":
    main()
