"""What a finding's evidence says apart from its reviewer's own mark."""

from importlib import import_module

import pytest
from django.apps import apps

from reviews.domain.outcomes.verdicts import Basis, Outcome, Proof
from reviews.models import Finding
from reviews.services.verdicts import evidence
from tests.factories import WHEN, make_finding

pytestmark = pytest.mark.django_db

MARK = Proof("mark:edit", Basis.REVIEWER_MARK, Outcome.ACCEPTED, WHEN)
FIXED, UNTOUCHED, UNSURE = (
    Proof("code:", Basis.CODE, outcome, WHEN)
    for outcome in (Outcome.ACCEPTED, Outcome.IGNORED, Outcome.OPEN)
)
UNREAD = Proof("reply:1", Basis.STATEMENT, Outcome.OPEN, WHEN)


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([[MARK, UNTOUCHED]], "ignored"),
        ([[MARK, UNTOUCHED], [MARK, FIXED]], "accepted"),
        ([[MARK, FIXED, UNREAD], [MARK, FIXED]], "accepted"),
        ([[MARK, FIXED], [MARK]], None),
        ([[MARK, FIXED, UNREAD]], None),
        ([[MARK, UNSURE]], None),
        ([[MARK, FIXED], [FIXED]], None),
    ],
)
def test_it_follows_the_evidence_and_the_upgrade_finds_the_same(history, expected):
    finding = make_finding()
    for proofs in history:
        evidence.record({finding.id: proofs}, replacing=("",))
    assert Finding.objects.get().unmarked_outcome == expected

    Finding.objects.update(unmarked_outcome=None)
    import_module("reviews.migrations.0023_unmarked_outcomes").note_code_evidence(apps, None)
    assert Finding.objects.get().unmarked_outcome == expected
