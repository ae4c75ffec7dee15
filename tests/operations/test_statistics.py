"""PostgreSQL is told of a repository as soon as that repository has many rows."""

import json

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from reviews.models import Note
from reviews.models.bulk import insert
from tests.factories import make_repo

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")


def add_notes(repo, count):
    with transaction.atomic():
        insert(Note, ({"repo_id": repo.pk, "sha": f"{number:040x}"} for number in range(count)))


@pytest.fixture
def known(transactional_db):
    add_notes(repo := make_repo("known"), 1000)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE reviews_note")
    return repo


def test_queries_about_a_second_repository_are_planned_for_its_size(known):
    add_notes(second := make_repo("second"), 500)

    assert json.loads(second.notes.explain(format="json"))[0]["Plan"]["Plan Rows"] == 500


def test_a_small_write_and_a_known_repository_cause_no_sampling(known):
    with CaptureQueriesContext(connection) as queries:
        add_notes(make_repo("small"), 50)
        add_notes(known, 500)

    assert not [query for query in queries if query["sql"].startswith("ANALYZE")]
