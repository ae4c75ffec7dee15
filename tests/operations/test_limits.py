import json
import os
import resource
import subprocess
import sys

import pytest
from django.core.cache import cache

from ocr_web import middleware
from tests.servers import serving

MEMORY_BYTES, CPU_SECONDS = 1500 << 20, 60
LINE = '{"file": "a.py", "message": "x"}'


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


BOMB = "schema: 1\na0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
)
IMPORT, POLICY = ["import", "-", "--repo", "shop"], ["policy", "set", "-"]
CASES = {
    "size": (IMPORT, lambda: " " * (33 << 20), "larger than 32 MiB"),
    "nesting": (IMPORT, lambda: "[" * 10**6, "nested more than 100"),
    "records": (IMPORT, lambda: f'{{"issues": [{",".join([LINE] * 100_001)}]}}', "100,000"),
    "tiny records": (IMPORT, lambda: "{}\n" * 10**7, "too many values"),
    "broken lines": (IMPORT, lambda: "{}\n" + "{x\n" * 10**7, "too many values"),
    "query": (["search", "a " * 501], str, "1,000 characters"),
    "policy nesting": (POLICY, lambda: "schema: " + "[" * 50_000, "nested"),
    "policy aliases": (POLICY, lambda: BOMB, "alias"),
    "diff size": (["review"], lambda: " " * (33 << 20), "larger than 32 MiB"),
}


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(case, tmp_path):
    arguments, given, cause = CASES[case]
    done = subprocess.run(
        [sys.executable, "-m", "ocr_web", *arguments],
        env=os.environ | {"OCR_WEB_HOME": str(tmp_path)},
        cwd=tmp_path,
        input=given(),
        capture_output=True,
        text=True,
        preexec_fn=capped,
        check=False,
    )
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr[-500:]


def test_requests_past_the_rate_are_refused_until_the_next_minute(api, settings, monkeypatch):
    cache.clear()
    settings.REQUESTS_PER_MINUTE = 2
    monkeypatch.setattr(middleware.time, "time", lambda: 6015)
    *_, refused = answers = [api.get("/api/v1/repos") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert (refused["Retry-After"], "2 requests" in refused.json()["detail"]) == ("45", True)
    assert api.get("/api/v1/repos", REMOTE_ADDR="127.0.0.2").status_code == 200
    monkeypatch.setattr(middleware.time, "time", lambda: 6060)
    assert api.get("/api/v1/repos").status_code == 200


HTTPS = {"OCR_WEB_PUBLIC_URL": "https://reviews.example.com", "OCR_WEB_BEHIND_PROXY": "true"}


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    env = os.environ | HTTPS | {"OCR_WEB_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "django", "check", "--deploy", "--settings=ocr_web.settings"]
    said = subprocess.check_output(command, env=env, stderr=subprocess.STDOUT, text=True)
    assert said == "System check identified no issues (0 silenced).\n"


def test_logs_are_json_and_hold_no_secret(tmp_path, capfd):
    env = {"OCR_WEB_LOG_FORMAT": "json", "OCR_WEB_LOG_LEVEL": "info"}
    with serving(tmp_path, "none", "--only", "web", **env) as (_, http):
        http.get("/join/hush-hush?q=hush")
    logged = capfd.readouterr().err
    [line] = [line for line in map(json.loads, logged.splitlines()) if "route" in line]
    assert (line["route"], line["status"], line["level"]) == ("/join/<slug:secret>", 410, "INFO")
    assert "hush" not in logged
