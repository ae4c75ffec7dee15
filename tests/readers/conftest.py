import json
import sys
from typing import NamedTuple

import pytest

from ocr_web import cli


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command that needs no database, in this process, on a file with the given content."""
    monkeypatch.setenv("OCR_WEB_REVIEWERS", str(tmp_path / "reviewers.yaml"))
    (tmp_path / "reviewers.yaml").write_text("reviewers: {}")

    def command(verb, content, *options, name="report.json", policy="", cwd=tmp_path):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        if policy:
            data = policy if isinstance(policy, bytes) else policy.encode()
            (tmp_path / "policy.yaml").write_bytes(b"schema: 1\n" + data)
            options += "--policy", str(tmp_path / "policy.yaml")
        given = ["--diff", str(file)] if verb == "review" else [str(file)]
        monkeypatch.chdir(cwd)
        monkeypatch.setattr(sys, "argv", ["ocr-web", verb, *given, *options])
        return Done(cli.main(), *capsys.readouterr())

    return command
