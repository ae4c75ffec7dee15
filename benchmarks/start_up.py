"""The processor time that two short commands take, beside the same commands of a release."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import OCR_WEB, Row, cost_of, in_home
from benchmarks.history import Generator

RELEASE = "7026bc7"
ROUNDS = 11
_ROOT = Path(__file__).parents[1]


def rows(scratch: str, release: str) -> Iterator[Row]:
    (earlier := Path(scratch, "release")).mkdir()
    archive = subprocess.check_output(["git", "-C", _ROOT, "archive", release])
    subprocess.run(["tar", "-xC", earlier], input=archive, check=True)
    (report := Path(scratch, "report.json")).write_text(Generator().report(5))
    # Python would otherwise look in the working directory first.
    envs = [
        in_home(f"{scratch}/home-{number}") | {"PYTHONPATH": str(code), "PYTHONSAFEPATH": "1"}
        for number, code in enumerate((_ROOT, earlier))
    ]
    for env in envs:
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        cost_of(*OCR_WEB, "import", str(report), "--repo", "shop", env=env)
    for command in ("gate", str(report)), ("search", "leak"):
        times = [[cost_of(*OCR_WEB, *command, env=env).cpu for env in envs] for _ in range(ROUNDS)]
        now, then = map(median, zip(*times, strict=True))
        yield Row(f"`ocr-web {command[0]}`, processor time", now, f"at commit {release}", then)
