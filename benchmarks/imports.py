"""Measure how long an import takes, and how long it makes other users wait.

This is the `imports` part of `benchmarks.scale`.
"""

import json
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count, cycle
from pathlib import Path
from statistics import median
from threading import Event

import httpx

from benchmarks.harness import OCR_WEB, Row, cost_of, in_home, timed
from benchmarks.history import Generator
from benchmarks.serving import seconds_for, serving

ROUNDS = 5
READS = "/healthz", "/", "/findings", "/api/v1/findings?repo=shop", "/search?q=leak"
PAUSE_SECONDS = 0.1
_PLAIN_TABLES = """
CREATE TABLE finding (id INTEGER PRIMARY KEY, file, line, message, code, category, severity);
CREATE INDEX by_place ON finding (file, line);
CREATE INDEX by_kind ON finding (category, severity);
CREATE VIRTUAL TABLE words USING fts5 (message, code, file);
"""


def rows(scratch: str) -> Iterator[Row]:
    yield from _waiting(scratch, 40_000)
    yield _beside_plain_sql(scratch, 30_000)
    yield from _repeats(scratch)


def _beside_plain_sql(scratch: str, findings: int) -> Row:
    """The whole command, with its start-up and its search index."""
    (report := Path(scratch, "report.json")).write_text(Generator().report(findings))
    ours, plain = [], []
    for number in range(ROUNDS):
        env = in_home(f"{scratch}/import-{number}")
        cost_of(*OCR_WEB, "findings", env=env)
        plain.append(timed(partial(_load_plainly, report, f"{scratch}/plain-{number}.sqlite3")))
        ours.append(cost_of(*OCR_WEB, "import", str(report), "--repo", "shop", env=env).seconds)
    beside = "`json.loads` and `executemany` into SQLite and FTS5"
    return Row(f"Importing {findings:,} findings", median(ours), beside, median(plain))


def _load_plainly(report: Path, database: str) -> None:
    issues = json.loads(report.read_bytes())["issues"]
    with closing(sqlite3.connect(database)) as db, db:
        db.executescript(_PLAIN_TABLES)
        columns = ":file, :line_start, :message, :code, :category, :severity"
        db.executemany(f"INSERT INTO finding VALUES (NULL, {columns})", issues)
        db.executemany("INSERT INTO words VALUES (:message, :code, :file)", issues)


def _prepared(home: str) -> dict[str, str]:
    """Creates the repository `shop`, and gives the headers with which to upload to it."""
    command = *OCR_WEB, "token", "create", "benchmark", "--upload-only", "--repo", "shop"
    token = subprocess.check_output(command, env=in_home(home), text=True).strip()
    return {"Authorization": f"Bearer {token}"}


def _upload(client: httpx.Client, headers: dict[str, str], text: str, status: int = 201) -> int:
    answer = client.post("/api/v1/repos/shop/uploads", content=text, headers=headers)
    if answer.status_code != status:
        raise SystemExit(f"An upload was answered {answer.status_code}: {answer.text}")
    return int(answer.json()["id"])


def _waiting(scratch: str, findings: int) -> Iterator[Row]:
    """One client reads and another uploads to the same repository, while a worker imports."""
    headers, made, over = _prepared(home := f"{scratch}/waiting"), Generator(), Event()
    large, paths = made.report(findings), cycle(READS)

    def worst(request: Callable[[], object]) -> float:
        times = [timed(request)]
        while not over.wait(PAUSE_SECONDS):
            times.append(timed(request))
        return max(times)

    with serving(home, with_worker=True) as client, ThreadPoolExecutor(2) as others:

        def read() -> None:
            seconds_for(client, next(paths))

        def send_small() -> None:
            _upload(client, headers, made.report(5))

        def send_large() -> None:
            upload = _upload(client, headers, large, 202)
            while client.get(f"/api/v1/uploads/{upload}").json()["state"] != "imported":
                time.sleep(PAUSE_SECONDS)

        for request in send_small, *[read] * len(READS):
            request()
        reads, uploads = others.submit(worst, read), others.submit(worst, send_small)
        try:
            whole = timed(send_large)
        finally:
            over.set()
        during = f"during an import of {findings:,} findings"
        yield Row(f"Worst read {during}", reads.result(), "that import", whole)
        yield Row("Worst small upload during it", uploads.result(), "that import", whole)


def _repeats(scratch: str) -> Iterator[Row]:
    headers, numbers = _prepared(home := f"{scratch}/repeats"), count()
    same = json.loads(Generator().report(300))

    def clean_reports(reports: int) -> str:
        times = (1_700_000_000 + next(numbers) for _ in range(reports))
        return "\n".join(json.dumps({"issues": [], "created_at": at}) for at in times)

    with serving(home) as client:
        send = partial(_upload, client, headers)
        # Each has findings of its own, so each is a first upload, to a server that is warm.
        firsts = [json.dumps(same | {"issues": _moved(same["issues"], n)}) for n in range(6)]
        first = median(timed(partial(send, text)) for text in firsts)
        again = [json.dumps(same | {"run_id": f"run-{number}"}) for number in range(203)]
        times = [timed(partial(send, text)) for text in again]
        work = "The 200th upload of the same 300 findings"
        yield Row(work, median(times[-7:]), "the first", first)
        few, many = (timed(partial(send, clean_reports(reports))) for reports in (200, 800))
        yield Row("A file of 800 clean reports with no commit", many, "a file of 200", few)


def _moved(issues: list[dict[str, object]], number: int) -> list[dict[str, object]]:
    return [issue | {"file": f"copy-{number}/{issue['file']}"} for issue in issues]
