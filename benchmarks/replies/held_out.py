"""Score the verdicts read from replies, on projects that the classifier was not trained on.

The same threads are imported with today's code and with an older commit, which is the baseline.
"""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import OCR_WEB, Row, cost_of, in_home, print_table
from benchmarks.replies.figures import Pair, print_figures
from benchmarks.replies.samples import held_out, replied_labels
from benchmarks.replies.train import for_tuning, train
from reviews.domain.outcomes.reading.model import WEIGHTS
from reviews.domain.outcomes.verdicts import Outcome

BEFORE = "9ffd7fd"
"""The last commit that read replies by rules alone."""
ROOT = Path(__file__).parents[2]
_PRODUCT = "ocr_web", "reviews", "knowledge", "templates", "static"


def compare(samples: Path, before: str) -> None:
    with TemporaryDirectory(prefix="ocr-web-benchmark-") as scratch:
        old, new = Path(scratch, "old"), Path(scratch, "new")
        archive = Path(scratch, "old.tar")
        subprocess.run(["git", "archive", "-o", archive, before, *_PRODUCT], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, old)
        for folder in _PRODUCT:
            shutil.copytree(ROOT / folder, new / folder)
        # The shipped weights have seen every project, so they cannot be scored on any.
        (new / WEIGHTS.relative_to(ROOT)).write_bytes(train(for_tuning(samples)).to_bytes())
        (then, old_seconds), (now, new_seconds) = _imported(samples, old), _imported(samples, new)
    print_figures({"Before": then, "Now": now})
    row = Row("Importing every answered thread, in CPU time", new_seconds, "Before", old_seconds)
    print_table(["Work", "Time", "Beside", "Its time", "Ratio"], [row.cells])


def _imported(samples: Path, product: Path) -> tuple[list[Pair], float]:
    # The safe path keeps the current folder's copy of the product from being the one that runs.
    env = in_home(str(product / "home")) | {"PYTHONPATH": str(product), "PYTHONSAFEPATH": "1"}

    def findings() -> dict[str, Outcome]:
        listed = subprocess.check_output([*OCR_WEB, "findings", "--json"], env=env)
        return {row["source_id"]: Outcome(row["outcome"]) for row in json.loads(listed)}

    # This creates the database, which is no part of an import.
    findings()
    cost = cost_of(*OCR_WEB, "import", str(samples / "threads/replied"), "--repo", "all", env=env)
    read, unseen = findings(), held_out(samples)
    labels = [label for label in replied_labels(samples) if label.project in unseen]
    return [Pair(label.outcome, read[label.thread_id]) for label in labels], cost.cpu
