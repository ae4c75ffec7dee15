"""Check that awkward text does not slow ocr-web down much.

It times comments that are hard to format, compared with plain ones, and code evidence on a long
file. This is the `text` part of `benchmarks.scale`.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import Row, in_home, start_django, timed
from benchmarks.history import Generator

ROUNDS = 7
CHARS = 30_000
FINDINGS = 50
_TABLE = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "a\n" * 250 + "\n"
AWKWARD = {
    "30,000 backticks": "```\n" + "`" * CHARS + "x",
    "wide tables": _TABLE * (CHARS // len(_TABLE)),
}
_MEASURE = "import sys; from benchmarks.text import measure; measure(*sys.argv[1:])"


def rows(scratch: str) -> Iterator[Row]:
    """Django is started in a process of its own, because a process can have only one home."""
    home = f"{scratch}/text"
    command = sys.executable, "-c", _MEASURE, home
    said = subprocess.run(command, env=in_home(home), check=True, stdout=subprocess.PIPE).stdout
    return (Row(*cells) for cells in json.loads(said))


def measure(home: str) -> None:
    start_django(home)
    print(json.dumps([*_comments(), _code_evidence(Path(home))]))


def _comment(id: int, body: str, **fields: object) -> dict[str, object]:
    request = "https://api.github.com/repos/acme/shop/pulls/7"
    user = {"login": "alice" if "in_reply_to_id" in fields else "coderabbitai[bot]"}
    known = {"id": id, "body": body, "user": user, "path": "a.py", "pull_request_url": request}
    return known | {"created_at": "2026-01-05T10:00:00Z"} | fields


def _import(repo: Any, comments: list[dict[str, object]]) -> None:
    from reviews.domain.findings.uploads import UploadContext
    from reviews.services.collect.uploads import import_file

    import_file(repo, json.dumps(comments).encode(), "comments.json", UploadContext())


def _viewer() -> Callable[[str], None]:
    from django.test import Client

    from ocr_web.accounts.models import User

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create(username="reader"))

    def view(path: str) -> None:
        if (status := client.get(path).status_code) != 200:
            raise SystemExit(f"{path} answered {status}.")

    return view


def _comments() -> Iterator[Row]:
    from knowledge.services.indexing import catch_up
    from reviews.services.repositories import ensure_repository

    def take_in(repo: Any, reply: str) -> None:
        _import(repo, [_comment(1, "The total can overflow"), _comment(2, reply, in_reply_to_id=1)])
        catch_up()

    view, times = _viewer(), defaultdict(list)
    bodies = AWKWARD | {"plain": Generator().text(CHARS // 3)[:CHARS]}
    for number in range(ROUNDS):
        for index, (kind, body) in enumerate(bodies.items()):
            repo = ensure_repository(f"repo-{number}-{index}")
            times["Importing and indexing", kind].append(timed(partial(take_in, repo, body)))
            page = repo.findings.get().get_absolute_url()
            times["Viewing", kind].append(timed(partial(view, page)))
    for work in "Importing and indexing", "Viewing":
        for kind in AWKWARD:
            ours, plain = median(times[work, kind]), median(times[work, "plain"])
            yield Row(f"{work} a comment of {kind}", ours, "plain text of that size", plain)


def _code_evidence(home: Path) -> Row:
    times = [
        median(_weigh(home / f"code-{lines}-{number}", lines) for number in range(3))
        for lines in (20_000, 5000)
    ]
    return Row("Code evidence on 20,000 lines, every tenth edited", times[0], "5,000", times[1])


def _weigh(source: Path, lines: int) -> float:
    from reviews.domain.progress import silent
    from reviews.services.cursors import advance
    from reviews.services.repositories import register
    from reviews.services.sync import sync_repository
    from reviews.services.verdicts.code import retract, weigh_code

    def git(*arguments: str) -> str:
        who = "-c", "user.name=alice", "-c", "user.email=alice@example.com"
        return subprocess.check_output(["git", *who, *arguments], cwd=source, text=True).strip()

    def commit(is_edited: bool) -> str:
        calls = ("checked" if is_edited and n % 10 == 0 else "compute" for n in range(lines))
        (source / "a.py").write_text(
            "".join(f"v{n} = {f}(input_{n})\n" for n, f in enumerate(calls))
        )
        git("add", "a.py")
        git("commit", "-qm", "Check the inputs (#7)" if is_edited else "Start")
        return git("rev-parse", "HEAD")

    source.mkdir()
    git("init", "-qb", "main")
    place = {"original_commit_id": commit(False)}
    commit(True)
    repo = register(str(source), source.name)
    flagged = range(1, lines, lines // FINDINGS)
    _import(repo, [_comment(n, f"Check input {n}", original_line=n, **place) for n in flagged])
    sync_repository(repo)
    retract(list(repo.findings.values_list("id", flat=True)), "benchmark")
    advance(repo, code="")
    seconds = timed(partial(weigh_code, repo, silent))
    if repo.findings.filter(outcome="accepted").count() != FINDINGS:
        raise SystemExit("The edits were not all found.")
    return seconds
