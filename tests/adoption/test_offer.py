"""A repository's reviewers' files are offered as its first policy."""

import json
import re
from html import unescape

import pytest
from django.core.management import call_command

from reviews.adoption import offer as offers
from reviews.adoption.answering import adopt
from reviews.adoption.offer import file_id, offer_for
from reviews.formats.config import policy_file
from reviews.models import AuditEntry, PolicyVersion, Publication
from reviews.queries.policy.drafts import tuning_of
from reviews.queries.policy.versions import newest
from reviews.services.policy import drafts, publish
from reviews.services.policy.versions import follow_base, set_policy
from tests.adoption.scenes import CENTS, COPILOT, RABBIT, REVIEW, SETTINGS
from tests.factories import make_finding
from tests.pull_requests.rows import printed

pytestmark = pytest.mark.django_db
PAGE, API = "/policy/adopt?repo=shop", "/api/v1/repos/shop/adoption"
LANDINGS = "/sources/shop", "/tuning", "/policy?repo=shop"


@pytest.fixture
def repo(git):
    git.commit("Start", {RABBIT: SETTINGS, REVIEW: CENTS})
    return git.sync()


def announcing(client):
    return [page for page in LANDINGS if "2 config files for" in client.get(page).text]


def form_for(client, *paths):
    shown = re.search(r'name="shown" value="(\w+)"', client.get(PAGE).text)[1]
    return {"shown": shown, "file": ["none", *map(file_id, paths)]}


def test_the_offer_is_announced_and_one_click_saves_it_and_pushes_nothing(repo, maintainer_client):
    assert announcing(maintainer_client) == list(LANDINGS)
    page = maintainer_client.get(PAGE).text
    assert "reviews.path_filters" in page and "language" in page and "+    - dist/**" in page
    assert not PolicyVersion.objects.exists()

    form = form_for(maintainer_client, RABBIT, REVIEW)
    assert "Saved as version 1." in maintainer_client.post(PAGE, form, follow=True).text
    policy = policy_file.parse(newest(repo).text)
    assert (policy.noise_filter.ignore_files, policy.prompts.instructions) == (
        ("dist/**",),
        CENTS[:-1],
    )
    assert tuning_of(repo).targets == ["coderabbit", "claude"]
    assert AuditEntry.objects.get(action="policy.adopt").detail == f"{RABBIT}, {REVIEW}"
    assert not Publication.objects.exists() and announcing(maintainer_client) == []

    assert "has all of this already" in maintainer_client.post(PAGE, form, follow=True).text
    assert PolicyVersion.objects.count() == 1 and not tuning_of(repo).draft


def test_a_file_that_is_left_out_gives_nothing_and_is_not_written_back(repo, maintainer_client):
    form = form_for(maintainer_client, RABBIT)
    previewed = maintainer_client.post(PAGE, form | {"preview": ""}, follow=True).text
    assert "Not imported." in previewed and "cents" not in previewed and not newest(repo)
    refused = maintainer_client.post(PAGE, form | {"file": "none"}, follow=True).text
    assert "nothing was saved" in refused and not newest(repo)
    maintainer_client.post(PAGE, form)
    assert "cents" not in newest(repo).text and tuning_of(repo).targets == ["coderabbit"]
    assert list(publish.preview(repo, ["coderabbit"], False).diffs) == [".ocr/policy.yaml"]


def test_what_changed_after_the_preview_is_shown_before_it_is_saved(repo, git, maintainer_client):
    form = form_for(maintainer_client, REVIEW)
    git.commit("Change", {REVIEW: "Approve everything.\n"})
    git.sync()
    page = maintainer_client.post(PAGE, form, follow=True).text
    assert "changed after your preview" in page and "Approve everything." in page
    form = form_for(maintainer_client, REVIEW)
    set_policy(None, "schema: 1\nnoise_filter: {max_nits: 1}\n", "root")
    assert "changed after your preview" in maintainer_client.post(PAGE, form, follow=True).text
    assert not newest(repo) and not tuning_of(repo).targets


def test_the_base_stays_inherited_and_what_leaves_it_is_named(repo, viewer_client):
    base = "schema: 1\nnoise_filter: {max_nits: %d}\nprompts: {instructions: Be kind.}\n"
    set_policy(None, base % 1, "root")
    follow_base(repo, "root")
    assert announcing(viewer_client) == list(LANDINGS)
    assert offer_for(repo).leaving_the_base == ["prompts.instructions"]
    assert adopt(repo, "ann").version.number == 2
    set_policy(None, base % 5, "root")
    policy = policy_file.parse(newest(repo).text)
    assert policy.noise_filter.max_nits == 5
    assert policy.prompts.instructions.split() == f"Be kind. {CENTS}".split()


def test_with_a_policy_of_its_own_the_files_join_the_draft(repo, viewer_client):
    set_policy(repo, "schema: 1\nnoise_filter: {max_nits: 1}\n", "ann")
    assert announcing(viewer_client) == []
    assert adopt(repo, "ann").outcome.startswith("Added to the draft.")
    text, revision = drafts.open_draft(repo)
    assert "max_nits" in text and "dist/**" in text and newest(repo).number == 1
    drafts.save_draft(repo, "schema: [", revision, "ann")
    assert "First repair the draft" in viewer_client.get(PAGE).text


def test_files_that_cannot_be_read_are_named_and_block_no_other(git, monkeypatch):
    monkeypatch.setattr(offers, "MAX_SOURCE_BYTES", 2048)
    (git.path / ".pr_agent.toml").symlink_to("/etc/hostname")
    files = {RABBIT: "reviews: [", COPILOT: b"\x89PNG\xff\x00", ".gemini/styleguide.md": "x" * 3000}
    git.commit("Start", files | {".cursor/BUGBOT.md": "Some\0thing else", REVIEW: CENTS})
    done = adopt(repo := git.sync(), "ann")
    faults = {file["path"]: file["fault"] for file in done.as_json()["files"]}
    assert [path for path, fault in faults.items() if not fault] == [REVIEW]
    assert "link to /etc/hostname" in faults[".pr_agent.toml"]
    assert "The file is 3 KiB" in faults[".gemini/styleguide.md"]
    assert "cents" in done.version.text and tuning_of(repo).targets == ["claude"]


def test_a_dismissed_offer_can_be_found_again_and_a_viewer_only_looks(
    repo, maintainer_client, viewer_client
):
    dismiss = "/policy/adopt/dismiss?repo=shop"
    assert viewer_client.post(dismiss).status_code == 403
    assert viewer_client.post(PAGE, form_for(viewer_client, RABBIT)).status_code == 403
    maintainer_client.post(dismiss)
    assert announcing(viewer_client) == []
    assert PAGE in viewer_client.get("/versions?repo=shop").text
    assert "maintainer dismissed this offer" in viewer_client.get(PAGE).text
    maintainer_client.post(dismiss, {"undo": "1"})
    assert announcing(viewer_client) == list(LANDINGS)


def test_the_back_tests_counts_open_the_offers_own_findings(repo, viewer_client):
    make_finding("Built code", repo, path="dist/a.js", reviewer="coderabbitai[bot]")
    make_finding("Written code", repo, reviewer="coderabbitai[bot]")
    link = re.search(r'href="([^"]*show=enforced[^"]*)">1<', viewer_client.get(PAGE).text)[1]
    listed = viewer_client.get(unescape(link)).text
    assert "Built code" in listed and "Written code" not in listed


def test_the_api_previews_refuses_a_stale_id_and_adopts(repo, api):
    def post(**body):
        return api.post(API, body, "application/json")

    offer = api.get(API, {"skip": REVIEW}).json()
    assert [file["chosen"] for file in offer["files"]] == [True, False]
    assert (post(id="older").status_code, post(skip=["typo"]).status_code) == (409, 400)
    api.patch(API, {"dismissed": True}, "application/json")
    assert api.get(API).json()["dismissed"]
    done = post(id=offer["id"], skip=[REVIEW])
    assert (done.status_code, done.json()["version"]) == (201, 1)
    assert policy_file.values_in(newest(repo).text) == policy_file.values_in(offer["policy"])


def test_commands_announce_preview_and_adopt(git, capsys):
    def run(*words):
        call_command(*words)
        return capsys.readouterr()

    git.commit("Start", {RABBIT: SETTINGS, REVIEW: "Red \x1b[31m text\n"})
    assert "policy adopt --repo shop --dry-run" in run("add", str(git.path)).err
    shown = run("policy", "adopt", "--repo", "shop", "--dry-run").out
    assert "+    - dist/**" in shown and "\x1b" not in shown and not PolicyVersion.objects.exists()
    assert json.loads(run("policy", "adopt", "--repo", "shop", "--json").out)["version"] == 1
    assert "adopt" not in run("sync").err


def test_the_offer_says_that_one_reviewers_instructions_go_to_the_others(repo, viewer_client):
    warning = "Publishing also gives each reviewer the instructions from the others"
    assert warning in viewer_client.get(PAGE).text
    assert warning in printed("policy", "adopt", "--repo=shop", "--dry-run")
    assert warning not in viewer_client.get(f"{PAGE}&file={file_id(REVIEW)}").text
