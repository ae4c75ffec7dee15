"""The examples on the contributing page work as they are written."""

import re
from pathlib import Path
from types import ModuleType

import pytest

from reviews.formats import registry
from reviews.formats.bots import known
from reviews.formats.targets.registry import TARGETS
from reviews.models import Finding
from reviews.services.policy.publish import preview
from reviews.services.policy.versions import set_policy
from tests.manual.test_layout_walkthrough import pasted_item
from tests.reports import upload
from tests.threads import comment, thread

pytestmark = pytest.mark.django_db
PAGE = Path(__file__).parents[2] / "docs" / "contributing.md"
FORMAT, BOT, TARGET = re.findall(r"```(?:python|text)\n(.*?)```", PAGE.read_text(), re.DOTALL)


def module_of(source):
    module = ModuleType("acme")
    exec(source, vars(module))
    return module


def test_a_format(monkeypatch):
    monkeypatch.setattr(registry, "FORMATS", (module_of(FORMAT), *registry.FORMATS))
    upload('[{"remark": "Leak", "where": "./a.py"}]')
    assert Finding.objects.values_list("reviewer", "path").get() == ("acme", "a.py")


def test_a_bot(monkeypatch):
    monkeypatch.setattr(known, "BOTS", (pasted_item(BOT, vars(known)), *known.BOTS))
    finding = thread(comment(body="Severity: high\n\nLeak", by="acme-review[bot]"))
    assert (finding.reviewer, finding.severity, finding.message) == ("acme[bot]", "high", "Leak")


def test_a_target(monkeypatch, git):
    monkeypatch.setitem(TARGETS, "acme", module_of(TARGET))
    git.commit()
    set_policy(repo := git.sync(), "schema: 1\nnoise_filter: {ignore_files: ['*.lock']}", "alice")
    assert "*.lock" in dict(preview(repo, ["acme"], False).diffs)[".acme.yaml"]
