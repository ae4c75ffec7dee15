import json
import re
import shutil
import subprocess
from collections import defaultdict

import pytest
from django.db import connection

from knowledge.services.searching import search
from reviews.domain.errors import UserError
from reviews.gateways.git import log, process
from reviews.models import Commit, Finding, Run
from reviews.queries.clones import clone_path
from reviews.services import batches
from reviews.services.history import commits, notes
from reviews.services.repositories import register
from reviews.services.sync import sync_repository
from tests import reports
from tests.reports import issue, report

pytestmark = pytest.mark.django_db


def subjects(repo):
    return list(repo.commits.order_by("id").values_list("subject", flat=True))


def test_every_native_format_in_a_history_is_counted_and_found(git):
    hermes = {
        "message": "库存扣减有竞态",
        "file": "a.py",
        "severity": "BLOCKING",
        "category": "并发",
    }
    git.commit("Add kiwi\n\nReview-Status: approved", {"ocr-report.json": report(issue("Yak"))})
    git.commit("Rework\n\nReview-Status: pending: ask", {"ocr-report.json": report(issue("Emu"))})
    git.commit(
        "Review",
        {
            "ocr-report.json": None,
            "reviews/hermes/7.json": report(hermes),
            "reviews/7.diff": reports.ANNOTATED_DIFF,
            "reviews/dsh.md": reports.DSH_REPORT,
            "reviews/README.md": "What lives here",
            "reviews/cut.json": '{"issues": [',
            ".ocr/agent-trace.log": reports.agent_trace("r1"),
            "docs/other.json": report(issue("Outside the globs")),
        },
    )
    git.commit(
        "Again", {".ocr/agent-trace.log": reports.agent_trace("r1") + reports.agent_trace("r2")}
    )
    repo = git.sync()

    assert (repo.commits.count(), Finding.objects.count(), Run.objects.count()) == (4, 8, 7)
    assert repo.commits.get(subject="Rework").review_status == "pending"
    assert Finding.objects.get(category="concurrency").reviewer == "hermes"
    assert Finding.objects.get(message__contains="pelican").outcome == "false_positive"
    states = dict(repo.artifacts.exclude(state="imported").values_list("name", "state"))
    assert states == {"reviews/README.md": "skipped", "reviews/cut.json": "failed"}
    kinds = dict.fromkeys(["yak", "emu", "竞态", "pelican", "walrus", "heron", "泄漏"], "finding")
    for word, kind in (kinds | {"kiwi": "commit", "narwhal": "trace"}).items():
        assert search(word).as_json()["results"][0]["kind"] == kind


def test_only_new_commits_are_read(git, monkeypatch):
    git.commit("One")
    git.sync()
    new, asked, entries = git.commit("Two"), [], log.entries
    monkeypatch.setattr(log, "entries", lambda at, shas: asked.extend(shas) or entries(at, shas))
    assert subjects(git.sync()) == ["One", "Two"]
    assert asked == [new]


def test_a_force_push_drops_commits_and_keeps_findings(git):
    base = git.commit("Base")
    git.commit("Gone", {"ocr-report.json": report(issue())})
    git.sync()
    git.git("reset", "--hard", base)
    git.commit("Instead")
    assert subjects(git.sync()) == ["Base", "Instead"]
    assert Finding.objects.count() == 1
    assert search("gone").found.count == 0


def test_a_message_that_is_not_utf8_and_a_bad_time_zone_stop_nothing(git):
    git.commit("First")
    who = "bo <bo@example.com> 1700000000 +99x9"
    head = f"tree {git.git('rev-parse', 'HEAD^{tree}')}\nparent {git.git('rev-parse', 'HEAD')}\n"
    raw = f"{head}author {who}\ncommitter {who}\n\n".encode() + b"caf\xe9\n\nReviewed-by: cy\n"
    odd = git.git("hash-object", "-t", "commit", "-w", "--literally", "--stdin", stdin=raw)
    git.git("reset", "--hard", odd)
    git.commit("Last")
    repo = git.sync()
    assert repo.commits.count() == 3
    assert repo.commits.get(sha=odd).approvals == ["cy"]


def test_an_interrupted_sync_goes_on_where_it_stopped(git, monkeypatch):
    for name in "ABC":
        git.commit(name)
    row = commits._row
    with monkeypatch.context() as patch:
        patch.setattr(batches, "FIRST_BATCH", 2)
        patch.setattr(commits, "_row", lambda r, e: 1 / 0 if e.message[0] == "C" else row(r, e))
        with pytest.raises(ZeroDivisionError):
            git.sync()
    assert Commit.objects.count() == 2
    assert subjects(git.sync()) == ["A", "B", "C"]


def test_history_is_written_in_batches_with_git_and_parsing_between_them(git, monkeypatch):
    base = git.commit("Base", {f"old/{n}": f"text {n}" for n in range(3)})
    git.git("mv", "old", "new")
    for name in "ABC":
        git.commit(name)
        git.git("notes", "add", "-m", "Review-Status: approved")
    depth, written, inside = len(connection.atomic_blocks), defaultdict(set), []
    monkeypatch.setattr(batches, "FIRST_BATCH", 1)
    monkeypatch.setattr(batches, "LARGEST_BATCH", 1)

    def watch(module, name):
        real = getattr(module, name)

        def watched(*args, **options):
            inside.extend([name] * (len(connection.atomic_blocks) > depth))
            return real(*args, **options)

        monkeypatch.setattr(module, name, watched)

    def count(execute, sql, *rest):
        if found := re.match(r'(INSERT|DELETE) \w+ "reviews_(commit|note|rename)"', sql):
            written[found.groups()].add(connection.savepoint_ids[depth - 1])
        return execute(sql, *rest)

    for module, name in (commits, "read_message"), (notes, "read_message"), (notes, "read_note"):
        watch(module, name)
    watch(process, "_environment")
    with connection.execute_wrapper(count):
        assert git.sync().commits.filter(review_status="approved").count() == 3
        git.git("reset", "--hard", base)
        assert subjects(git.sync()) == ["Base"]
    assert inside == []
    assert {kind: len(transactions) for kind, transactions in written.items()} == {
        ("INSERT", "commit"): 4,
        ("INSERT", "rename"): 3,
        ("INSERT", "note"): 3,
        ("DELETE", "commit"): 3,
    }


def test_search_learns_a_status_that_a_later_note_gives(git):
    git.commit("Kiwi")
    git.sync()
    git.git("notes", "add", "-m", "Review-Status: approved")
    git.sync()
    assert search("kiwi status:approved").found.count == 1


def test_other_branches_and_globs_apply_to_history_that_was_already_read(git):
    git.commit("Main", {"out/lint.json": report(issue())})
    git.git("checkout", "-qb", "release/1")
    git.commit("Release")
    git.git("checkout", "-q", "main")
    assert subjects(git.sync()) == ["Main"]
    register(str(git.path), branches=["release/*"], globs=["out/**"])
    assert subjects(git.sync()) == ["Main", "Release"]
    assert Finding.objects.count() == 1


def test_notes_are_read_and_follow_the_source(git):
    sha = git.commit("One")
    vote = {"timestamp": "1700000000", "author": "bo", "description": "Ship it", "resolved": True}
    git.git("notes", "--ref=devtools/discuss", "add", "-m", json.dumps(vote))
    assert git.sync().commits.get(sha=sha).review_status == "approved"
    assert search("ship").as_json()["results"][0]["kind"] == "discussion"
    git.git("notes", "--ref=devtools/discuss", "remove")
    assert git.sync().commits.get(sha=sha).review_status == ""
    assert search("ship").found.count == 0


def test_an_empty_repository_and_a_lost_clone_both_sync(git):
    repo = git.sync()
    git.commit("One")
    shutil.rmtree(clone_path(repo))
    assert subjects(git.sync()) == ["One"]


def test_a_source_that_is_gone_is_an_error_and_loses_nothing(git):
    git.commit("One")
    repo = git.sync()
    shutil.rmtree(git.path)
    with pytest.raises(UserError, match="git ls-remote failed"):
        sync_repository(repo)
    assert repo.last_error
    assert subjects(repo) == ["One"]


def test_the_source_is_never_written_to_even_from_a_hook(git, monkeypatch):
    git.commit("One")
    monkeypatch.setenv("GIT_DIR", str(git.path / ".git"))
    before = {path: path.read_bytes() for path in git.path.rglob("*") if path.is_file()}
    assert subjects(git.sync()) == ["One"]
    assert {path: path.read_bytes() for path in git.path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("source", ["ext::sh -c id", "--upload-pack=id", "ftp://h/x", "/no/such"])
def test_unsafe_or_missing_sources_are_refused(source):
    with pytest.raises(UserError):
        register(source)


def test_real_histories_give_every_trailer_that_git_finds(samples, tmp_path):
    streams = sorted((samples / "commits").glob("*.fast-import"))
    assert streams
    not_keys = {"https", "http", "fix", "feat", "docs", "perf", "chore", "refactor", "bugfix"}
    for stream in streams:
        bare = tmp_path / stream.stem
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", bare], check=True)
        subprocess.run(
            ["git", "-C", bare, "fast-import", "--quiet"], input=stream.read_bytes(), check=True
        )
        sync_repository(repo := register(str(bare)))
        ours = dict(repo.commits.values_list("sha", "trailers"))
        shown = subprocess.check_output(
            ["git", "-C", bare, "log", "-z", "--format=%H%n%(trailers:only,unfold,keyonly)"]
        )
        for sha, *keys in map(str.split, filter(None, shown.decode().split("\0"))):
            assert set(keys) - not_keys <= {key for key, _ in ours[sha]}, sha
        for body, found in repo.commits.values_list("body", "trailers"):
            assert "\nReviewers:" not in f"\n{body}" or "Reviewers" in dict(found)
