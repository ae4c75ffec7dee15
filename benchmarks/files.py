"""Measure the peak memory of importing very demanding files, and the time to refuse one.

This is the `files` part of `benchmarks.scale`.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.demanding_files import PAST_LIMITS, WITHIN_LIMITS
from benchmarks.harness import OCR_WEB, Cost, MemoryRow, Row, cost_of, in_home

_WRITE = (
    "import sys; from benchmarks.demanding_files import *; "
    "open(sys.argv[2], 'wb').write((WITHIN_LIMITS | PAST_LIMITS)[sys.argv[1]]())"
)


def rows(scratch: str) -> Iterator[Row]:
    def imported(name: str, *options: str, status: int = 0) -> Cost:
        path, env = str(Path(scratch, name)), in_home(f"{scratch}/home of {name}")
        # A child's peak starts at its parent's size, so this process must stay small.
        subprocess.run([sys.executable, "-c", _WRITE, name, path], check=True)
        cost_of(*OCR_WEB, "findings", env=env)
        return cost_of(*OCR_WEB, "import", path, "--repo", "shop", *options, env=env, status=status)

    costs = {name: imported(name) for name in WITHIN_LIMITS}
    again = "--commit", "a" * 40, "--same-file", "keep"
    costs["report.json, in a second run"] = imported("report.json", *again)
    for name, cost in costs.items():
        print(f"{name}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", file=sys.stderr)
    idle = cost_of(*OCR_WEB, "findings", env=in_home(f"{scratch}/home of agent.log"))
    name, most = max(costs.items(), key=lambda named: named[1].megabytes)
    work = f"Peak memory, the highest of {len(costs)} imports at the limits ({name})"
    yield MemoryRow(work, most.megabytes, "a command that imports nothing", idle.megabytes)
    for name in PAST_LIMITS:
        cost = imported(name, status=2)
        work = f"Refusing {name} ({cost.megabytes:.0f} MB)"
        yield Row(work, cost.seconds, "importing 100,000 findings", costs["report.json"].seconds)
