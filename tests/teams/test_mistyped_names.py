"""A mistyped name must not put a restricted repository's data in an open one unnoticed."""

import json

import pytest
from django.core.management import CommandError

from reviews.models import Repository
from tests.factories import make_repo
from tests.teams.company import restricted, run

pytestmark = pytest.mark.django_db


@pytest.fixture
def report(tmp_path):
    finding = {"message": "The refund is rounded twice.", "location": {"path": "pay.py"}}
    (path := tmp_path / "report.json").write_text(json.dumps({"diagnostics": [finding]}))
    return str(path)


@pytest.fixture(params=["import", "token"])
def naming(request, report):
    """Runs a command that creates the repository if it is new, and gives its warnings."""
    words = {"import": ["import", report], "token": ["token", "create", "ci", "--upload-only"]}
    return lambda name: run(*words[request.param], "--repo", name)[1]


def test_a_restricted_name_in_other_letter_case_is_refused(naming):
    restricted("billing")
    with pytest.raises(CommandError, match="only in letter case from billing"):
        naming("Billing")
    assert [repo.name for repo in Repository.objects.all()] == ["billing"]


def test_a_new_repository_is_said_to_be_open_with_the_name_that_may_be_meant(naming):
    restricted("billing"), restricted("vault")
    warned = naming("biling")
    assert "Created biling, which is open to everyone who logs in." in warned
    assert "Did you mean billing, which is restricted?" in warned


def test_an_unlike_name_gets_no_guess(naming):
    restricted("billing")
    warned = naming("website")
    assert "Created website" in warned and "Did you mean" not in warned


def test_nothing_is_said_of_a_repository_that_exists(naming):
    restricted("billing"), make_repo("Billing")
    assert naming("Billing") == ""


def test_nothing_is_said_while_no_repository_is_restricted(naming):
    make_repo("billing")
    assert naming("Billing") == ""


def test_an_import_says_when_it_restricts_a_repository_that_was_open(report):
    make_repo("shop")
    first, again = (run("import", report, "--repo", "shop", "--restricted")[1] for _ in "12")
    assert ("shop is now restricted to its teams." in first, again) == (True, "")
