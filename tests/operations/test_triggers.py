"""The triggers that keep the rollups survive migrations, and leave staged findings alone."""

from collections import Counter

import pytest
from django.core.management import call_command
from django.db import connection, models
from django.db.models import QuerySet

from ocr_web.operations import health
from reviews.models import Finding, Rollup, StagedFinding
from reviews.models.upkeep import triggers
from reviews.queries.counts import counts
from reviews.queries.findings import FindingFilter
from reviews.services import rollups
from reviews.services.schema import ensure_schema
from tests.factories import make_commit, make_finding, make_repo


def stored():
    return Counter({row[:-1]: row[-1] for row in cells() if row[-1]})


def cells():
    return Rollup.objects.values_list(*rollups.Cell._fields)


def recounted():
    connection.check_constraints()
    triggers.drop(connection)
    rollups.ensure_triggers()
    return stored()


def by_category():
    return counts(FindingFilter({}), "category")


def check():
    return next(check for check in health.checks() if check.name == "triggers")


def test_migrate_puts_back_the_triggers_that_a_new_column_drops(transactional_db):
    repo, column = make_repo(), models.IntegerField(default=0)
    column.set_attributes_from_name("added")
    column.model = Finding
    with connection.schema_editor() as editor:
        editor.add_field(Finding, column)
    with connection.schema_editor() as editor:
        editor.remove_field(Finding, column)
    make_finding("before", repo)
    call_command("migrate", verbosity=0)
    make_finding("after", repo)
    assert by_category() == {("bug",): 2}


def test_health_names_missing_triggers_and_the_next_start_repairs_the_counts(db):
    assert check().ok
    triggers.drop(connection)
    make_finding()
    assert (check().ok, check().value, by_category()) == (False, 6, {})
    assert "reviews_finding_insert" in check().detail
    connection.check_constraints()
    ensure_schema()
    assert (check().ok, by_category()) == (True, {("bug",): 1})


def test_a_changed_trigger_is_found(db):
    name = "reviews_commit_insert"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(f"DROP TRIGGER {name}")
            cursor.execute(f"CREATE TRIGGER {name} INSERT ON reviews_commit BEGIN SELECT 1; END")
        else:
            cursor.execute(f"ALTER TABLE reviews_commit DISABLE TRIGGER {name}")
    assert triggers.faulty(connection) == [name]


def test_an_interrupted_recount_is_done_again(transactional_db):
    triggers.drop(connection)
    make_finding()

    def stop_at_the_last_step(execute, sql, *rest):
        if sql.startswith("INSERT INTO reviews_rollup") and "reviews_commit" in sql:
            raise KeyboardInterrupt
        return execute(sql, *rest)

    with connection.execute_wrapper(stop_at_the_last_step), pytest.raises(KeyboardInterrupt):
        ensure_schema()
    assert len(triggers.faulty(connection)) == 6
    ensure_schema()
    assert by_category() == {("bug",): 1}


def test_counts_are_kept_down_to_the_first_triggers_and_up_again(transactional_db):
    make_finding(rule="r" * 200)
    before = stored()
    call_command("migrate", "reviews", "0008", verbosity=0)
    try:
        with connection.cursor() as cursor:
            cursor.execute("UPDATE reviews_finding SET category = 'style'")
            assert by_category() == {("style",): 1}
            cursor.execute("UPDATE reviews_finding SET category = 'bug'")
    finally:
        call_command("migrate", verbosity=0)
    assert stored() == before


def test_staged_findings_count_only_once_they_are_added(db):
    repo, everything = make_repo(), QuerySet(Finding)
    make_finding("shown", repo), make_commit("x", repo)
    before, ids = stored(), ["a" * 12, "b" * 12, "c" * 12]
    StagedFinding.objects.bulk_create(StagedFinding(id=id, artifact_id=1) for id in ids)
    for number, id in enumerate(ids):
        make_finding("staged", repo, id=id, pull_request=number or None)
    everything.filter(id=ids[0]).update(category="style")
    everything.filter(id=ids[2]).delete()
    assert stored() == before == recounted()

    staged = rollups.cells_of(everything.filter(id__in=StagedFinding.objects.values("id")))
    StagedFinding.objects.all().delete()
    rollups.add(staged)
    assert by_category() == {("bug",): 2, ("style",): 1}
    assert stored() == recounted()
    rollups.add(staged, -1)
    assert stored() == before
    assert rollups.cells_of(everything.none()) == []
