"""Measure the processor time of `ocr-web gate` and `ocr-web search`, which is mostly start-up.

The baseline is the same commands at an older commit. This is the `start-up` part of
`benchmarks.scale`.
"""

import json
import subprocess
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from statistics import median

from benchmarks.harness import OCR_WEB, Row, cost_of, in_home
from benchmarks.history import Generator

RELEASE = "7026bc7"
ROUNDS = 21
POLICY = "schema: 1\nnoise_filter:\n  deny_phrases: [consider]\n  max_nits: 3\n"
_ROOT = Path(__file__).parents[1]


def rows(scratch: str, release: str) -> Iterator[Row]:
    (earlier := Path(scratch, "release")).mkdir()
    archive = subprocess.check_output(["git", "-C", _ROOT, "archive", release])
    subprocess.run(["tar", "-xC", earlier], input=archive, check=True)
    checkout, report = _checkout(Path(scratch, "checkout"))
    # Python would otherwise look in the working directory first.
    envs = [
        in_home(f"{scratch}/home-{number}") | {"PYTHONPATH": str(code), "PYTHONSAFEPATH": "1"}
        for number, code in enumerate((_ROOT, earlier))
    ]
    for env in envs:
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        cost_of(*OCR_WEB, "import", str(report), "--repo", "shop", env=env)
    for command in ("gate", str(report)), ("search", "leak"), ("search", "--json", "leak"):
        with chdir(checkout):
            times = [[cost_of(*OCR_WEB, *command, env=e).cpu for e in envs] for _ in range(ROUNDS)]
        now, then = map(median, zip(*times, strict=True))
        work = f"`ocr-web {' '.join(command[:-1])}`, processor time"
        yield Row(work, now, f"at commit {release}", then)


def _checkout(root: Path) -> tuple[Path, Path]:
    """As a CI job has it: a policy, a report, and the files that the report is about."""
    report = Generator().report(5)
    files = {issue["file"]: "pass\n" for issue in json.loads(report)["issues"]}
    for name, text in (files | {".ocr/policy.yaml": POLICY, "report.json": report}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for words in ("init", "--quiet"), ("add", "."):
        subprocess.run(["git", "-C", root, *words], check=True)
    return root, root / "report.json"
