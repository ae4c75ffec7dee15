"""Paths come out as git has them, whichever command reads them."""

import json

import pytest

from reviews.formats import unified_diff
from reviews.models import Finding
from tests.formats.test_reports import claims
from tests.reports import issue, report, sarif, upload

FILES = dict.fromkeys(
    ["dist/x.py", "pkg/src/café.py", "pkg/src/My File.py", "index.js"], "a\nb\nc\n"
)
SPELLINGS = {
    "/data/dist/x.py": "dist/x.py",
    "../../mnt/dist/x.py": "dist/x.py",
    "pkg/../dist/x.py": "dist/x.py",
    "D:\\Build\\DIST\\X.py": "dist/x.py",
    "\\\\server\\share\\dist\\x.py": "dist/x.py",
    "b/dist/x.py": "dist/x.py",
    "https://git.example.com/acme/blob/main/dist/x.py": "dist/x.py",
    "file:///w/pkg/src/My%20File.py": "pkg/src/My File.py",
    "pkg/src/My%20File.py": "pkg/src/My File.py",
    "pkg/src/cafe\u0301.py": "pkg/src/café.py",
    '"pkg/src/caf\\303\\251.py"': "pkg/src/café.py",
    "new/index.js": "new/index.js",
    "/usr/include/stdio.h": "/usr/include/stdio.h",
}
EVERY_SPELLING = report(*(issue(f"About {path}", path) for path in SPELLINGS))
EXPECTED = {f"About {written}": path for written, path in SPELLINGS.items()}


@pytest.mark.parametrize("verb", ["gate", "merge"])
def test_a_checkout_resolves_every_spelling(run, git, verb):
    git.commit("Start", FILES)
    found = run(verb, EVERY_SPELLING, "--json", cwd=git.path).json["issues"]
    assert {one["message"]: one["file"] for one in found} == EXPECTED


@pytest.mark.django_db
def test_an_upload_resolves_every_spelling_and_quotes_the_code(git):
    commit = git.commit("Start", FILES)
    git.sync()
    upload(EVERY_SPELLING, commit=commit)
    assert dict(Finding.objects.values_list("message", "path")) == EXPECTED
    assert {f.code for f in Finding.objects.filter(path__in=FILES)} == {"c"}


def test_a_containers_paths_do_not_escape_ignore_files(run, git):
    git.commit("Start", FILES)
    paths = "/data/dist/x.py", "../../mnt/dist/x.py", "/data/dist/generated.js"
    text = json.dumps(
        [{"description": p, "severity": "major", "location": {"path": p}} for p in paths]
    )
    policy = "noise_filter: {ignore_files: [dist/**]}"
    done = run("gate", text, "--fail-on=high", policy=policy, cwd=git.path)
    assert (done.status, "0 kept, 3 held back" in done.out) == (0, True)


def test_paths_may_start_at_the_folder_that_the_gate_runs_in(run, git):
    git.commit("Start", FILES | {"other/src/café.py": "", "pkg/index.js": ""})
    text = report(issue(file="src/café.py"), issue(file="../dist/x.py"), issue(file="index.js"))
    found = run("gate", text, "--json", cwd=git.path / "pkg").json["issues"]
    assert [one["file"] for one in found] == ["pkg/src/café.py", "dist/x.py", "index.js"]


@pytest.mark.django_db
def test_a_subfolder_is_inferred_only_from_the_reviewed_commit(git):
    commit = git.commit("Start", FILES)
    git.sync()
    upload(report(issue("Known", "src/café.py")), commit=commit)
    upload(report(issue("Maybe new", "src/café.py")))
    stored = dict(Finding.objects.values_list("message", "path"))
    assert stored == {"Known": "pkg/src/café.py", "Maybe new": "src/café.py"}


SETTINGS = [
    ("diff",),
    ("-c", "diff.noprefix=true", "diff"),
    ("-c", "diff.mnemonicPrefix=true", "diff"),
    ("-c", "core.quotePath=false", "diff", "--src-prefix=before/", "--dst-prefix=after/"),
]


@pytest.fixture
def staged(git):
    """Files of every kind of change, in folders that look like a diff's prefixes."""
    old = {"c/x.py": "a\n", "a/gone.py": "gone\n", "a/moved.py": "m\n" * 9, "w/run me.sh": "r\n"}
    git.commit("Old", old | {"a/edited.py": "e\n" * 9})
    (git.path / "w/run me.sh").chmod(0o755)
    moved = {"a/moved.py": None, "b/moved.py": "m\n" * 9}
    edited = {"a/edited.py": None, "b/edited.py": "e\n" * 9 + "f\n"}
    added = {"b/空 格.py": "n\n", "i/p.png": b"\0\1", "i/empty": ""}
    git.commit("New", {"c/x.py": "a\neval(x)\n", "a/gone.py": None} | moved | edited | added)
    git.git("reset", "--soft", "HEAD~")
    return git


@pytest.mark.parametrize("command", SETTINGS, ids=["usual", "none", "mnemonic", "own"])
def test_a_diff_gives_gits_paths_whatever_its_prefixes(staged, command):
    diff = staged.git(*command, "--cached", "-M") + "\n"
    files = unified_diff.read(diff.encode())
    same = "c/x.py", "a/gone.py", "w/run me.sh", "b/空 格.py", "i/p.png", "i/empty"
    moved = {"b/moved.py": "a/moved.py", "b/edited.py": "a/edited.py"}
    assert {file.path: file.old_path for file in files} == {p: p for p in same} | moved
    assert [file.path for file in files if file.is_deleted] == ["a/gone.py"]
    assert [file.path for file in files if file.is_binary] == ["i/p.png"]

    for line in "+eval(x)\n", "+f\n", "+n\n", "-gone\n":
        diff = diff.replace(line, f"{line}# AI: Look\n")
    assert {c.path for c in claims(diff)} == {"c/x.py", "b/edited.py", "b/空 格.py", "a/gone.py"}


@pytest.mark.parametrize(
    ("header", "path"),
    [
        ("--- c/x.py\n+++ c/x.py", "c/x.py"),
        ("--- a\\src\\x.py\n+++ b\\src\\x.py", "src/x.py"),
        ("--- ./c/x.py.orig\t2026-01-05\n+++ ./c/x.py\t2026-01-05", "c/x.py"),
        ("diff -ru old/c/x.py new/c/x.py\n--- old/c/x.py\n+++ new/c/x.py", "c/x.py"),
        ("--- backup/x.py\n+++ src/x.py", "src/x.py"),
    ],
)
def test_review_reads_the_paths_of_a_plain_diff(run, header, path):
    policy = "patterns: [{id: p, regex: eval, severity: high, message: No eval.}]"
    done = run("review", f"{header}\n@@ -1 +1,2 @@\n a\n+eval(x)\n", "--json", policy=policy)
    assert [found["file"] for found in done.json["issues"]] == [path]


def test_a_diff_whose_lines_end_in_cr_is_not_taken_for_an_empty_change():
    diff = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
    assert unified_diff.read(diff.replace("\n", "\r").encode()) == unified_diff.read(diff.encode())


def test_a_file_that_is_not_yet_in_git_keeps_its_path(run, git):
    git.commit("Start", FILES)
    (git.path / "x.py").write_text("new")
    assert (
        run("gate", report(issue(file="x.py")), "--json", cwd=git.path).json["issues"][0]["file"]
        == "x.py"
    )


MONOREPO = dict.fromkeys(["lock.json", "web/lock.json", "web/app.js", "api/app.js"], "a\n")


def scan_of(folder, name):
    place = {"physicalLocation": {"artifactLocation": {"uri": name, "uriBaseId": "ROOT"}}}
    result = {"message": {"text": "Outdated"}, "locations": [place]}
    return sarif(result, originalUriBaseIds={"ROOT": {"uri": f"file://{folder}/"}})


def test_a_scan_of_one_folder_of_the_checkout_stays_in_that_folder(run, git):
    git.commit("Start", MONOREPO)
    done = run("gate", scan_of(git.path / "web", "lock.json"), "--json", cwd=git.path)
    assert done.json["issues"][0]["file"] == "web/lock.json"


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("folder", "name", "path"),
    [
        ("/home/runner/work/shop/shop/web", "lock.json", "web/lock.json"),
        ("/src/api", "app.js", "api/app.js"),
        ("/home/runner/work/web/web", "lock.json", "lock.json"),
        ("/web", "lock.json", "lock.json"),
    ],
)
def test_an_upload_takes_a_scans_base_for_a_subfolder_only_on_evidence(git, folder, name, path):
    commit = git.commit("Start", MONOREPO)
    git.sync()
    upload(scan_of(folder, name), commit=commit)
    assert Finding.objects.get().path == path
