"""`policy import` and the editor take a reviewer's files, and say what they took."""

import json
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from reviews.formats.config import other_settings, policy_file
from reviews.formats.team_files import words
from reviews.formats.team_files.importing import read_files
from reviews.formats.team_files.registry import target_at
from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts
from tests.repos import GitRepo
from tests.team_files.files import (
    AGENT,
    BUGBOT,
    COPILOT,
    FILES,
    GEMINI,
    GUIDE,
    NESTED,
    RABBIT,
    RULES,
    WEB,
)

pytestmark = pytest.mark.django_db


def policy(*words):
    call_command("policy", *map(str, words), "--repo", "shop", stdout=(out := StringIO()))
    return out.getvalue()


def changed_by_publishing(git, target):
    policy("publish", "--target", target)
    return git.git("diff", "--name-only", "main", "ocr-web/policy").split("\n")


def upload(client, files):
    chosen = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    return client.post("/policy/import?repo=shop", {"file": chosen}, follow=True).text


@pytest.fixture
def repo(git):
    git.commit("Start", FILES)
    return git.sync()


@pytest.mark.parametrize(
    ("path", "name"),
    [
        (RABBIT, "django.yaml"),
        (RABBIT, "coderabbit.yaml.txt"),
        (RABBIT, "-"),
        (AGENT, "New-Tab.toml"),
        (AGENT, "-"),
        (GEMINI, "config.yaml"),
        (GUIDE, "tools.styleguide.md"),
        (COPILOT, r"C:\Users\bo\copilot-instructions (1).md"),
        (WEB, "web.md"),
        (BUGBOT, "moke-kit.md"),
        (BUGBOT, "/home/bo/shop/.cursor/BUGBOT.md"),
        (RULES, "alibaba-own.json"),
    ],
)
def test_a_copy_is_read_like_the_file_itself(path, name):
    assert other_settings.read(FILES[path], name) == read_files({path: FILES[path]}).data != {}


def test_the_command_says_what_it_took_and_publishing_leaves_the_files_alone(git, repo):
    said = policy("import", git.path / NESTED, git.path / BUGBOT)
    assert said == (
        "pay/.cursor/BUGBOT.md (Bugbot)\n  Taken: the text → prompts.paths: pay/**\n"
        ".cursor/BUGBOT.md (Bugbot)\n  Taken: the text → prompts.instructions\nSaved version 1.\n"
    )
    assert changed_by_publishing(git, "bugbot") == [".ocr/policy.yaml"]
    assert policy("import", git.path / NESTED).endswith("Version 1 stays as it is.\n")


def test_the_command_says_what_stays_and_what_now_binds_all(git, repo, tmp_path):
    (other := tmp_path / "other.yaml").write_text("code_review: {max_review_comments: 40}")
    policy("import", other)
    said = policy("import", git.path / AGENT)
    assert "Stays in your file: config.model, pr_description.extra_instructions. A policy" in said
    assert words.LIMITS_FOR_ALL in said
    assert "noise_filter.max_comments_per_pr was 40, and is now 5." in said
    answer = json.loads(policy("import", git.path / AGENT, "--json"))
    assert (answer["version"], answer["is_new"]) == (2, False)
    assert {"source": "config.model", "why": words.NO_PLACE} in answer["imported"][0]["not_taken"]


def test_a_file_with_nothing_for_a_policy_succeeds_and_says_so(git, repo, tmp_path):
    (file := tmp_path / "New-Tab.toml").write_text('[config]\nmodel = "large"\n')
    assert "Nothing was taken from this file." in policy("import", file)
    assert changed_by_publishing(git, "pr-agent") == [".ocr/policy.yaml"]


def test_a_file_that_does_not_fit_is_not_said_to_be_taken_or_empty(repo, tmp_path):
    (file := tmp_path / "copilot-instructions.md").write_text("Check the tenant. " * 14_500)
    said = policy("import", file)
    assert words.TOO_MUCH in said
    assert "Nothing was taken from this file." in said
    assert words.READ_IN_PART not in said


def test_instructions_that_are_a_link_are_not_written_back_either(git):
    git.commit("Start", {"AGENTS.md": FILES[COPILOT], ".github/CODEOWNERS": ""})
    (git.path / COPILOT).symlink_to("../AGENTS.md")
    git.commit("Link")
    git.sync()
    assert "Taken: the text" in policy("import", git.path / COPILOT)
    assert changed_by_publishing(git, "copilot") == [".ocr/policy.yaml"]
    assert read_files({COPILOT: "../AGENTS.md"}).said == []


def test_one_bad_file_stops_the_import_and_is_named(git, repo, tmp_path):
    (file := tmp_path / "bad.toml").write_text("[config\n")
    with pytest.raises(CommandError, match=r"bad\.toml: This is not valid TOML"):
        policy("import", git.path / RABBIT, file)
    assert newest(repo) is None


def test_the_editor_finds_an_uploads_folder_and_shows_its_account_once(repo, maintainer_client):
    files = {"BUGBOT.md": FILES[NESTED], "a.yaml": FILES[RABBIT] + "<b>: 1\n"}
    page = upload(maintainer_client, files)
    assert all(said in page for said in (NESTED, words.INCLUDES, "&lt;b&gt;", "Added to the draft"))
    drafted = policy_file.parse(drafts.open_draft(repo)[0])
    assert [entry.path for entry in drafted.prompts.paths] == ["pay/**", "api/**"]
    assert "What was imported" not in maintainer_client.get("/policy?repo=shop").text
    assert "The policy has all of this already." in upload(maintainer_client, files)


def test_the_editor_takes_hermes_settings_beside_a_reviewers_file(repo, maintainer_client):
    upload(maintainer_client, {".hermesignore": "out/\n", "config.yaml": FILES[GEMINI]})
    drafted = policy_file.parse(drafts.open_draft(repo)[0])
    assert drafted.noise_filter.ignore_files == ("out/", "gen/**")


def real_path(sample):
    if sample.name.endswith(".instructions.md"):
        return WEB
    if sample.stem.endswith("nested"):
        return "pkg/.cursor/BUGBOT.md"
    usual = {"coderabbit": RABBIT, "pr-agent": AGENT, "ocr-rule": RULES, "copilot": COPILOT}
    usual |= {"gemini": GUIDE if sample.suffix == ".md" else GEMINI, "bugbot": BUGBOT}
    return usual.get(sample.parent.name, "REVIEW.md")


def test_each_real_file_imports_and_is_not_written_back(samples, tmp_path):
    files = [file for file in samples.glob("configs/*/*") if file.parent.name != "schemas"]
    assert len(files) > 20
    for number, sample in enumerate(files):
        git, path = GitRepo(tmp_path / str(number)), real_path(sample)
        git.commit("Start", {path: sample.read_bytes()})
        repo = git.sync()
        assert "Saved version 1." in policy("import", sample)
        assert changed_by_publishing(git, target_at(path)) == [".ocr/policy.yaml"], sample
        assert policy("import", git.path / path).endswith("Version 1 stays as it is.\n")
        repo.name = f"done-{number}"
        repo.save()
