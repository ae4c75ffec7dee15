"""A sync records the team's changes to its reviewers' files."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone

from reviews.adoption import recording
from reviews.domain.errors import UserError
from reviews.domain.progress import silent
from reviews.gateways.git import file_history
from reviews.gateways.git.process import GitError
from reviews.services.cursors import forget
from reviews.services.policy import publish
from reviews.services.policy.versions import set_policy
from reviews.services.repositories import register
from reviews.services.sync import rebuild_repository, sync_repository
from tests.adoption.scenes import CENTS, COPILOT, RABBIT, REVIEW, SETTINGS, current, recorded

pytestmark = pytest.mark.django_db


def everything(repo):
    return [{**row, "id": 0} for row in repo.config_changes.values()]


def test_adding_editing_renaming_and_deleting_are_recorded_alike_in_steps_or_at_once(git):
    git.commit("Start", {RABBIT: SETTINGS, REVIEW: CENTS, "docs/REVIEW.md": "Not a reviewer's"})
    git.sync()
    edit = git.commit("Be stricter\n\nWhy.", {RABBIT: SETTINGS + "early_access: true\n"}, days=2)
    git.commit("Shorten", {RABBIT: None, ".coderabbit.yml": SETTINGS + "early_access: no\n"})
    git.sync()
    (git.path / ".coderabbit.yml").chmod(0o755)
    git.commit("Change only a mode")
    git.commit("Give it to another reviewer", {REVIEW: None, COPILOT: CENTS})
    repo = git.sync()
    assert recorded(repo) == [
        *(("added", RABBIT), ("added", REVIEW), ("changed", RABBIT)),
        *(("renamed", ".coderabbit.yml"), ("deleted", REVIEW), ("added", COPILOT)),
    ]
    assert current(repo) == [".coderabbit.yml", COPILOT]
    row = repo.config_changes.get(commit=edit)
    assert (row.author, row.subject, row.target) == ("alice", "Be stricter", "coderabbit")
    assert row.at == datetime(2026, 1, 7, 9, 2, tzinfo=UTC)
    in_steps = everything(repo)
    rebuild_repository(repo)
    assert everything(repo) == in_steps


def test_a_change_counts_from_the_merge_that_brought_it(git):
    git.commit("Start")
    git.git("checkout", "-qb", "feature")
    git.commit("Try", {REVIEW: "One"})
    git.commit("Try again", {REVIEW: CENTS})
    git.git("checkout", "-q", "main")
    assert recorded(git.sync()) == []
    git.commit("Meanwhile", days=5)
    git.git("merge", "-q", "--no-ff", "-m", "Merge the rules", "feature")
    [row] = git.sync().config_changes.all()
    assert (row.subject, row.at, row.kind) == ("Merge the rules", git.now, "added")


def test_a_force_push_or_a_merge_that_turns_the_line_drops_what_left_it(git):
    start = git.commit("Start", {REVIEW: CENTS})
    git.commit("Regretted", {RABBIT: SETTINGS})
    git.sync()
    git.git("reset", "-q", "--hard", start)
    assert recorded(git.sync()) == [("added", REVIEW)]
    side = git.commit("On the old line", {RABBIT: SETTINGS})
    git.sync()
    git.git("reset", "-q", "--hard", start)
    git.commit("On the new line")
    git.git("merge", "-q", "-m", "Pull", side)
    assert [row.subject for row in git.sync().config_changes.all()] == ["Start", "Pull"]


def test_an_unchanged_branch_calls_no_git_and_an_older_release_catches_up(git, monkeypatch):
    git.commit("Start", {REVIEW: CENTS})
    repo = git.sync()
    repo.config_changes.all().delete()
    forget(repo, "config_changes")
    sync_repository(repo)
    assert current(repo) == [REVIEW]
    monkeypatch.setattr("git.Git.execute", lambda *args, **options: pytest.fail("git ran"))
    recording.record_config_changes(repo, silent)


def test_a_failed_git_fails_the_sync_and_keeps_the_rows(git, monkeypatch):
    git.commit("Start", {REVIEW: CENTS})
    git.sync()
    git.git("commit", "-q", "--amend", "-m", "Reworded")

    def failing(*args, **options):
        raise GitError("git log failed: out of memory")

    with monkeypatch.context() as patched, pytest.raises(UserError, match="out of memory"):
        patched.setattr(file_history, "run", failing)
        git.sync()
    repo = register(str(git.path), "shop")
    assert repo.config_changes.get().subject == "Start"
    assert git.sync().config_changes.get().subject == "Reworded"


def test_an_empty_repository_has_none_and_a_shallow_one_claims_no_date(git, tmp_path):
    assert recorded(git.sync()) == []
    git.commit("Start", {REVIEW: CENTS})
    git.commit("Unrelated", {"a.py": ""})
    git.git("clone", "-q", "--depth=1", git.path.as_uri(), str(shallow := tmp_path / "shallow"))
    sync_repository(repo := register(str(shallow), "shallow"))
    assert (recorded(repo), current(repo)) == ([("present", REVIEW)], [REVIEW])


def test_a_commit_from_the_future_came_before_the_next_one_or_by_now(git):
    git.now, today = datetime(2099, 1, 1, tzinfo=UTC), git.now
    git.commit("Wrong clock", {REVIEW: "One"})
    git.now = today
    git.commit("Right clock")
    right, git.now = git.now, datetime(2099, 1, 1, tzinfo=UTC)
    git.commit("Wrong again", {REVIEW: "Two"})
    began = timezone.now()
    first, last = (repo := git.sync()).config_changes.all()
    assert first.at == right
    assert began <= last.at <= timezone.now()
    rebuild_repository(repo)
    assert [row.at for row in repo.config_changes.all()] == [first.at, last.at]


def test_our_own_publications_are_not_the_teams_changes(git):
    git.commit("Start", {RABBIT: SETTINGS, REVIEW: CENTS.rstrip()})
    git.git("config", "receive.denyCurrentBranch", "updateInstead")
    repo = git.sync()
    everyone = ["coderabbit", "claude", "copilot", "gemini", "pr-agent", "ocr", "bugbot"]
    for word, targets in ("one", everyone), ("two", everyone), ("three", ["gemini"]):
        policy = f"noise_filter: {{ignore_files: [{word}]}}\nprompts: {{instructions: Say {word}}}"
        set_policy(repo, f"schema: 1\n{policy}\n", "ann")
        publish.request(repo, "ann", targets, to_default=True, is_operator=True)
        publish.publish_pending(repo)
    assert recorded(git.sync()) == [("added", RABBIT), ("added", REVIEW)]
    guide = ".gemini/styleguide.md"
    git.commit("Add a line of our own", {guide: CENTS + (git.path / guide).read_text()})
    assert recorded(git.sync())[2:] == [("added", guide)]
