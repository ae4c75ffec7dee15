"""Which documents are nearest, and that scopes and filters stay exact."""

import pytest

from knowledge.meaning import filling, nearness, neighbours
from knowledge.queries.index import key_of
from knowledge.search.parser import parse
from knowledge.services import indexing
from reviews.models import Subject
from reviews.scoping import current
from reviews.services.changes import announce
from tests.factories import make_finding, make_repo

pytestmark = pytest.mark.django_db


def key(finding):
    return key_of("finding", finding.repo_id, finding.id)


def level():
    indexing.catch_up()
    filling.fill()


def nearest(text, limit=5, among=""):
    return [key for key, _ in nearness.to_text(text).nearest(limit, parse(among))]


def test_a_question_in_other_words_finds_its_thread(meaning):
    meaning.alike("leak", "泄漏")
    leak, other = make_finding("A connection leak"), make_finding("The total can overflow")
    level()
    near = nearness.to_text("泄漏")
    assert [key for key, _ in near.nearest(5)] == [key(leak), key(other)]
    assert near.of([key(leak), "finding:1:unknown"]) == {key(leak): pytest.approx(0.58, abs=0.1)}
    assert nearness.to_document(key(other)).nearest(1) == [(key(other), pytest.approx(1, abs=1e-3))]
    vector = nearness.vectors_of([key(leak)])[key(leak)]
    assert vector @ vector == pytest.approx(1)


def test_there_is_no_nearness_with_meaning_off_or_before_any_vector(meaning, settings):
    found = key(make_finding())

    def answers():
        return [nearness.to_text("x"), nearness.to_document(found), nearness.vectors_of([found])]

    assert answers() == [None] * 3
    assert not meaning.requests
    level()
    assert None not in answers()
    settings.EMBEDDING_MODEL = "off"
    assert answers() == [None] * 3


@pytest.fixture
def crowd(meaning, monkeypatch):
    """Many threads about the question, most of them in a snapshot, and a few that are far off."""
    monkeypatch.setattr(neighbours, "MAX_RECENT", 100)
    meaning.dimensions = 64
    for number in range(150):
        make_finding(f"pool leak leak n{number}")
    small = make_repo("small")
    far = [
        make_finding(f"{'leak ' * (number == 7)}far{number} off", small, severity="low")
        for number in range(40)
    ]
    level()
    return small, far


@pytest.mark.parametrize("limit", [1, 3, 40, 100])
def test_a_person_limited_to_one_repository_gets_its_nearest_and_no_other(crowd, limit):
    small, far = crowd
    near = nearness.to_text("leak")
    cosines = near.of([key(finding) for finding in far])
    hidden = nearest("leak", 1)
    with current.limited_to([small.pk]):
        assert nearest("leak", limit) == sorted(cosines, key=cosines.get, reverse=True)[:limit]
        assert nearest("leak", 1) == [key(far[7])]
        assert near.of(hidden) == {}
        assert nearness.to_document(hidden[0]) is nearness.vectors_of(hidden) is None
    with current.limited_to([]):
        assert nearest("leak") == []


@pytest.mark.parametrize("among", ["severity:low", "repo:small", "kind:finding -pool", '"off"'])
def test_filters_exclusions_and_phrases_hold_exactly(crowd, among):
    _, far = crowd
    assert nearest("leak", 1, among) == [key(far[7])]
    assert set(nearest("leak", 100, among)) == set(map(key, far))


def test_the_snapshot_and_the_newest_vectors_are_searched_together(crowd, home):
    assert len([*home.glob("vectors/*/*.usearch")]) == 1
    newest = make_finding("pool leak leak")
    level()
    near = nearness.to_text("pool leak leak")
    everything = near.nearest(1000)
    assert len(everything) == 191
    assert everything[0][0] == key(newest)
    assert [k for k, _ in near.nearest(10)] == [k for k, _ in everything[:10]]


def test_a_comment_that_is_repeated_everywhere_is_embedded_once_and_found_in_scope(meaning):
    small = make_repo("small")
    for _ in range(30):
        make_finding("Close the file")
    own = [make_finding(text, small) for text in ["Close the file", *"abcdefghijklmnopqrstuvw"]]
    level()
    assert meaning.texts.count("Close the file") == 1
    with current.limited_to([small.pk]):
        assert nearest("close file", 1) == [key(own[0])]


def test_a_removed_document_is_no_hit_even_before_the_vectors_have_followed(crowd):
    _, far = crowd
    gone = key(far[7])
    assert nearest("far7 off", 1) == [gone]
    announce(far[7].repo_id, Subject.FINDING, [far[7].id])
    far[7].delete()
    indexing.catch_up()
    assert gone not in nearest("far7 off", 3) + nearest("far7 off", 1000)
    filling.fill()
    assert nearness.to_document(gone) is None
