"""The filters and pages of lists."""

import re
from unicodedata import normalize

import pytest

from reviews.models import AuditEntry, Occurrence
from tests.factories import make_commit, make_finding, make_repo, make_run

pytestmark = pytest.mark.django_db


def shown(client, path, /, **filters):
    return list(client.get(path, filters).context["page"])


@pytest.mark.parametrize(
    ("name", "typed", "fields"),
    [
        ("author", "émile", {"author": "Émile Zola"}),
        ("author", "ИВАН", {"author": "Иван"}),
        ("reviewer", "émile", {"approvals": ["Émile <e@example.com>"]}),
        ("reviewer", "张伟", {"approvals": ["张伟"]}),
        ("reviewer", "𠮷田", {"approvals": ["𠮷田"]}),
        ("path", "文档 (1)", {"files": ["文档 (1)/a.md"]}),
        ("trailer", "Geprüft-VON", {"trailers": [["GEPRÜFT-von", "bob"]]}),
    ],
)
def test_commit_filters_ignore_case_in_any_alphabet(viewer_client, name, typed, fields):
    wanted = make_commit(**fields)
    make_commit(author="Emile", approvals=["bob"], files=["docs/a.md"])
    assert shown(viewer_client, "/commits", **{name: typed}) == [wanted]


@pytest.mark.parametrize("stored_as", ["NFC", "NFD"])
@pytest.mark.parametrize("typed_as", ["NFC", "NFD"])
def test_an_accent_matches_whether_or_not_it_is_joined_to_its_letter(
    viewer_client, stored_as, typed_as
):
    name, typed = normalize(stored_as, "Émile"), normalize(typed_as, "émile")
    commit = make_commit(author=name, approvals=[name], files=[f"{name}/a.md"])
    make_commit(author="Emile", approvals=["Emile"], files=["Emile/a.md"])
    for field in "author", "reviewer", "path":
        assert shown(viewer_client, "/commits", **{field: typed}) == [commit], field
    finding, _longer = make_finding(reviewer=name), make_finding(reviewer=f"{name}-deep")
    assert shown(viewer_client, "/findings", reviewer=typed) == [finding]


def test_the_audit_filter_ignores_case_in_any_alphabet(admin_client):
    entry = AuditEntry.objects.create(actor="admin", action="user.invite", detail="Émile")
    assert shown(admin_client, "/audit", detail="émile") == [entry]


def test_part_of_a_reviewers_login_is_enough(viewer_client, api):
    rabbit = make_finding(reviewer="coderabbitai[bot]")
    make_finding(reviewer="ocr")
    assert shown(viewer_client, "/findings", reviewer="CodeRabbit") == [rabbit]
    rows = api.get("/api/v1/metrics?by=reviewer&reviewer=CodeRabbit").json()["results"]
    assert [row["key"] for row in rows] == ["coderabbitai[bot]"]


def test_a_whole_login_selects_only_that_reviewer(viewer_client):
    plain = make_finding(reviewer="ocr")
    make_finding(reviewer="ocr-deep", repo=make_repo("blog"))
    assert shown(viewer_client, "/findings", reviewer="ocr") == [plain]
    assert shown(viewer_client, "/findings", reviewer="OCR") == [plain]
    assert shown(viewer_client, "/findings", reviewer="ocr", repo="blog") == []


@pytest.mark.parametrize("path", ["/findings", "/triage", "/rates"])
def test_the_reviewer_filter_lists_the_reviewers_of_the_repository(viewer_client, path):
    for reviewer, repo in ("ocr", "shop"), ("Copilot", "shop"), ("ocr", "shop"), ("bob", "blog"):
        make_finding(reviewer=reviewer, repo=make_repo(repo))
    page = viewer_client.get(path, {"repo": "shop"}).text
    named = re.search(r'<input[^>]* name="reviewer"[^>]* list="([^"]+)"', page)
    assert named
    options = re.search(rf'<datalist id="{named[1]}">(.*?)</datalist>', page)[1]
    assert re.findall(r'value="(.*?)"', options) == ["Copilot", "ocr"]


@pytest.mark.parametrize("path", ["/findings", "/triage", "/commits", "/runs", "/rates"])
def test_a_page_past_the_last_shows_the_last(viewer_client, path):
    make_finding(), make_commit(), make_run()
    assert len(shown(viewer_client, path, page=9)) == 1


def test_the_counts_between_runs_and_findings_open_their_lists(viewer_client):
    finding, run, _other = make_finding(), make_run(), make_run()
    for key in "report", "trace":
        Occurrence.objects.create(run=run, finding=finding, key=key, claim={}, rank=key)
    assert "· 1 finding<" in viewer_client.get("/runs").text
    assert (
        f'href="/runs?finding={finding.id}"' in viewer_client.get(finding.get_absolute_url()).text
    )
    assert shown(viewer_client, "/runs", finding=finding.id) == [run]
