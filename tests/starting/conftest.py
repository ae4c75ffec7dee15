import io
import sys
from typing import NamedTuple

import pytest

from ocr_web import cli
from tests.review.conftest import reviewers  # noqa: F401


class Done(NamedTuple):
    out: str
    err: str


@pytest.fixture
def run(git, tmp_path, monkeypatch, capsys):
    """Runs a command that needs no database in this process, in the checkout."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.delenv("OCR_WEB_REVIEWERS", raising=False)

    def command(name, *arguments, stdin="", status=0, cwd=git.path):
        monkeypatch.chdir(cwd)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        returned = cli._run_alone(name, [str(argument) for argument in arguments])
        done = Done(*capsys.readouterr())
        assert returned == status, done
        return done

    return command
