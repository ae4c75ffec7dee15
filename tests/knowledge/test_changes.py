"""Nothing on the knowledge pages is done twice, lost or miscounted."""

import html
import re

import pytest

from knowledge.models import Decision, Pattern, Pin
from knowledge.queries.patterns import histories
from knowledge.services import patterns
from tests.factories import make_finding, make_repo
from tests.knowledge.pages import loaded, post

pytestmark = pytest.mark.django_db
EVAL = "Calling eval on request input runs code"


def follow_link(client, page, words):
    [href] = re.findall(rf'href="([^"]+)"[^>]*>{words}<', page.text)
    return client.get(html.unescape(href))


def listed(client, page):
    """The findings on this page and on those after it."""
    ids = set(re.findall(r'href="/findings/(\w{12})', page.text))
    for query in re.findall(r'rel="next" href="([^"]+)"', page.text):
        ids |= listed(client, client.get(page.wsgi_request.path + html.unescape(query)))
    return ids


def test_recording_again_after_an_edit_leads_to_the_same_decision(maintainer_client):
    chosen = {"id": make_finding(outcome="wont_fix", basis="manual").id}
    url = maintainer_client.post("/decisions/record", chosen).url
    maintainer_client.post(f"{url}/edit", {"title": "Totals are bounded"})
    page = maintainer_client.post("/decisions/record", chosen, follow=True)
    assert [decision.title for decision in Decision.objects.all()] == ["Totals are bounded"]
    assert "already recorded" in page.text


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("decisions", {"repo": "shop", "title": "Use Redis", "paths": ["auth/**"]}),
        ("notes", {"repo": "shop", "text": "Ask Bo first."}),
        ("patterns", {"key": "no-eval", "regex": "eval", "cwe": "95"}),
    ],
)
def test_a_repeated_request_gives_the_same_record(api, path, body):
    make_repo()
    first, second = (post(api, path, **body).json() for _ in range(2))
    assert first == second
    assert len(api.get(f"/api/v1/{path}").json()["results"]) == 1


def test_superseding_twice_makes_one_successor(api):
    make_repo()
    old = post(api, "decisions", repo="shop", title="Use Redis").json()["id"]
    first, second = (
        post(api, "decisions", repo="shop", title="Use cookies", replaces=old) for _ in range(2)
    )
    assert (second.status_code, second.json()) == (201, first.json())


def test_another_pattern_cannot_take_an_id(api):
    post(api, "patterns", key="no-eval", regex="eval")
    assert "already" in post(api, "patterns", key="no-eval", regex="exec").json()["detail"]
    assert Pattern.objects.get().regex == "eval"


def test_two_people_edit_one_decision(maintainer_client, admin_client, api):
    make_repo()
    url = f"/decisions/{post(api, 'decisions', repo='shop', title='Use Redis').json()['id']}/edit"
    opened = loaded(maintainer_client, url) | {"title": "Use Redis", "kind": "settled"}
    admin_client.post(url, opened | {"reason": "It is fast.", "kind": "look_for"})
    maintainer_client.post(url, opened | {"title": "Use Valkey"})
    stored = Decision.objects.values_list("title", "reason", "kind").get()
    assert stored == ("Use Valkey", "It is fast.", "look_for")
    clash = maintainer_client.post(url, opened | {"reason": "It is cheap."}).text
    assert all(reason in clash for reason in ("It is fast.", "It is cheap."))


def test_two_people_edit_one_pattern(maintainer_client, admin_client):
    url = patterns.import_text("{id: a, regex: eval}", "cy").patterns[0].get_absolute_url()
    shown = {"id": "a", "regex": "eval", "severity": "medium", "category": "other", "save": ""}
    opened = loaded(maintainer_client, url) | shown
    admin_client.post(url, opened | {"regex": "exec", "paths": "*.py"})
    maintainer_client.post(url, opened | {"fix": "Parse it"})
    assert Pattern.objects.values_list("regex", "paths", "fix").get() == (
        "exec",
        ["*.py"],
        "Parse it",
    )


def test_a_trial_never_saves(maintainer_client):
    typed = {"id": "a", "regex": "eval", "save": ""}
    maintainer_client.post("/patterns/new", typed, headers={"HX-Request": "true"})
    assert not Pattern.objects.exists()


def test_saving_a_pattern_keeps_the_repository_in_view(maintainer_client):
    make_repo()
    saved = maintainer_client.post("/patterns/new?repo=shop", {"id": "a", "regex": "x", "save": ""})
    assert saved.url.endswith("?repo=shop")


def test_a_note_is_shown_before_it_is_unpinned(maintainer_client):
    make_repo()
    page = maintainer_client.post("/guide?repo=shop", {"text": "Ask Bo first."}, follow=True)
    url = f"/guide/notes/{Pin.objects.get().pk}/remove"
    assert url in page.text
    assert "Ask Bo first." in maintainer_client.get(url).text
    assert Pin.objects.exists()
    maintainer_client.post(url)
    assert not Pin.objects.exists()


def test_a_note_that_is_refused_stays_in_its_box(maintainer_client):
    make_repo()
    text = "word " * 4100
    page = maintainer_client.post("/guide?repo=shop", {"text": text}, follow=True).text
    assert f"{text}</textarea>" in page
    assert "1 to 20000 characters" in page


def test_an_exported_library_comes_back_with_its_examples_and_rates(maintainer_client):
    ids = [make_finding(EVAL, outcome=o, basis="manual").id for o in ("accepted", "wont_fix")]
    ids.append(make_finding(EVAL, id="000000001e10").id)
    query = "&".join(f"example={id}" for id in ids)
    maintainer_client.post(f"/patterns/new?{query}", {"id": "a", "regex": "eval", "save": ""})
    before, exported = histories(Pattern.objects.all())[0][1].as_json(), patterns.export_text()
    Pattern.objects.all().delete()
    assert patterns.import_text(exported, "cy").warnings == []
    assert histories(Pattern.objects.all())[0][1].as_json() == before
    assert (before["rates"]["findings"], patterns.export_text()) == (3, exported)


def test_examples_that_are_not_stored_here_are_reported():
    text = f"{{id: a, regex: x, example_findings: ['{make_finding().id}', gone]}}"
    done = patterns.import_text(text, "cy")
    assert done.patterns[0].examples.count() == 1
    assert "left out 1 of its examples" in done.warnings[0]


@pytest.mark.parametrize(
    ("url", "typed", "limit"),
    [
        ("/patterns/new", {"id": "no eval!", "regex": "eval", "save": ""}, "64"),
        ("/patterns/new", {"id": "a", "regex": "x", "paths": "a\n" * 501, "save": ""}, "500"),
        ("/decisions/new", {"repo": "shop", "title": "T", "reason": "x" * 20_001}, "20,?000"),
        ("/decisions/new", {"repo": "shop", "title": "T", "paths": "a\n" * 501}, "500"),
    ],
)
def test_a_refusal_is_in_plain_words(maintainer_client, url, typed, limit):
    make_repo()
    page = maintainer_client.post(url, typed).text
    refusals = re.findall(r'class="(?:errorlist|notice danger).*?>(.*?)</(?:ul|p|div)>', page, re.S)
    assert refusals and all(re.search(rf"\b{limit}\b", said) for said in refusals), refusals
    assert not (Pattern.objects.exists() or Decision.objects.exists())
    assert not re.search("(String|Value|Tuple|Input) should|after validation", page)


def test_a_search_page_past_the_last_shows_the_last(viewer_client):
    make_finding(EVAL)
    page = viewer_client.get("/search?q=eval&page=9").text
    assert "Nothing matches" not in page
    assert "runs code" in page


def test_each_count_opens_all_the_findings_behind_it(maintainer_client):
    rejected = {"outcome": "wont_fix", "basis": "manual", "code": "eval(x)"}
    ids = {make_finding(EVAL, change=str(n), **rejected).id for n in range(60)}
    pattern = patterns.import_text("{id: a, regex: eval}", "cy").patterns[0]
    counts = [
        ("/recurring", "See all 60"),
        ("/decisions", "refused in 60 changes"),
        ("/patterns", "60 findings"),
        (pattern.get_absolute_url(), "See all 60"),
    ]
    for url, words in counts:
        page = follow_link(maintainer_client, maintainer_client.get(url), words)
        assert listed(maintainer_client, page) == ids, url
    page = maintainer_client.post("/decisions/record", {"id": ids}, follow=True)
    assert listed(maintainer_client, page) == ids


def test_a_pattern_that_was_only_tried_is_said_to_be_unsaved(maintainer_client):
    assert "not saved yet" not in maintainer_client.get("/patterns/new").text
    tried = maintainer_client.post("/patterns/new", {"id": "a", "regex": "eval"})
    assert "not saved yet" in tried.text and not Pattern.objects.exists()
