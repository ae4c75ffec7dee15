import json
import os
import signal
import socket
import sys
from pathlib import Path

import pytest

from tests.reports import issue, report
from tests.servers import children_of, eventually, serving


def test_the_main_job_from_the_command_line(cli, git):
    sha = git.commit("SHOP-1 Add the cart\n\nReview-Status: approved", {"cart.py": "a\nb\nc\n"})
    assert cli("add", git.path).stdout == "shop: 1 commit, 0 findings\n"
    cli("import", "-", "--repo", "shop", "--commit", sha[:8], stdin=report(issue()))
    cli("rebuild")

    [commit] = json.loads(cli("commits", "--repo", "shop", "--json").stdout)
    assert commit["trailers"] == [["Review-Status", "approved"]]
    assert commit["issue_keys"] == ["SHOP-1"]
    [finding] = json.loads(cli("findings", "--json").stdout)
    assert (finding["code"], finding["basis"], finding["source_id"]) == ("c", None, None)
    for engine in "tantivy", "whoosh":
        found = json.loads(cli("search", "overflow", "--json", OCR_WEB_SEARCH=engine).stdout)
        assert [result["id"] for result in found["results"]] == [finding["id"]]


def test_a_folder_is_imported_past_unrelated_and_broken_files(cli, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "package.json").write_text('{"name": "app"}')
    (folder / "z.json").write_text(report(issue()))
    assert "package.json: skipped" in cli("import", folder, "--repo", "shop").stderr
    (folder / "a.json").write_text('{"issues": [')
    assert "a.json: line 1" in cli("import", folder, "--repo", "web", status=2).stderr
    assert len(json.loads(cli("findings", "--repo", "web", "--json").stdout)) == 1


def test_a_failure_is_one_message_and_status_2(cli):
    assert "no repository named 'x'" in cli("sync", "x", status=2).stderr
    assert "Did you mean search?" in cli("serach", status=2).stderr
    assert "tantivy, whoosh" in cli("findings", status=2, OCR_WEB_SEARCH="solr").stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Try --port" in cli("serve", "--port", taken.getsockname()[1], status=2).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_serve_syncs_restarts_a_dead_child_and_stops_on_ctrl_c(cli, git, tmp_path):
    git.commit("One")
    token = cli("token", "create", "tests").stdout.strip()
    with serving(tmp_path / "cli-home", token, git.path) as (server, http):
        assert "/join/" in server.stdout.readline()
        assert server.stdout.readline().startswith(f"The data folder is {tmp_path / 'cli-home'} ")
        eventually(lambda: http.get("/api/v1/search?q=one").json()["count"])

        os.kill(dead := children_of(server)["worker"], signal.SIGKILL)
        git.commit("Two")
        assert http.post("/api/v1/repos/shop/sync").status_code == 202
        eventually(lambda: http.get("/api/v1/commits").json()["count"] == 2)
        children = children_of(server)
        assert children["worker"] != dead

        server.send_signal(signal.SIGINT)
        assert server.wait() == 0
        assert not any(Path(f"/proc/{id}").exists() for id in children.values())
