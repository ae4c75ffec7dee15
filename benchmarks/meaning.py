"""Measure the time and memory that search by meaning costs. It needs the `meaning` extra.

The samples folder must hold `threads/replied/part-*.json` and `search/questions.jsonl`. The real
model embeds one of those parts, and every question. Embedding the large history would take an hour,
so its text is cut from real comments, and each of its vectors is a blend of real ones.
"""

import json
import shutil
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import cached_property, partial
from heapq import nlargest
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from benchmarks import history
from benchmarks.harness import Cost, cost_of, in_home, json_lines, print_table, start_django

RECALLED = 5
COLD_RUNS = 3
# A scope, and what is added to each question. Repository 1 is the largest, and 200 the smallest.
CASES: dict[str, tuple[list[int] | None, str]] = {
    "Unfiltered": (None, ""),
    "`outcome:accepted`": (None, "outcome:accepted"),
    "`outcome:false_positive`": (None, "outcome:false_positive"),
    "`reviewer:person`": (None, "reviewer:person"),
    "`repo:repo-6`": (None, "repo:repo-6"),
    "`repo:repo-20`": (None, "repo:repo-20"),
    "A person who sees the largest repository": ([1], ""),
    "A person who sees ten small ones": ([*range(41, 51)], ""),
    "A person who sees the smallest": ([200], ""),
}


class RealProse(history.Generator):
    def __init__(self, dumps: Sequence[Path]) -> None:
        super().__init__()
        self._dumps = dumps

    @cached_property
    def _prose(self) -> list[str]:
        comments = (comment for dump in self._dumps for comment in json.loads(dump.read_bytes()))
        return [word for comment in comments for word in comment["body"].split()]


class Blends:
    """Stands in for the model, with vectors that cluster around real ones."""

    def __init__(self, real: NDArray[np.float32], scale: object) -> None:
        self.real, self.scale, self.random = real, scale, np.random.default_rng(0)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        main, second, plus, minus = self.random.choice(self.real, (4, len(texts)))
        blends: NDArray[np.float32] = main + 0.4 * second + 0.4 * (plus - minus)
        blends /= np.linalg.norm(blends, axis=1, keepdims=True)
        return blends


def command(home: Path, *arguments: object, **settings: str) -> Cost:
    words = sys.executable, "-m", "ocr_web", *map(str, arguments)
    return cost_of(*words, env=in_home(str(home)) | settings)


def embed_sample(home: Path, dump: Path) -> Blends:
    """Print what it costs."""
    from knowledge.meaning import ledger, neighbours

    first = command(home, "index", "--wait")
    command(home, "import", dump, "--repo", "sample")
    cost = command(home, "index", "--wait")
    with ledger.reading(next((home / "vectors").iterdir())) as stored:
        vectors = neighbours.unpacked(numbers for _, numbers in stored.vectors_after(0))
    count = len(vectors)
    print_table(
        ["`index --wait`", "Seconds", "CPU seconds", "Peak MB"],
        [
            [work, f"{one.seconds:.1f}", f"{one.cpu:.1f}", f"{one.megabytes:.0f}"]
            for work, one in [("Preparing the model", first), (f"{count} real threads", cost)]
        ]
        + [["Threads a second", f"{count / cost.seconds:.0f}", f"{count / cost.cpu:.0f}", ""]],
    )
    return Blends(vectors, stored.state.scale)


def build(home: Path, samples: Path, threads: int) -> None:
    start_django(str(home))
    from knowledge.meaning import encoders, filling

    dumps = sorted(samples.glob("threads/replied/part-*.json"))
    with TemporaryDirectory() as small:
        blends = embed_sample(Path(small), dumps[0])
        shutil.copytree(Path(small, "models"), home / "models")
    history.fill(threads, made=RealProse(dumps))
    started = time.process_time()
    with (
        patch.object(encoders, "for_filling", return_value=blends),
        patch.object(filling, "scale_of", return_value=blends.scale),
    ):
        filling.fill()
    size = sum(file.stat().st_size for file in home.glob("vectors/*/*")) / 1e6
    print(
        f"Filling, less the model: {time.process_time() - started:.0f} CPU s, {size:.0f} MB\n",
        flush=True,
    )


def _times(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def searches(questions: list[str]) -> Iterator[list[str]]:
    """Each question is asked by words and then with meaning, so both meet the same machine.

    Each way is timed at its second asking, because the first to run would pay for both in filling
    the caches of stems and pages. The question's vector is forgotten in between.
    """
    from django.test import override_settings

    from knowledge.meaning import nearness
    from knowledge.queries.index import reading_index
    from knowledge.queries.ranking import NEAREST
    from knowledge.search.parser import parse
    from knowledge.search.query import Group
    from knowledge.services.searching import search
    from reviews.scoping import current

    search("warm up")
    for name, (repos, filters) in CASES.items():
        words, meaning, recalls, among = [], [], [], parse(filters)
        with current.limited_to(repos):
            index, wanted = reading_index(), among or Group()
            if not (count := index.count(wanted)):
                continue
            matching = index.keys(wanted, count)
            for number, question in enumerate(questions):
                ask = partial(search, f"{question} {filters}")
                with override_settings(EMBEDDING_MODEL="off"):
                    ask()
                    words.append(_times(ask))
                ask()
                nearness._embedded.cache_clear()
                meaning.append(_times(ask))
                if not nearness._embedded.cache_info().misses:
                    raise SystemExit("The question was not embedded.")
                if number < RECALLED and (near := nearness.to_text(question)):
                    exact, found = near.of(matching), dict(near.nearest(NEAREST, among))
                    recalls += [key in found for key in nlargest(10, exact, exact.__getitem__)]
        row = [name, f"{len(matching):,}"]
        for clock in 0, 1:
            before, after = (median(t[clock] for t in times) for times in (words, meaning))
            row.append(f"{after / before:.1f}× ({1000 * after:.0f} of {1000 * before:.0f} ms)")
        yield [*row, f"{mean(recalls):.0%}"]


def cold_searches(home: Path, question: str) -> Iterator[list[str]]:
    for name, model in ("By words", "off"), ("With meaning", ""):
        runs = [
            command(home, "search", question, OCR_WEB_EMBEDDING_MODEL=model)
            for _ in range(COLD_RUNS)
        ]
        seconds, megabytes, cpu = map(median, zip(*runs, strict=True))
        yield [name, f"{seconds:.2f}", f"{cpu:.2f}", f"{megabytes:.0f}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--threads", type=int, default=100_000)
    parser.add_argument("--questions", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="build the history here, or use the one there")
    given = parser.parse_args()
    asked = json_lines(given.samples / "search/questions.jsonl")[: given.questions]
    questions = [one["same"] for one in asked]
    with nullcontext(given.keep) if given.keep else TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        # A command's peak memory counts its parent's, so this process stays small until the end.
        if not (home / "vectors").exists():
            with ProcessPoolExecutor(1) as apart:
                apart.submit(build, home, given.samples, given.threads).result()
        head = ["`ocr-web search`", "Seconds", "CPU seconds", "Peak MB"]
        print_table(head, cold_searches(home, questions[0]))
        start_django(str(home))
        head = ["Search", "Documents", "With meaning, of by words", "In CPU time", "Ten nearest"]
        print_table(head, searches(questions))


if __name__ == "__main__":
    main()
