"""A search that runs while the index is being built again, as it is after an upgrade."""

import json
import shutil

import pytest

from knowledge.queries import index
from knowledge.search.query import Words
from knowledge.services import indexing, searching
from tests.factories import make_finding

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True, params=["tantivy", "whoosh"])
def older_index(request, db, settings, monkeypatch):
    """It is too large to build during a search, and the test does the other thread's work."""
    settings.SEARCH_ENGINE = request.param
    make_finding("Leak")
    indexing.catch_up()
    older = index.indexed_position()._replace(layout=index.LAYOUT - 1)
    index.position_file().write_text(json.dumps(older))
    monkeypatch.setattr(indexing, "SMALL_BACKLOG", 0)
    monkeypatch.setattr(indexing, "_catch_up_apart", lambda: None)


def begin_rebuilding():
    index.position_file().unlink()
    shutil.rmtree(index.index_folder())


def once_before(monkeypatch, module, name, happening):
    real = getattr(module, name)

    def late(*arguments, **options):
        monkeypatch.setattr(module, name, real)
        happening()
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, late)


def test_a_search_whose_index_is_deleted_under_it_says_that_it_is_catching_up(monkeypatch):
    once_before(monkeypatch, index, "open_engine", begin_rebuilding)
    answer = searching.search("leak")
    assert (answer.found.count, answer.is_complete) == (0, False)
    indexing.catch_up()
    assert searching.search("leak").found.count == 1


def test_so_does_one_that_loses_it_while_it_checks_the_spelling(monkeypatch):
    def lose_it_on_opening():
        index._opened.cache_clear()
        once_before(monkeypatch, index, "open_engine", begin_rebuilding)

    once_before(monkeypatch, searching, "respelled", lose_it_on_opening)
    assert not searching.search("leak").is_complete


def test_a_reader_writes_nothing_into_the_folder_that_is_being_filled():
    begin_rebuilding()
    assert index.reading_index().search(Words(("leak",)), 1).hits == []
    assert not indexing.is_damaged()
    assert not index.index_folder().exists()
