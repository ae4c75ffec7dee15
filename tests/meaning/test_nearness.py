"""Which documents are nearest, and that scopes and filters stay exact."""

import pytest

from knowledge.meaning import filling, nearness, neighbours
from knowledge.services import indexing
from reviews.models import Subject
from reviews.scoping import current
from reviews.services.changes import announce
from tests.factories import make_repo
from tests.meaning.scenes import key, level, nearest, thread

pytestmark = pytest.mark.django_db


def test_a_question_in_other_words_finds_its_thread(meaning):
    meaning.alike("leak", "泄漏")
    leak, other = thread("A connection leak"), thread("The total can overflow")
    level()
    near = nearness.to_text("泄漏")
    assert [key for key, _ in near.nearest(5)] == [key(leak), key(other)]
    assert near.of([key(leak), "finding:1:unknown"]) == {key(leak): pytest.approx(0.58, abs=0.1)}
    assert nearness.to_document(key(other)).nearest(1) == [(key(other), pytest.approx(1, abs=1e-3))]
    assert near.scale == nearness.scale() == pytest.approx((0, 2 / 3), abs=0.05)
    vector = nearness.vectors_of([key(leak)])[key(leak)]
    assert vector @ vector == pytest.approx(1)


def test_there_is_no_nearness_with_meaning_off_or_before_any_vector(meaning, settings):
    found = key(thread("Close the file"))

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
    monkeypatch.setattr(neighbours, "MAX_RECENT", 50)
    meaning.dimensions = 64
    for number in range(60):
        thread(f"pool leak leak n{number}")
    small = make_repo("small")
    far = [
        thread(f"{'leak ' * (number == 7)}far{number} off", small, severity="low")
        for number in range(20)
    ]
    level()
    return small, far


def test_a_person_limited_to_one_repository_gets_its_nearest_and_no_other(crowd):
    small, far = crowd
    near = nearness.to_text("leak")
    cosines = near.of([key(finding) for finding in far])
    hidden = nearest("leak", 1)
    with current.limited_to([small.pk]):
        for limit in 1, 3, 20, 100:
            assert nearest("leak", limit) == sorted(cosines, key=cosines.get, reverse=True)[:limit]
        assert nearest("leak", 1) == [key(far[7])]
        assert near.of(hidden) == {}
        assert nearness.to_document(hidden[0]) is nearness.vectors_of(hidden) is None
    with current.limited_to([]):
        assert nearest("leak") == []


def test_filters_exclusions_and_phrases_hold_exactly(crowd):
    _, far = crowd
    for among in "severity:low", "repo:small", "kind:finding -pool", '"off"':
        assert nearest("leak", 1, among) == [key(far[7])]
        assert set(nearest("leak", 100, among)) == set(map(key, far))


def test_the_nearest_that_a_filter_refuses_are_passed_over(crowd):
    order = nearest("far7 off", 1000)
    allowed = [one for one in order if one not in set(map(key, crowd[1]))]
    assert order[0] not in allowed
    for limit in 1, 2, 5:
        assert nearest("far7 off", limit, "repo:shop") == allowed[:limit]


@pytest.mark.parametrize("by_graph", [False, True])
def test_the_snapshot_and_the_newest_vectors_are_searched_together(
    crowd, home, monkeypatch, by_graph
):
    if by_graph:
        monkeypatch.setattr(neighbours, "MAX_SCANNED", 0)
        monkeypatch.setattr(neighbours, "_STEP_COST", 0)
    assert len([*home.glob("vectors/*/*.usearch")]) == 1
    newest = thread("pool leak leak")
    level()
    near = nearness.to_text("pool leak leak")
    everything = near.nearest(1000)
    assert len(everything) == 81
    assert everything[0][0] == key(newest)
    assert [k for k, _ in near.nearest(10)] == [k for k, _ in everything[:10]]


def test_a_comment_that_is_repeated_everywhere_is_embedded_once_and_found_in_scope(meaning):
    small = make_repo("small")
    for _ in range(30):
        thread("Close the file")
    own = [thread(text, small) for text in ["Close the file", *"abcdefghijklmnopqrstuvw"]]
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
