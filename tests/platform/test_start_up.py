"""A short command loads only what it uses."""

import json
import os
import subprocess
import sys

import pytest

from tests.threads import comment, reply

PROBE = """
import json, sys
from ocr_web.cli import main

status = main()
from reviews.domain.fields import Record

def built(model):
    for kind in model.__subclasses__():
        yield from [kind.__name__] * kind.__pydantic_complete__
        yield from built(kind)

print(json.dumps([status, list(sys.modules), list(built(Record))]))
"""
NEVER = {"celery", "kombu", "sqlalchemy", "rich", "ruamel.yaml", "kingfisher_sdk", "ocr_web.urls"}
NEVER |= {"numpy", "usearch"}


@pytest.fixture
def loaded(tmp_path):
    def run(*arguments):
        unset = "DATABASE_URL", "FORCE_COLOR", "TTY_COMPATIBLE"
        env = {name: value for name, value in os.environ.items() if name not in unset}
        done = subprocess.run(
            [sys.executable, "-c", PROBE, *arguments],
            env=env | {"OCR_WEB_HOME": str(tmp_path / "home")},
            cwd=tmp_path,
            input='{"issues": [{"file": "a.py", "message": "m"}]}',
            capture_output=True,
            text=True,
            check=True,
        )
        status, modules, models = json.loads(done.stdout.splitlines()[-1])
        assert status == 0
        return set(modules), set(models)

    return run


def test_the_gate_loads_no_server_and_builds_no_model_of_another_format(loaded):
    modules, models = loaded("gate", "-")
    assert not modules & {*NEVER, "django", "httpx", "pathspec"}
    assert "RunRecord" in models
    assert not models & {"Policy", "CommentRecord", "Receipt"}


def test_printing_a_threads_conclusion_loads_no_route(loaded, tmp_path):
    (tmp_path / "thread.json").write_text(json.dumps([comment(), reply(2, "Fixed.")]))
    loaded("import", "--repo", "shop", "thread.json")
    modules, _ = loaded("search", "overflow")
    assert "reviews.queries.threads" in modules
    assert "ocr_web.urls" not in modules


def test_a_search_loads_no_migration_and_builds_no_model(loaded):
    first, _ = loaded("search", "word")
    assert "reviews.migrations.0001_initial" in first
    modules, models = loaded("search", "word")
    unused = {"reviews.migrations.0001_initial", "reviews.domain.outcomes.cues", "httpx", "git"}
    assert not modules & {*NEVER, *unused, "rest_framework.views"}
    assert not models
