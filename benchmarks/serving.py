"""Start a real server for a benchmark, and time HTTP requests to it."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from benchmarks.harness import OCR_WEB, in_home, timed

_SESSION = (
    "from django.test import Client; from ocr_web.accounts.models import User; c = Client(); "
    "c.force_login(User.objects.get_or_create(username='benchmark', role='admin')[0]); "
    "print(c.cookies['ocr_web_session'].value)"
)


@contextmanager
def serving(
    home: str, engine: str = "tantivy", with_worker: bool = False
) -> Iterator[httpx.Client]:
    """A logged-in client of a web process, or of the whole server."""
    env = in_home(home) | {"OCR_WEB_SEARCH": engine, "OCR_WEB_REQUESTS_PER_MINUTE": "0"}
    shell = OCR_WEB[0], "-m", "django", "shell", "--no-imports", "-c", _SESSION
    cookies = {"ocr_web_session": subprocess.check_output(shell, env=env, text=True).strip()}
    with started(env, *([] if with_worker else ["--only", "web"])) as (_, client):
        client.cookies.update(cookies)
        for path in "/", "/findings", "/search?q=warm":
            seconds_for(client, path)
        yield client


@contextmanager
def started(env: dict[str, str], *options: str) -> Iterator[tuple[int, httpx.Client]]:
    """The process id of `serve`, and a client for it."""
    command = *OCR_WEB, "serve", "--port", "0", *options
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            [address] = re.findall(r"http://\S+", server.stdout.readline())
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield server.pid, client
        finally:
            server.terminate()


def seconds_for(client: httpx.Client, path: str) -> float:
    return timed(lambda: client.get(path).raise_for_status())
