"""The vector cache follows the database, embeds no text twice, and mends itself."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from filelock import FileLock

from knowledge.meaning import filling, ledger, nearness, neighbours, texts
from knowledge.meaning.choice import chosen
from knowledge.meaning.status import State, status
from knowledge.models import Decision
from knowledge.services import indexing
from reviews.domain.errors import UserError
from reviews.models import Change, Finding, Subject
from reviews.services.changes import announce, update_followers
from reviews.services.repositories import remove
from reviews.services.sync import rebuild_repository
from tests import threads
from tests.factories import make_commit, make_repo, make_run
from tests.meaning.scenes import key, level, nearest, thread

pytestmark = pytest.mark.django_db


def stored_vectors():
    with ledger.reading(chosen().folder) as stored:
        return len(stored.vectors_after(0))


def test_decisions_and_answered_threads_come_first_and_traces_never(meaning):
    make_commit("Add the cart")
    make_run(events=[{"kind": "message", "body": "A long trace"}])
    thread("Nobody answered")
    threads.thread(threads.comment(body="Somebody answered"), threads.reply(2, "It is bounded."))
    decision = Decision.objects.create(repo=make_repo(), title="Keep totals in cents")
    announce(decision.repo_id, Subject.DECISION, [str(decision.pk)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(filling, "SLICE", 1)
        filling.fill()
    expected = ["in cents", "Somebody answered", "Nobody answered", "Add the cart"]
    assert len(meaning.documents) == len(expected)
    assert all(part in text for part, text in zip(expected, meaning.documents, strict=True))


def test_only_a_changed_text_is_embedded_again(meaning):
    threads.thread(threads.comment(), threads.reply(2, "It is bounded."))
    finding = Finding.objects.get()
    level()
    Finding.objects.update(outcome="accepted", basis="manual")
    announce(finding.repo_id, Subject.FINDING, [finding.id])
    level()
    rebuild_repository(finding.repo)
    level()
    indexing.discard()
    announce(finding.repo_id, Subject.FINDING, [finding.id])
    Change.objects.all().delete()
    level()
    assert len(meaning.documents) == 1
    threads.thread(threads.comment(), threads.reply(3, "Quokkas cannot count."))
    level()
    assert len(meaning.documents) == 2
    assert nearness.to_text("Quokkas cannot count").of([key(finding)])[key(finding)] > 0.3


def test_a_text_that_is_gone_keeps_its_vector_for_a_day_or_two(meaning, monkeypatch):
    gone, kept = thread("Close the file"), thread("Check for null")
    level()
    announce(gone.repo_id, Subject.FINDING, [gone.id])
    gone.delete()
    monkeypatch.setattr(filling, "DAY_SECONDS", 0)
    level()
    assert stored_vectors() == 2
    announce(kept.repo_id, Subject.FINDING, [kept.id])
    level()
    assert (stored_vectors(), nearest("file")) == (1, [key(kept)])


def test_a_removed_repository_leaves_no_vector(meaning, monkeypatch, home):
    monkeypatch.setattr(neighbours, "MAX_RECENT", 2)
    kept, gone = thread("Check for null"), thread("Close the file", make_repo("old"))
    level()
    assert [*home.glob("vectors/*/*.usearch")]
    remove(gone.repo)
    level()
    assert (stored_vectors(), nearest("file")) == (1, [key(kept)])
    assert not [*home.glob("vectors/*/*.usearch")]


def test_a_filling_that_is_cut_short_serves_what_it_has_and_goes_on_later(meaning, monkeypatch):
    monkeypatch.setattr(filling, "SLICE", 2)
    for number in range(5):
        thread(f"Thread {number}")
    indexing.catch_up()
    assert status().state == State.LOADING

    def die_after_a_slice(step, done=0, total=0):
        if step == "Embedding":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        filling.fill(die_after_a_slice)
    assert status().as_json() == {"state": "filling", "done": 2, "total": 5, "reason": None}
    assert len(nearest("Thread")) == 2
    filling.fill(may_go_on=iter([True, False]).__next__)
    assert status().done == 4
    filling.fill()
    assert (status().state, len(nearest("Thread"))) == (State.READY, 5)
    assert len(meaning.documents) == len(set(meaning.documents))


def test_a_document_that_goes_while_it_waits_is_not_waited_for(meaning, monkeypatch):
    monkeypatch.setattr(filling, "SLICE", 1)
    thread("One"), thread("Two")
    filling.fill(may_go_on=iter([True, False]).__next__)
    Finding.objects.all().delete()
    filling.fill()
    assert (status().state, len(meaning.documents)) == (State.READY, 1)


def test_a_second_filler_shows_the_progress_of_the_first_and_then_finishes(meaning, home):
    thread("One")
    steps = []
    other = FileLock(home / "locks" / "vectors.lock", thread_local=False)
    other.acquire()

    def progress(step, done=0, total=0):
        steps.append((step, len(meaning.requests)))
        other.release(force=True)

    filling.fill(progress)
    assert steps[0] == ("Waiting for another process", 0)
    assert status().state == State.READY


def test_other_followers_of_changes_embed_nothing(meaning):
    thread("One")
    update_followers()
    assert not meaning.requests


def test_each_model_and_each_version_of_the_texts_has_vectors_of_its_own(
    meaning, settings, monkeypatch, home
):
    found = key(thread("Close the file"))
    level()
    settings.EMBEDDING_MODEL, meaning.dimensions = "another", 32
    assert nearness.to_text("file") is None
    level()
    monkeypatch.setattr(texts, "VERSION", texts.VERSION + 1)
    assert nearness.to_text("file") is None
    assert len([*home.glob("vectors/*")]) == 2
    monkeypatch.setattr(filling, "OTHERS_KEPT_SECONDS", 0)
    level()
    assert meaning.documents.count("Close the file") == 3
    assert nearest("file") == [found]
    assert [*home.glob("vectors/*")] == [chosen().folder]


def test_a_damaged_snapshot_is_made_again_without_the_model(meaning, monkeypatch, home):
    monkeypatch.setattr(neighbours, "MAX_RECENT", 2)
    wanted, *_ = [thread(f"word{number}") for number in range(8)]
    level()
    assert nearest("word0", 1) == [key(wanted)]
    [file] = home.glob("vectors/*/*.usearch")
    file.write_bytes(file.read_bytes()[:-900] + b"\xff" * 900)
    assert nearest("word0", 1) == [key(wanted)]
    assert not file.exists()
    filling.fill()
    assert len([*home.glob("vectors/*/*.usearch")]) == 1
    assert nearest("word0", 1) == [key(wanted)]
    assert meaning.documents.count("word1") == 1


def _spoil_the_state(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE state SET json = '[1'")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        lambda file: file.write_bytes(b""),
        lambda file: shutil.rmtree(file.parent.parent),
        _spoil_the_state,
    ],
)
def test_a_damaged_ledger_fails_no_search_and_is_filled_again(meaning, damage):
    found = key(thread("Close the file"))
    level()
    near = nearness.to_text("file")
    damage(chosen().folder / ledger.FILE)
    assert (near.nearest(5), near.of([found]), nearness.to_document(found)) == ([], {}, None)
    assert status().is_amiss
    filling.fill()
    assert (status().state, nearest("file")) == (State.READY, [found])


def test_a_failure_is_shown_until_a_filling_succeeds(meaning):
    thread("One")
    meaning.fail("embeddings", 401, times=1)
    with pytest.raises(UserError, match="answered 401"):
        filling.fill()
    assert status().state == State.FAILED
    assert "The credentials are wrong" in status().sentence
    filling.fill()
    assert status().state == State.READY
