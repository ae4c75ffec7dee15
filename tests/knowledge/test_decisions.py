import pytest

from knowledge.models import Decision
from knowledge.queries.decisions import concerns, suggested_decisions
from knowledge.services import searching
from reviews.formats.config import policy_file
from reviews.services import repositories
from reviews.services.policy import drafts
from tests.factories import make_commit, make_finding, make_repo, make_run
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db
WARNING = "Auth session storage in Redis loses sessions on a restart."
REASON = "This is intentional, sessions are meant to be short-lived."


def post(api, path, **body):
    return api.post(f"/api/v1/{path}", body, "application/json")


def test_the_first_result_has_the_warning_the_reason_the_outcome_and_the_commit(api):
    make_commit("Move auth session storage to Redis")
    make_run(events=[{"kind": "prompt", "body": WARNING}])
    sha = "ab12" * 10
    thread(comment(1, WARNING, original_commit_id=sha), reply(2, REASON))
    first = api.get("/api/v1/search?q=why is the auth session storage in redis?").json()["results"][
        0
    ]
    assert (first["title"], first["reason"], first["commit"]) == (WARNING, REASON, sha)
    assert first["outcome"] == "wont_fix"


def test_a_typo_gets_the_word_as_people_wrote_it():
    make_finding(WARNING)
    assert searching.search("sesion storge path:x/y").meant == "session storage path:x/y"
    assert searching.search("session").meant == ""
    assert searching.as_typed("auth stor").found.count == 1


def test_a_dash_inside_a_name_excludes_nothing():
    make_finding("-ms-align-items is not a property")
    assert searching.search("-ms-align-items never existed").found.count == 1


def test_similar_findings_share_wording():
    own, twin = make_finding(WARNING), make_finding("Redis session storage is lost on restart")
    make_finding("The restart button is misaligned")
    assert searching.similar_findings(own) == [twin]


def test_repeated_rejections_suggest_one_decision(api):
    for n in 1, 2:
        thread(comment(n, WARNING, pull=n, path=f"auth/s{n}.py"), reply(n + 10, REASON, to=n))
    make_finding("The cart total can overflow badly", outcome="false_positive", basis="manual")
    [suggestion] = api.get("/api/v1/decisions/suggestions").json()["results"]
    assert (suggestion["reason"], suggestion["paths"]) == (REASON, ["auth/**"])
    assert post(api, "decisions", **suggestion).status_code == 201
    assert suggested_decisions() == []
    assert api.get("/api/v1/search?q=redis sessions").json()["results"][0]["kind"] == "decision"


def test_a_later_decision_replaces_the_earlier_in_the_policy(api):
    repo = make_repo()
    old = post(api, "decisions", repo="shop", title="Use Redis", paths=["auth/**"]).json()["id"]
    post(api, f"decisions/{old}/policy")
    new = post(api, "decisions", repo="shop", title="Use cookies", replaces=old).json()["id"]
    assert post(api, f"decisions/{old}/policy").status_code == 400
    assert post(api, "decisions", repo="shop", title="Again", replaces=old).status_code == 400
    post(api, f"decisions/{new}/policy")
    [entry] = policy_file.parse(drafts.open_draft(repo)[0]).decisions
    assert (entry.text, entry.paths) == ("Use cookies", ())
    standing = api.get("/api/v1/decisions?repo=shop&path=auth/x.py").json()["results"]
    assert [decision["id"] for decision in standing] == [new]
    api.delete(f"/api/v1/decisions/{new}")
    assert Decision.objects.get().superseded_by is None
    repositories.remove(repo)
    assert searching.search("redis").found.count == 0


def test_a_reason_is_sanitised_and_a_bad_path_is_refused(api, viewer_client):
    make_repo()
    reason = "**Bold** <script>x</script> [a](javascript:alert(1)) password = 'hunter2222'"
    id = post(api, "decisions", repo="shop", title="T", reason=reason).json()["id"]
    page = viewer_client.get(f"/decisions/{id}").text
    assert "<strong>Bold</strong>" in page
    assert not any(text in page for text in ("<script>x", 'href="javascript', "hunter2"))
    assert (
        "paths" in post(api, "decisions", repo="shop", title="T", paths=["{a,b}"]).json()["detail"]
    )


@pytest.mark.parametrize(
    ("rule", "place", "expected"),
    [
        ("auth/**", "auth", True),
        ("auth/**", "auth/api/x.py", True),
        ("src/auth/**", "src", True),
        ("*.py", "web", True),
        ("*.py", "web/a.js", False),
        ("auth/**", "web", False),
    ],
)
def test_a_rule_reaches_into_folders(rule, place, expected):
    assert concerns([rule], place) is expected
