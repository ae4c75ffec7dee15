"""A long write is many short ones, and whoever waits gets in between them."""

import threading
import time

import pytest
from django.db import connection

from reviews.models import Repository
from reviews.models.bulk import insert
from reviews.services import batches
from reviews.services.batches import delete_in_batches, in_batches


def add(names):
    insert(Repository, [{"name": name} for name in names])


@pytest.mark.django_db(transaction=True)
def test_a_waiting_writer_goes_before_the_next_batch(monkeypatch):
    monkeypatch.setattr(batches, "FIRST_BATCH", 1)
    monkeypatch.setattr(batches, "LARGEST_BATCH", 1)
    asking = threading.Event()

    def wait_and_write():
        connection.ensure_connection()
        asking.set()
        Repository.objects.create(name="waiting")
        connection.close()

    other = threading.Thread(target=wait_and_write)

    def write(names):
        add(names)
        if names == ["0"]:
            other.start()
            asking.wait()
            # By now SQLite alone would look for the lock only ten times a second.
            time.sleep(1)

    in_batches(map(str, range(5)), write)
    other.join()
    assert list(Repository.objects.order_by("id").values_list("name", flat=True))[1] == "waiting"


@pytest.mark.django_db(transaction=True)
def test_items_are_drawn_outside_the_transactions_and_slow_batches_shrink(monkeypatch):
    clock, sizes = [0.0], []
    monkeypatch.setattr(batches, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))

    def items():
        for number in range(500):
            assert not connection.in_atomic_block
            yield number

    def write(batch):
        assert connection.in_atomic_block
        sizes.append(len(batch))
        clock[0] += len(batch) / 256

    in_batches(items(), write)
    assert sizes == [200, 64, 64, 64, 64, 44]


def test_only_the_rows_asked_for_are_deleted(db):
    add([*(f"old-{number}" for number in range(700)), "kept"])
    delete_in_batches(Repository.objects.filter(name__startswith="old"))
    assert Repository.objects.get().name == "kept"
