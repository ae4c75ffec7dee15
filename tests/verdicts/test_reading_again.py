"""After an upgrade, stored replies are read by the new reader."""

import json

import pytest

from reviews.domain.outcomes.readers import REPLIES
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Evidence, Finding, Job, Repository
from reviews.services import batches, jobs
from reviews.services.collect.postings import upkeep
from reviews.services.sync import process_imports
from reviews.services.verdicts import evidence, manual
from tests.reports import upload
from tests.threads import comment, reply, verdict

pytestmark = pytest.mark.django_db
REFUSAL = "This is a false positive."


def imported(count):
    threads = [
        (comment(n, f"Fault {n}", path=f"{n}.py"), reply(100 + n, REFUSAL, to=n))
        for n in range(1, count + 1)
    ]
    upload(json.dumps([comment(99, "Nobody answered"), *(one for two in threads for one in two)]))
    return Repository.objects.get()


def misread_by_an_earlier_release(count):
    """It took each refusal for an acceptance, and its evidence names no reader."""
    repo = imported(count)
    Evidence.objects.update(outcome=Outcome.ACCEPTED, reader="", confidence=None)
    evidence.settle(Finding.objects.values_list("id", flat=True))
    Repository.objects.update(cursors={jobs.THREADS_READ: True})
    Job.objects.all().delete()
    return repo


@pytest.fixture
def read(monkeypatch):
    """The threads that are read again, in order."""
    found, real = [], upkeep.read_threads

    def noting(repo, thread_ids):
        found.extend(thread_ids)
        return real(repo, thread_ids)

    monkeypatch.setattr(upkeep, "read_threads", noting)
    return found


def test_stored_replies_are_read_again_and_manual_verdicts_stay():
    repo = misread_by_an_earlier_release(2)
    misread, ruled = (Finding.objects.get(source_id=id) for id in "12")
    manual.rule([ruled], Outcome.WONT_FIX, "bo", "Later")
    assert verdict(misread) == ("accepted", "statement")
    process_imports(repo)
    assert verdict(misread) == ("false_positive", "statement")
    assert verdict(ruled) == ("wont_fix", "manual")
    assert list(misread.evidence.values_list("outcome", "reader")) == [
        ("accepted", ""),
        ("false_positive", REPLIES),
    ]


def test_a_repository_with_only_uploads_is_due_once_for_each_version(monkeypatch):
    def is_due():
        Job.objects.all().delete()
        jobs.schedule_leftovers()
        return Job.objects.filter(kind=Job.Kind.INGEST).exists()

    repo = misread_by_an_earlier_release(1)
    assert not repo.is_connected and is_due()
    process_imports(repo)
    assert not is_due()
    for module in jobs, upkeep:
        monkeypatch.setattr(module, "REPLIES", "replies/99")
    assert is_due()
    process_imports(repo)
    assert not is_due()


def test_a_fresh_import_is_not_read_twice(read):
    process_imports(imported(3))
    assert read == []


def test_reading_goes_on_where_it_was_killed(monkeypatch, read):
    def killed(step, done=0, total=0):
        if (done, total) == (2, 3):
            raise KeyboardInterrupt

    repo = misread_by_an_earlier_release(3)
    # The new reader agrees about these, so only the stored position shows that they were read.
    Evidence.objects.update(outcome=Outcome.FALSE_POSITIVE)
    monkeypatch.setattr(batches, "FIRST_BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        process_imports(repo, killed)
    assert len(read) == 2
    process_imports(repo)
    assert sorted(read) == ["1", "2", "3"]
    assert Evidence.objects.count() == 3
