"""Reads never wait for the write lock, or behind those who do."""

import select
import socket
import sqlite3
from contextlib import ExitStack, closing

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ocr_web.threads import pool_for
from tests.reports import issue, report
from tests.servers import serving
from tests.web.routes import url_of
from tests.web.site import routes

WRITES = "INSERT", "UPDATE", "DELETE", "SAVEPOINT", "BEGIN"


@pytest.mark.django_db
def test_no_address_that_is_served_by_the_reading_threads_writes(admin_client, make_site):
    site, writers = make_site(), set()
    urls = {site.fill_in(route): url_of(route, site) for route in routes()}
    for path, url in urls.items():
        with CaptureQueriesContext(connection) as queries:
            admin_client.get(url)
        if any(query["sql"].startswith(WRITES) for query in queries):
            writers.add(path)
    assert {path for path in writers if pool_for("GET", path) == "read"} == set()
    assert "/tickets/SHOP-1" in writers
    assert sum(pool_for("GET", path) != "read" for path in urls) == 10


@pytest.mark.parametrize("path", ["/publish", "/guide/publish", "/api/v1/guide/preview"])
def test_a_preview_that_may_fetch_its_source_takes_no_reading_thread(path):
    assert pool_for("GET", path) == "fetch"


def test_reads_are_answered_while_twenty_writers_wait_for_the_lock(cli, tmp_path):
    cli("import", "-", "--repo", "shop", stdin=report(issue("A leak")))
    home, token = tmp_path / "cli-home", cli("token", "create", "tests").stdout.strip()
    with serving(home, token, "--only", "web") as (_, http), ExitStack() as opened:
        http.get("/healthz").raise_for_status()
        database = opened.enter_context(closing(sqlite3.connect(home / "db.sqlite3")))
        database.execute("BEGIN IMMEDIATE")
        address = http.base_url.host, http.base_url.port
        writers = [opened.enter_context(socket.create_connection(address, 60)) for _ in range(20)]
        head = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: 0"
        for writer in writers:
            writer.sendall(f"POST /api/v1/repos/shop/sync HTTP/1.1\r\n{head}\r\n\r\n".encode())
        for path in "/healthz", "/login", "/api/v1/findings", "/api/v1/search?q=leak", "/healthz":
            assert http.get(path).status_code == 200, path
        assert not select.select(writers, [], [], 0)[0]
        database.rollback()
        assert {writer.recv(12) for writer in writers} == {b"HTTP/1.1 202"}
