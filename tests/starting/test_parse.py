import json

import pytest

from tests.review.test_review import SECRETS


@pytest.fixture
def parse(run):
    return lambda *options, **more: json.loads(run("parse", *options, **more).out)


def test_lines_have_their_numbers_on_both_sides(parse, tmp_path):
    diff = "--- a/c.py\n+++ b/c.py\n@@ -7,3 +9,3 @@ def total():\n a\n-b\n+乙\n c\n"
    (tmp_path / "c.diff").write_bytes(diff.replace("\n", "\r\n").encode("utf-16"))
    parsed = parse(stdin=diff)
    assert parsed == parse(tmp_path / "c.diff")
    [hunk] = parsed["files"][0]["hunks"]
    assert [tuple(line.values()) for line in hunk.pop("lines")] == [
        ("context", 7, 9, "a"),
        ("removed", 8, None, "b"),
        ("added", None, 10, "乙"),
        ("context", 9, 11, "c"),
    ]
    assert hunk == {"old_start": 7, "old_lines": 3, "new_start": 9, "new_lines": 3, "name": "total"}
    assert (parsed["added"], parsed["removed"]) == (1, 1)


def test_renamed_deleted_and_binary_files_are_told_apart(parse, git):
    git.commit("Old", {"old.py": "a\n" * 9, "gone.py": "x\n"})
    git.commit("New", {"old.py": None, "new.py": "a\n" * 9, "gone.py": None, "p.png": b"\0\1"})
    files = parse("--commit", "HEAD")["files"]
    assert [(f["path"], f["old_path"], f["deleted"], f["binary"], f["removed"]) for f in files] == [
        ("gone.py", "gone.py", True, False, 1),
        ("new.py", "old.py", False, False, 0),
        ("p.png", "p.png", False, True, 0),
    ]


def test_no_secret_is_printed(run, git):
    git.commit("New", {"a.py": f'aws = "{SECRETS[0]}"\n', ".env": f"DB={SECRETS[3]}\n"})
    printed = run("parse", "--commit", "HEAD").out
    assert printed.count("[REDACTED]") == 2
    assert [secret for secret in SECRETS if secret in printed] == []


def test_nothing_is_an_empty_change_and_other_text_is_refused(parse, run):
    assert parse() == {"files": [], "added": 0, "removed": 0}
    assert "not a unified diff" in run("parse", stdin="hello", status=2).err
    cut = "--- a/c\n+++ b/c\n@@ -1,3 +1,3 @@\n a\n"
    assert "damaged" in run("parse", stdin=cut, status=2).err
    pasted = "--- a/c\n+++ b/c\n@@\xa0-1\xa0+1\xa0@@\n-a\n+b\n"
    assert "Line 3 of the diff has no-break" in run("parse", stdin=pasted, status=2).err
