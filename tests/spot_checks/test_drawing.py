"""What is drawn, and what the answers are taken to mean."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.domain.errors import UserError
from reviews.domain.outcomes.verdicts import Outcome
from reviews.models import Finding, SpotCheck
from reviews.queries.metrics import Selection
from reviews.queries.removals import links_of
from reviews.scoping import current
from reviews.services import repositories
from reviews.services.collect.merge import absorb
from reviews.services.verdicts.manual import set_verdict
from reviews.spot_checks import answering, drawing
from reviews.spot_checks.models import Answer
from reviews.spot_checks.results import checked_reviewers
from tests.factories import make_finding, make_repo
from tests.spot_checks.scenes import answer_all, drawn, make_findings, report_of
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db


def ids(check):
    return list(check.sample.values_list("finding", flat=True))


def test_only_the_counted_findings_in_view_are_drawn():
    now = timezone.now()
    wanted = [make_finding(at=now, outcome=outcome) for outcome in Outcome]
    make_finding(at=now - timedelta(days=40))
    make_finding(at=now, repo=make_repo("other"))
    for unwanted in {"suppressed": True}, {"absent": True}, {"reviewer": "ocr-2"}:
        make_finding(at=now, **unwanted)
    check = drawn(period="30d", among=[make_repo().pk])
    assert set(ids(check)) == {finding.id for finding in wanted}
    assert report_of(check).outcomes == dict.fromkeys(Outcome, 1)


def test_a_category_is_drawn_from_one_kind_of_reviewer():
    ai, person = make_finding(), make_finding(reviewer="bob", reviewer_kind="human")
    make_finding(category="style")
    assert ids(drawn(category="bug")) == [ai.id]
    assert ids(drawn(category="bug", kind="human")) == [person.id]


@pytest.mark.parametrize(
    "asked", [{}, {"reviewer": "ocr", "category": "bug"}, {"reviewer": "oc"}, {"reviewer": "\0"}]
)
def test_a_draw_that_names_no_findings_is_refused(asked):
    make_finding()
    with pytest.raises(UserError):
        drawing.draw("ann", **asked)
    assert not SpotCheck.objects.exists()


def test_each_draw_has_its_own_order_and_reaches_every_finding(monkeypatch):
    monkeypatch.setattr(drawing, "RESUMED_WITHIN", timedelta(0))
    monkeypatch.setattr(drawing, "MOST_PICKS", 30)
    findings = make_findings(33)
    samples = [tuple(ids(drawn())) for _ in range(10)]
    assert len(set(samples)) == 10
    assert set().union(*samples) == {finding.id for finding in findings}


def test_more_come_from_the_findings_of_the_draw_and_none_comes_twice():
    first = make_findings(40)
    check = drawn()
    assert drawing.draw("bob", reviewer="ocr") == (check, False)
    assert drawing.extend(check, "ann") == 0
    make_findings(5)
    answer_all(check, lambda pick: "valid")
    stale = SpotCheck.objects.get()
    assert (drawing.extend(check, "ann"), drawing.extend(stale, "bob")) == (10, 0)
    assert sorted(ids(check)) == sorted(finding.id for finding in first)
    assert report_of(check).findings == 40
    answer_all(check, lambda pick: "valid")
    with pytest.raises(UserError, match="no more findings"):
        drawing.extend(check, "ann")


def test_what_the_readers_inferred_outlasts_manual_verdicts():
    finding = thread(comment(), reply(2, "Fixed, thanks"))
    set_verdict([finding], Outcome.WONT_FIX, "bob")
    check = drawn(reviewer=finding.reviewer)
    answer_all(check, lambda pick: "false_positive")
    assert report_of(check).confusion == {("accepted", "false_positive"): 1}
    assert report_of(check).outcomes == {"wont_fix": 1}


def test_acceptance_is_weighted_by_the_findings_as_they_were_at_the_draw():
    make_findings(41, outcome="accepted", basis="code")
    make_findings(30, outcome="ignored", basis="code")
    make_findings(29)
    check = drawn()
    # The readers are right about all but the open ones, which were in fact fixed.
    answer_all(check, lambda pick: "ignored" if pick.outcome == "ignored" else "accepted")
    rate = report_of(check).acceptance
    assert rate.value == pytest.approx(0.7)
    assert rate.low < 0.65 < 0.75 < rate.high
    assert rate.margin_with_more < rate.margin
    assert (report_of(check).requests, report_of(check).has_few_requests) == (41, False)


def test_a_right_finding_with_no_outcome_counts_against_false_positives_only():
    make_findings(20)
    check = drawn()
    answers = iter(["false_positive", "cant_tell", *["valid", "ignored"] * 9])
    answer_all(check, lambda pick: next(answers))
    wrong, accepted = report_of(check).false_positives, report_of(check).acceptance
    assert (wrong.count, wrong.total, wrong.unknown) == (1, 19, 1)
    assert (accepted.total, accepted.unknown) == (10, 10)
    assert accepted.high > 0.5


def test_stopping_early_skips_nothing_but_passing_a_finding_over_does():
    make_findings(30)
    check = drawn()
    answer_all(check, most=10)
    before = report_of(check)
    answering.answer(check.picks.get(number=20), Answer.ACCEPTED, "ann")
    after = report_of(check)
    assert (before.passed_over, after.passed_over) == (0, 9)
    assert after.acceptance.low < 0.55 < before.acceptance.low


def test_a_check_survives_the_merging_of_its_findings():
    one, other = make_findings(2)
    check = drawn()
    absorb(one.repo, {one.id: other.id})
    answer_all(check)
    assert report_of(check).acceptance.total == 2
    assert Finding.objects.get().outcome == "accepted"


def test_removing_a_repository_leaves_a_check_of_the_others():
    shop, other = make_repo(), make_repo("other")
    make_findings(3, shop)
    make_findings(4, other)
    check = drawn()
    repositories.remove(other)
    assert (report_of(check).findings, len(report_of(check).picks)) == (3, 3)
    repositories.remove(shop)
    assert not SpotCheck.objects.exists()


def test_the_scorecard_gets_the_newest_usable_check_of_the_repositories_in_view():
    shop, other = make_repo(), make_repo("other")
    make_findings(12, shop)
    old, _, new = (answer_all(c := drawn(among=[shop.pk])) or c for _ in range(3))
    answer_all(drawn(among=[shop.pk]), most=9)

    def urls(**given):
        return {name: one.url for name, one in checked_reviewers(Selection(given)).items()}

    assert urls() == urls(repo="shop") == {"ocr": new.get_absolute_url()}
    make_finding(repo=other)
    assert urls() == urls(repo="other") == {}
    with current.limited_to([shop.pk]):
        assert urls() == {"ocr": new.get_absolute_url()}
    SpotCheck.objects.exclude(pk=old.pk).update(drawn_at=timezone.now() - timedelta(days=9))
    assert urls(repo="shop", period="7d") == {"ocr": old.get_absolute_url()}


def test_being_drawn_is_not_a_link_that_a_removal_would_warn_of():
    make_findings(3)
    drawn()
    assert links_of(Finding.objects.all()) == 0
