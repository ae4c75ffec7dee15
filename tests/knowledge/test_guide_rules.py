"""What the guide takes from review history: rules, their examples, and refusals."""

import json
from itertools import count

import pytest
from django.utils import translation

from knowledge.queries.guide.compose import guide_for
from knowledge.queries.guide.history import examples, practices
from reviews.domain.outcomes.verdicts import Basis
from reviews.models import Evidence
from tests.factories import WHEN, make_finding, make_repo
from tests.reports import upload
from tests.threads import comment, reply

pytestmark = pytest.mark.django_db

BOT = "coderabbitai[bot]"
MONEY = "Use `Decimal` for money, because floats lose cents."
CACHE = "Can we cache the exchange rates in Redis?"
STALE = "No, we won't do that. Rates change every second, and a stale rate overcharges customers."
_ids = count(1, 2)


def raised(*bodies, by="bo", answer="", pull=None):
    """Each in a pull request of its own, unless one is given."""
    for body in bodies:
        id = next(_ids)
        place = {"pull": pull or id, "path": f"pay/part{id}.py"}
        answers = [reply(id + 1, answer, to=id, **place)] if answer else []
        upload(json.dumps([comment(id, body, by, **place), *answers]))


def entries(key="flagged"):
    return next((one.items for one in guide_for(make_repo()).sections if one.key == key), [])


def titles(key="flagged"):
    return [item.title for item in entries(key)]


def test_each_link_opens_exactly_the_findings_that_its_entry_counts(viewer_client):
    raised(MONEY, "Please use `Decimal` here.", "We should use `Decimal` for the tax.")
    raised(
        "Can you add a test?", "This needs a test.", "这里需要补单测，不然以后没人敢改退款逻辑。"
    )
    raised("Use `Decimal` for the row count.", answer="Won't fix, it is an integer.")
    raised("Don't use `Decimal` for durations.", "No need to add a test.")
    assert len(entries()) == 2
    for item in entries():
        assert item.facts == "Raised 3 times in 3 pull requests"
        page = viewer_client.get(item.url).text
        opened = [one.id for one in make_repo().findings.all() if one.get_absolute_url() in page]
        assert sorted(opened) == sorted(item.findings)
        assert len(opened) == 3


def test_a_choice_of_the_team_is_titled_by_the_sentence_that_gives_the_reason():
    raised("Could you use `Decimal` here?", f"nit: {MONEY}", "Please use `Decimal`.")
    assert titles() == [MONEY]


def test_a_practice_carries_a_reviewers_own_reason():
    said = "We always add a test for a refund path. Otherwise the ledger drifts unnoticed."
    raised("这个得补单测", said)
    [item] = entries()
    assert (item.title, item.text) == (
        "Cover new and changed behaviour with tests.",
        f"{said} — bo",
    )


def test_a_practice_carries_the_helper_that_reviewers_keep_naming():
    raised("There is a util for this, `join_url`.", "`join_url`? 可以复用")
    assert [item.text for item in entries()] == ["Reviewers point to `join_url`."]


def test_bare_platitudes_are_few_and_must_be_common():
    raised(*["Add a test."] * 4, *["Magic number."] * 2, *["Race condition."] * 2)
    assert titles() == []
    raised("Add a test.", *["Magic number."] * 2, "Race condition.")
    assert [len(item.findings) for item in entries()] == [5, 4]


@pytest.mark.parametrize(
    "body",
    [
        "Remove the trailing whitespace after every import statement.",
        "统一使用四个空格缩进，不要使用制表符",
        "Same as above, use `Decimal` for the invoice total.",
        "Why should the invoice total be rounded twice?",
        "This should move into the billing service module.",
    ],
)
def test_lint_questions_and_sentences_that_need_their_thread_are_no_rules(body):
    raised(body, body, body)
    assert titles() == []


def test_opposite_requests_are_not_counted_together():
    raised(
        "Always retry failed card payments overnight.",
        "Never retry failed card payments overnight.",
    )
    assert titles() == []


def test_a_rule_needs_two_pull_requests_and_more_support_than_refusals():
    raised(MONEY, MONEY, pull=900)
    assert titles() == []
    raised(MONEY)
    assert titles() == [MONEY]
    raised(*[MONEY] * 3, answer="Won't fix.")
    assert titles() == []


def test_a_bots_rule_needs_acceptance_and_ranks_below_peoples():
    locks = "Use `select_for_update` when changing stock levels."
    raised(*[locks] * 3, by=BOT)
    raised(MONEY, MONEY)
    assert titles() == [MONEY]
    raised(locks, by=BOT, answer="Fixed, thanks")
    assert titles() == [MONEY, locks]


def test_what_a_bot_asks_for_and_people_mostly_ignore_is_no_rule():
    def ask(*outcomes):
        for outcome in outcomes:
            pull = next(_ids)
            make_finding(MONEY, outcome=outcome, pull_request=pull, change=f"pr:{pull}")

    ask("accepted", "ignored", "ignored")
    assert titles() == []
    ask("accepted")
    assert titles() == [MONEY]


def test_a_practice_keeps_its_key_in_another_language():
    raised(*["Magic number."] * 3)
    with translation.override("zh-hans"):
        assert [item.key for item in entries()] == ["constants"]
    keys = [practice.key for practice in practices.PRACTICES]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (CACHE, STALE),
        (
            "建议把汇率缓存到 Redis 里面",
            "不改了，因为汇率每秒都在变化，缓存过期的汇率会导致向客户多收费。",
        ),
    ],
)
def test_a_refusal_gives_its_whole_reason_and_who_said_it(asked, answer):
    raised(asked, asked, answer=answer)
    [item] = entries("declined")
    assert (item.title, item.text) == (asked, answer)
    assert item.facts == "Turned down by alice, 2026-01-05"


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Where do the exchange rates come from?", STALE),
        ("Can we do the same as above?", STALE),
        ("这个样式不太合理，标题应该和加载状态区分开来", STALE),
        (CACHE, "意思是每次都直接查询汇率接口，可以避免读到过期的数据，不用改也没问题"),
        (CACHE, "Won't fix."),
        (CACHE, f"{STALE} We can look at it in a follow-up."),
        (
            CACHE,
            "Not needed, already fixed: the gateway client stores rates between payment calls.",
        ),
    ],
)
def test_answers_delays_and_bare_refusals_are_not_listed(asked, answer):
    raised(asked, answer=answer)
    make_repo().findings.update(outcome="wont_fix", basis=Basis.STATEMENT)
    assert titles("declined") == []


def test_an_example_is_shown_only_when_the_edit_is_the_fix():
    def fixed(diff, confidence=1.0):
        finding = make_finding(MONEY, outcome="accepted", basis=Basis.CODE)
        seen = {"basis": Basis.CODE, "outcome": "accepted", "event_at": WHEN}
        Evidence.objects.create(
            finding=finding, key="code:1", diff=diff, confidence=confidence, **seen
        )
        return finding

    fix = "-total = float(text)\n+total = Decimal(text)"
    right, unrelated, unsure = fixed(fix), fixed("-retries = 1\n+retries = 2"), fixed(fix, 0.6)
    assert examples.fixes_of([right, unrelated, unsure]) == {right.id: fix}


def test_an_example_never_shows_an_unchanged_line_as_deleted():
    def suggested(**lines):
        code, new = "tax = 0\ntotal = float(text)", "tax = 0\ntotal = Decimal(text)"
        return make_finding(MONEY, outcome="accepted", code=code, replacement=new, **lines)

    whole = suggested(line_start=3, line_end=4)
    end_of_a_hunk = suggested(line_start=None, line_end=None)
    fixes = examples.fixes_of([whole, end_of_a_hunk, suggested(line_start=4, line_end=4)])
    assert fixes == {whole.id: " tax = 0\n-total = float(text)\n+total = Decimal(text)"}
