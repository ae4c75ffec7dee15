"""The pages and routes through which a sample is answered."""

import html
import re

import pytest

from ocr_web.teams.models import Team
from reviews.domain.access import Role
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import AuditEntry, Finding, SpotCheck
from reviews.services.verdicts.manual import set_verdict
from tests.factories import make_finding, make_repo
from tests.scoping.scenes import bearer, person
from tests.spot_checks.scenes import answer_all, drawn, make_findings
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db


@pytest.fixture
def ann():
    return person("ann", Role.MAINTAINER)


@pytest.fixture
def bob():
    return person("bob", Role.MAINTAINER)


def say(client, pick, answer, **fields):
    return client.post(
        f"{pick.get_absolute_url()}/answer", {"answer": answer} | fields, follow=True
    )


def press(client, page, label):
    """The button of a message."""
    form = re.search(rf'action="([^"]*)" data-undo>([^\n]*)>{label}</button>', page.text)
    fields = re.findall(r'name="(\w+)" value="([^"]*)"', form[2])
    return client.post(form[1], {n: html.unescape(v) for n, v in fields}, follow=True)


def verdict(pick):
    return Finding.objects.values_list("outcome", "basis").get(pk=pick.finding_id)


def test_a_check_goes_from_the_rates_page_to_its_results(ann):
    make_findings(12)
    assert "Check 30 findings" in ann.get("/rates?by=reviewer").text
    assert "Check 30 findings" not in ann.get("/rates?by=severity").text
    page = ann.post("/spot-checks/-/draw?repo=shop", {"reviewer": "ocr"}, follow=True)
    for number in range(12):
        page = say(ann, page.context["pick"], "false_positive" if number < 3 else "accepted")
    assert "About 25% (9% to 53%) of such findings are wrong, and about 75%" in page.text
    assert "About 25%" in person("eve").get("/spot-checks").text
    assert Finding.objects.filter(basis="manual").count() == 12
    assert AuditEntry.objects.filter(action="spot_check.draw", repo__name="shop").count() == 1


def test_the_question_shows_the_discussion_and_nothing_that_was_concluded(ann):
    body = "The total can overflow\n\n✅ Addressed in commit abc1234"
    own = reply(3, "Confirmed, fixed in abc1234", by="coderabbitai[bot]")
    finding = thread(comment(body=body), reply(2, "Let me look"), own)
    address = drawn(reviewer=finding.reviewer).picks.get().get_absolute_url()

    def shown():
        return re.sub(r'value="\w{64}"', "", ann.get(address).text)

    before = shown()
    assert finding.basis == "reviewer_mark"
    assert "Let me look" in before
    assert "abc1234" not in before
    set_verdict([finding], Outcome.WONT_FIX, "bob", "On purpose")
    assert shown() == before


def test_changing_and_undoing_an_answer_leave_no_verdict_behind(ann):
    finding = thread(comment(), reply(2, "Fixed, thanks"))
    pick = drawn(reviewer=finding.reviewer).picks.get()
    say(ann, pick, "ignored")
    page = say(ann, pick, "false_positive", reason="It is a Decimal")
    assert verdict(pick) == ("false_positive", "manual")
    assert press(ann, page, "Undo").context["pick"].answer == ""
    assert verdict(pick) == ("accepted", "statement")
    say(ann, pick, "ignored")
    say(ann, pick, "cant_tell")
    assert verdict(pick) == ("accepted", "statement")


def test_undoing_an_answer_leaves_the_same_verdict_from_triage(ann):
    set_verdict([make_finding()], Outcome.ACCEPTED, "ann", "Fixed upstream")
    pick = drawn().picks.get()
    press(ann, say(ann, pick, "accepted"), "Undo")
    assert Finding.objects.get().reason == "Fixed upstream"


def test_a_verdict_that_the_page_hid_is_only_overruled_on_request(ann):
    set_verdict([make_finding()], Outcome.WONT_FIX, "bob")
    pick = drawn().picks.get()
    page = say(ann, pick, "accepted")
    assert "keeps the verdict that bob gave it" in page.text
    assert (SpotCheck.objects.get().picks.get().answer, verdict(pick)[0]) == (
        "accepted",
        "wont_fix",
    )
    page = press(ann, page, "Overrule")
    assert verdict(pick)[0] == "accepted"
    press(ann, page, "Undo")
    assert verdict(pick)[0] == "wont_fix"


def test_two_people_get_different_findings_and_neither_overwrites_the_other(ann, bob):
    make_findings(3)
    hers, his = (
        one.post("/spot-checks/-/draw", {"reviewer": "ocr"}, follow=True).context["pick"]
        for one in (ann, bob)
    )
    assert (hers.spot_check, hers.number, his.number) == (his.spot_check, 1, 2)
    her_page = say(ann, hers, "accepted")
    assert her_page.context["pick"].number == 3
    page = say(bob, hers, "ignored")
    assert "was not recorded, because ann answered" in page.text
    assert verdict(hers)[0] == "accepted"
    press(bob, page, "Overrule")
    assert "Nothing changed" in press(ann, her_page, "Undo").text
    assert verdict(hers)[0] == "ignored"


def test_bad_answers_and_findings_of_later_rounds_are_refused(ann):
    make_findings(31)
    check = drawn()
    first = check.picks.first()
    assert "Choose one of the answers" in say(ann, first, "open").text
    assert "at most 4,000" in say(ann, first, "accepted", reason="x" * 4001).text
    assert say(ann, check.picks.last(), "accepted").status_code == 404
    assert say(person("eve"), first, "accepted").status_code == 403
    assert not check.picks.exclude(answer="").exists()


def test_a_check_is_hidden_from_whoever_cannot_read_all_its_repositories():
    shop, vault = make_repo(), make_repo("vault", is_restricted=True)
    make_findings(2, shop)
    make_findings(2, vault)
    team = Team.objects.create(name="keepers", role=Role.VIEWER)
    team.repos.add(vault)
    check = drawn()
    outsider, reader = person("out", Role.MAINTAINER), person("in", Role.MAINTAINER, team)
    pick = check.picks.filter(finding__repo=shop).first()
    for address in check.get_absolute_url(), pick.get_absolute_url():
        assert (outsider.get(address).status_code, reader.get(address).status_code) == (404, 200)
    assert outsider.get("/spot-checks").context["rows"] == []
    assert bearer("t", repos=[shop]).get("/api/v1/spot-checks").json()["results"] == []
    assert (say(outsider, pick, "valid").status_code, say(reader, pick, "valid").status_code) == (
        404,
        403,
    )
    own = reader.post("/spot-checks/-/draw", {"reviewer": "ocr"}, follow=True).context["check"]
    assert {pick.finding.repo for pick in own.picks.all()} == {shop}


def test_a_teams_draw_stays_in_its_repositories(ann):
    make_finding()
    theirs = make_finding(repo=make_repo("other"))
    Team.objects.create(name="others", role=Role.VIEWER).repos.add(theirs.repo)
    ann.post("/spot-checks/-/draw?team=others", {"category": "bug"})
    assert SpotCheck.objects.get().picks.get().finding == theirs
    page = ann.post("/spot-checks/-/draw?team=nobody", {"category": "bug"})
    assert (page.status_code, SpotCheck.objects.count()) == (302, 1)


def test_the_api_draws_answers_and_extends():
    make_findings(35)
    api, as_json = bearer("script"), {"content_type": "application/json"}
    made, again = (
        api.post("/api/v1/spot-checks", {"reviewer": "ocr", "repo": "shop"}, **as_json)
        for _ in range(2)
    )
    assert (made.status_code, again.status_code, made.json()) == (201, 200, again.json())
    assert made.json()["acceptance"] is made.json()["sample"][0]["inferred"] is None
    address = f"/api/v1/spot-checks/{made.json()['id']}"
    told = api.put(f"{address}/answers/1", {"answer": "false_positive"}, **as_json).json()
    assert told["false_positives"]["value"] == 1
    assert told["confusion"] == [{"inferred": "open", "answer": "false_positive", "count": 1}]
    assert api.delete(f"{address}/answers/1").json()["answered"] == 0
    assert api.post("/api/v1/spot-checks", {}, **as_json).status_code == 400
    answer_all(SpotCheck.objects.get(), lambda pick: "valid")
    assert [api.post(f"{address}/rounds").json()["size"] for _ in range(2)] == [35, 35]
