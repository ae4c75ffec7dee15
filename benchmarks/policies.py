"""Measure saving the base policy with many repositories, and editing a policy with long lists.

This is the `policies` part of `benchmarks.scale`.
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from html import unescape
from itertools import count
from statistics import median
from typing import Any

from benchmarks.harness import Row, in_home, start_django, timed

REPOSITORIES, ENTRIES, ROUNDS = 500, 500, 5
Figures = dict[str, float]


def policy_of(entries: int, mark: object = "") -> str:
    """This many entries in each list. A mark makes a text that no cache has seen."""
    lists = {
        "noise_filter:\n  deny_phrases": "phrase N",
        "  ignore_files": "gen/N/**",
        "  ignore_patterns": "call_N_\\w+",
        "  mute": "rule: rule-N\n      paths: [src/N/**]",
        "prompts:\n  paths": "path: lib/N/**\n      prompt: Check N.",
        "patterns": "id: p-N\n      regex: risky_N\n      message: Avoid N.",
        "decisions": "id: d-N\n      text: Settled N.",
    }
    return f"# {mark}\nschema: 1\n" + "".join(
        f"{key}:\n" + "".join(f"    - {item.replace('N', str(n))}\n" for n in range(entries))
        for key, item in lists.items()
    )


def _client() -> Any:
    from django.test import Client

    from ocr_web.accounts.models import User

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", role="admin")[0])
    return client


def _fields(html: str) -> dict[str, str]:
    """The editor's fields that are not blank. The always-kept boxes are ticked by default."""
    form = html[html.index('<form id="editor"') :].partition("</form>")[0]
    found = re.findall(r'<input type="(?:text|hidden)" name="([^"]+)"[^>]*? value="([^"]*)"', form)
    found += re.findall(r'<textarea name="([^"]+)"[^>]*>\n([^<]*)', form)
    ticked = {"filter-allow_praise": "on", "keep-severity": "critical", "keep-category": "security"}
    return {name: unescape(value) for name, value in found} | ticked


def _answered(response: Any, words: str) -> str:
    if words not in response.text:
        raise SystemExit(f"The page, with status {response.status_code}, lacks {words!r}.")
    return str(response.text)


def longest_transaction(work: Callable[[], object]) -> float:
    from django.db import connection

    starts, spans, real = list[float](), [0.0], connection.set_autocommit

    def noting(is_on: bool, *given: Any, **named: Any) -> None:
        real(is_on, *given, **named)
        if is_on:
            spans.append(time.perf_counter() - starts[-1] if starts else 0)
        else:
            starts.append(time.perf_counter())

    connection.set_autocommit = noting  # type: ignore[assignment]
    try:
        work()
    finally:
        del connection.set_autocommit
    return max(spans)


def base(repositories: int) -> Figures:
    """Time saving the base policy, and then applying it to this many repositories.

    No worker runs while the page is timed.
    """
    from reviews.models import Job, Repository
    from reviews.queries.policy.following import spread
    from reviews.services.policy import versions
    from reviews.services.worker import work_until_idle

    versions.set_policy(None, policy_of(5), "benchmark")
    for n in range(repositories):
        own = f"schema: 1\nnoise_filter: {{deny_phrases: [own {n}]}}"
        versions.set_policy(Repository.objects.create(name=f"repo-{n}"), own, "benchmark")
    client, saves, spreads = _client(), [], {}

    def save(fields: dict[str, str]) -> None:
        _answered(client.post("/policy", fields | {"version": ""}, follow=True), "Saved as version")

    for n in range(ROUNDS + 1):
        fields = _fields(client.get("/policy").text)
        fields["filter-deny_phrases"] += f"\nadded {n}"
        saves.append(timed(lambda: save(fields)))  # noqa: B023
        if not n:
            started = time.perf_counter()
            spreads["lock"] = longest_transaction(work_until_idle)
            spreads["spread"] = time.perf_counter() - started
            if spread().following != repositories:
                raise SystemExit("The base did not reach every repository.")
        Job.objects.all().delete()
    return {"save": median(saves[1:]), **spreads}


def editor(entries: int) -> Figures:
    from reviews.models import Repository
    from reviews.services.policy import versions

    client, marks, address = _client(), count(), "/policy?repo=shop"
    repo, times = Repository.objects.create(name="shop"), dict[str, list[float]]()

    def time_of(name: str, work: Callable[[], Any]) -> Any:
        started = time.perf_counter()
        result = work()
        times.setdefault(name, []).append(time.perf_counter() - started)
        return result

    def one_round() -> None:
        text = policy_of(entries, next(marks))
        time_of("save", lambda: versions.set_policy(repo, text, "benchmark"))
        fields = _fields(_answered(time_of("open", lambda: client.get(address)), "rule-0"))
        fields["mute-0-rule"] = "typed"
        headers = {"HX-Request": "true"}
        page = time_of("autosave", lambda: client.post(address, fields, headers=headers))
        _answered(page, "Draft saved")
        client.post("/policy/discard?repo=shop", {"revision": _fields(page.text)["revision"]})

    for _ in range(ROUNDS):
        one_round()
    return {name: median(seconds) for name, seconds in times.items()}


def _measured(scratch: str, work: str, size: int) -> Figures:
    """In a process and a database of its own."""
    home = f"{scratch}/policies-{work}-{size}"
    command = [sys.executable, "-m", "benchmarks.policies", work, str(size)]
    return dict(json.loads(subprocess.check_output(command, env=in_home(home))))


def rows(scratch: str) -> Iterator[Row]:
    many, one = (_measured(scratch, "base", size) for size in (REPOSITORIES, 1))
    work = f"Saving the base over {REPOSITORIES} repositories, until the page answers"
    yield Row(work, many["save"], "over one repository", one["save"])
    work = "The longest write transaction while it reaches them"
    yield Row(work, many["lock"], "reaching them all with one worker", many["spread"])
    long, short = (_measured(scratch, "editor", size) for size in (ENTRIES, ENTRIES // 10))
    for name, verb in ("save", "Saving"), ("open", "Opening"), ("autosave", "Autosaving"):
        work = f"{verb} a policy with {ENTRIES} entries in each list"
        yield Row(work, long[name], f"with {ENTRIES // 10}", short[name])


if __name__ == "__main__":
    start_django()
    print(json.dumps({"base": base, "editor": editor}[sys.argv[1]](int(sys.argv[2]))))
