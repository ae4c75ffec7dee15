"""Reports that come from CI: the snippets as a shell runs them, and artifacts that are no zip."""

import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.template.loader import render_to_string
from django.utils import timezone
from ruamel.yaml import YAML

from reviews.services.sync import sync_repository
from tests.forges.fakes import connect
from tests.loopback import Loopback
from tests.reports import issue, report

needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="The snippets use curl")
HEAD, MERGE = "a" * 40, "b" * 40


def shell(script, folder, **env):
    env |= {"PATH": f"{folder}:{os.environ['PATH']}"}
    how = {"cwd": folder, "env": env, "text": True, "capture_output": True}
    return subprocess.run(["sh", "-ec", script], check=True, **how).stdout


@pytest.fixture
def run(tmp_path):
    """Runs a snippet, and gives what it printed and the queries of its uploads."""
    (tmp_path / "ocr-report.json").write_text("{}")
    with Loopback() as dashboard:
        dashboard.routes["POST /uploads"] = {}
        page = render_to_string(
            "reviews/sources/ci.html", {"upload_url": f"{dashboard.url}/uploads"}
        )

        def running(forge, **env):
            text = re.search(rf'<pre id="ci-{forge}".*?>(.*?)</pre>', page, re.DOTALL)[1]
            config = YAML(typ="safe").load(html.unescape(text))
            script = config[0]["run"] if forge == "github" else config["after_script"][0]
            return shell(script, tmp_path, **env), [sent.query for sent in dashboard.requests]

        yield running


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_a_run_with_no_secrets_passes_and_says_that_it_uploaded_nothing(run, forge):
    printed, uploads = run(forge, TOKEN="", COMMIT=HEAD, CI_COMMIT_SHA=HEAD)
    assert ("was not uploaded" in printed, uploads) == (True, [])


@needs_curl
def test_a_run_with_the_token_uploads(run):
    uploads = run("github", TOKEN="t", COMMIT=HEAD, PR="7")[1]
    assert uploads == [{"commit": HEAD, "pull_request": "7", "same_file": "keep"}]


@needs_curl
@pytest.mark.parametrize(("built", "source"), [(MERGE, HEAD), (HEAD, "")])
def test_gitlab_records_the_authors_commit_in_every_kind_of_pipeline(run, built, source):
    shas = {"CI_COMMIT_SHA": built, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": source}
    [upload] = run("gitlab", OCR_UPLOAD_TOKEN="t", **shas)[1]
    assert upload["commit"] == HEAD


@pytest.mark.parametrize("token", ["", "t"])
def test_the_manuals_step_asks_for_an_upload_only_with_a_token(tmp_path, token):
    manual = (Path(__file__).parents[2] / "docs/reviewing.md").read_text()
    (tmp_path / "ocr-web").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "ocr-web").chmod(0o755)
    step = re.search(r"^- run: (ocr-web review .*)", manual, re.MULTILINE)[1]
    assert ("--upload" in shell(step, tmp_path, OCR_UPLOAD_TOKEN=token).splitlines()) == bool(token)


@pytest.mark.django_db
def test_an_artifact_that_is_not_zipped_is_read_once(github):
    run = {"head_sha": HEAD, "head_branch": "topic-7"}
    about = {"expired": False, "created_at": timezone.now().isoformat(), "workflow_run": run}
    github.artifacts = [about | {"id": 1, "name": "ocr-report.json"}]
    content = report(issue())
    github.routes["GET .*/1/zip"] = content if isinstance(content, bytes) else content.encode()
    sync_repository(repo := connect(github, ["ocr-report.json"]))
    sync_repository(repo)
    assert (repo.findings.count(), len(github.sent("/1/zip"))) == (1, 1)
    assert not repo.artifacts.filter(state="failed").exists()
