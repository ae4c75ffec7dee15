"""Start SQLite runs from a migrated copy, and let the PostgreSQL run skip what cannot reach it."""

import re
from functools import cache

import pytest
from django.db import connection

from tests.migrated import copy_migrated_database

# pytest-django refuses every query of a test that has neither its mark nor one of these fixtures.
DATABASE_FIXTURES = {"db", "transactional_db", "live_server"}
USES_DATABASE = pytest.StashKey[bool]()


def pytest_addoption(parser):
    parser.addoption(
        "--database-only", action="store_true", help="run only tests that use the test database"
    )


def pytest_collection_modifyitems(config, items):
    for item in items:
        item.stash[USES_DATABASE] = _declares_database(item) or _has_another_way_in(item.path)
    if config.getoption("--database-only"):
        config.hook.pytest_deselected(items=[i for i in items if not i.stash[USES_DATABASE]])
        items[:] = [item for item in items if item.stash[USES_DATABASE]]


def _declares_database(item):
    return bool(item.get_closest_marker("django_db") or DATABASE_FIXTURES & {*item.fixturenames})


@cache
def _has_another_way_in(file):
    """The only other ways in are to give a process the database's URL, or to lift the block."""
    return bool(re.search(r"DATABASE_URL|django_db_blocker|(?i:postgres)", file.read_text()))


@pytest.fixture(autouse=True)
def database_use_is_declared(request):
    """A database fixture that is asked for only at run time would be missed at collection."""
    yield
    if DATABASE_FIXTURES & {*request.fixturenames}:
        assert request.node.stash[USES_DATABASE], "Mark this test with pytest.mark.django_db."


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings):
    if connection.vendor == "sqlite":
        copy_migrated_database(connection.settings_dict["TEST"]["NAME"])


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb):
    """Django must use the copy instead of replacing it. It is in a folder that each run deletes."""
    return django_db_keepdb or connection.vendor == "sqlite"
