"""A finding that release 0.1.0 misread keeps its id and its verdict when it is read correctly."""

import zlib

import pytest

from reviews.models import Artifact, Finding
from reviews.services.sync import rebuild_repository
from tests.readers.test_sarif import VERSION_1
from tests.reports import sarif, sarif_result, upload

pytestmark = pytest.mark.django_db

HUNK = "@@ -1 +1 @@\n+eval(x)\n# AI: Do not evaluate it\n"
PACKS = {"driver": {"rules": [{"id": "D"}]}, "extensions": [{"rules": [{"id": "E"}]}]}
V1_MISREAD = sarif(*[{"ruleId": "CA1"}] * 2, tool={})
# Each has a file, another that reads as 0.1.0 read the first, and the corrected paths and rules.
CASES = {
    "sarif 1": (VERSION_1, V1_MISREAD, {("src/Cart.cs", "CA1"), ("src/Pay.cs", "CA1")}),
    "an extension's rule": (
        sarif(sarif_result(rule={"index": 0, "toolComponent": {"index": 0}}), tool=PACKS),
        sarif(sarif_result(ruleId="D"), tool=PACKS),
        {("cart.py", "E")},
    ),
    "no prefix": (
        f"--- c/x.py\n+++ c/x.py\n{HUNK}",
        f"--- a/x.py\n+++ b/x.py\n{HUNK}",
        {("c/x.py", "")},
    ),
}


def stored_by_the_release(text, misread, **context):
    upload(misread, **context)
    Artifact.objects.update(compressed=zlib.compress(text.encode()))
    return set(Finding.objects.values_list("id", flat=True)), Artifact.objects.get().repo


@pytest.mark.parametrize("reviewer", ["", "ci"])
@pytest.mark.parametrize("name", CASES)
def test_a_rebuild_corrects_the_finding_in_place(name, reviewer):
    text, misread, corrected = CASES[name]
    ids, repo = stored_by_the_release(text, misread, reviewer=reviewer)
    seen = []
    for _ in range(2):
        rebuild_repository(repo)
        seen.append({f.id: (f.path, f.rule) for f in Finding.objects.all()})
    assert seen[0] == seen[1]
    assert (set(seen[0]), set(seen[0].values())) == (ids, corrected)


def test_a_corrected_finding_is_not_taken_over_by_another_that_would_have_been_misread_alike():
    _, repo = stored_by_the_release(VERSION_1, V1_MISREAD)
    rebuild_repository(repo)
    assert upload(VERSION_1.replace("Cart.cs", "Ship.cs")).new_findings == 1
