"""The guide's entries from history: which rules it gives, with what count and what example."""

import re
from itertools import count

import pytest

from knowledge.models import Decision
from knowledge.queries.guide.compose import guide_for
from knowledge.services import pins
from reviews.domain.outcomes.code import FileChange
from reviews.models import Evidence
from reviews.queries.findings import MOST_IDS
from tests.factories import WHEN, make_finding, make_repo
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db
ACCEPTED = {"outcome": "accepted", "basis": "statement"}
MONEY = "Money amounts must never be floats."
_pulls = count(1)


def raised(message, pull=None, by="ann", **fields):
    """In a pull request and a file of its own, unless told otherwise."""
    pull = pull or next(_pulls) + 100
    place = {"change": f"#{pull}", "pull_request": pull, "path": f"shop/f{next(_pulls)}.py"}
    kind = "ai" if by == "bot" else "human"
    return make_finding(message, reviewer=by, reviewer_kind=kind, **place | fields)


def entries(section="flagged", folder=""):
    found = {one.key: one.items for one in guide_for(make_repo(), folder).sections}
    return found.get(section, [])


def titles():
    return [item.title for item in entries()]


def test_a_rule_is_titled_by_the_member_that_stands_alone_and_gives_its_reason():
    members = [
        raised("Same here, this money amount must never be a float"),
        raised("Nit: money amounts must never be floats. Rounding errors can cause lost cents."),
    ]
    raised("The money column is missing from the amounts report.")
    [item] = entries()
    assert (item.title, item.text) == (MONEY, "Rounding errors can cause lost cents. — ann")
    assert set(item.findings) == {finding.id for finding in members}
    assert entries(folder="web") == []


def test_people_who_ask_for_one_practice_in_other_words_and_languages_make_one_rule():
    raised("Could you add a regression test for this?")
    raised("解析的部分需要补单测，不然以后没人敢改")
    raised("I've updated the parser. It had no test for the empty cart, so it needs a test.")
    raised("We don't need to add a test for this.")
    [item] = entries()
    assert (item.key, item.facts) == ("tests", "Raised 2 times in 2 pull requests")
    assert item.text == "解析的部分需要补单测，不然以后没人敢改。 — ann"


def test_a_helper_that_several_members_name_is_given():
    raised("This is hardcoded, it needs translation with `gettext`")
    raised("This should be translated with `gettext`, as `label` is")
    assert [item.text for item in entries()] == ["Reviewers point to `gettext`."]


@pytest.mark.parametrize(
    "message",
    [
        "and this?",
        "Add a few more retry scenarios.",
        "Same as above, please move this to the top of the module.",
        "Why should the retry budget be shared between tenants?",
        "Nice, the retry budget is much easier to follow.",
        "total = round(price * quantity, 2)",
        "Remove the unused import of the tax module.",
        "Add a language identifier to the fenced code block.",
        "Typo: this should be spelled differently. Please add a test for it.",
    ],
)
def test_fragments_questions_praise_code_and_lint_are_no_rules_however_often_they_come(message):
    for by in "ann", "bo", "bot":
        raised(message, by=by, **ACCEPTED)
    assert titles() == []


def test_one_pull_request_or_one_variable_makes_no_rule():
    for _ in range(3):
        raised(MONEY, pull=1)
        raised("Make `cart_total` a local value of the loop.", path="shop/cart.py")
    assert titles() == []


def test_opposite_advice_is_not_counted_as_the_same_rule():
    raised("Use lazy imports for optional database drivers.")
    raised("Do not use lazy imports for optional database drivers.")
    assert titles() == []


def test_a_bots_rule_needs_a_persons_acceptance_and_ranks_below_peoples():
    marked = {"outcome": "accepted", "basis": "reviewer_mark"}
    for _ in range(5):
        raised("Remove commented-out code.", by="bot", **marked)
    raised("Please avoid magic numbers")
    raised("What is this magic number?")
    assert [item.key for item in entries()] == ["constants"]
    raised("Remove commented-out code.", by="bot", **ACCEPTED)
    assert [item.key for item in entries()] == ["constants", "dead-code"]


def test_what_is_mostly_refused_is_no_rule():
    for outcome in "open", "open", "wont_fix", "false_positive":
        raised(MONEY, outcome=outcome)
    assert titles() == []


def test_a_decision_takes_the_place_of_its_rule_and_every_entry_has_a_key():
    sources = [raised(MONEY), raised(MONEY)]
    decision = Decision.objects.create(repo=make_repo(), title="No floats", kind="look_for")
    decision.sources.set(sources)
    pins.add(make_repo(), "", "Ask Bo about tax.", "cy")
    [agreed], [note] = entries("look_for"), entries("notes")
    assert titles() == []
    assert agreed.findings == sorted(finding.id for finding in sources)
    assert (agreed.key, note.key) == (f"decision-{decision.pk}", f"note-{note.pin}")


def test_each_count_equals_the_list_that_its_link_opens(viewer_client):
    for pull, fields in (1, ACCEPTED), (1, {}), (2, ACCEPTED), (3, {"outcome": "wont_fix"}):
        raised(MONEY, pull, **fields)
        raised("Please add a test for this", pull + 10, **fields)
    raised(MONEY, suppressed=True)
    raised(MONEY, path="web/price.py")
    raised(MONEY, repo=make_repo("other"))
    for folder, expected in ("shop", [4, 4]), ("", [5, 4]):
        items = entries(folder=folder)
        assert [len(item.findings) for item in items] == expected
        for item in items:
            rows = list(viewer_client.get(item.url).context["page"])
            listed = [len(rows), len({row.pull_request for row in rows})]
            listed.append(sum(row.outcome == "accepted" for row in rows))
            assert [int(number) for number in re.findall(r"\d+", item.facts)] == listed


def test_a_rule_with_more_findings_than_a_link_holds_counts_those_that_it_opens(viewer_client):
    for _ in range(MOST_IDS + 1):
        raised(MONEY, **ACCEPTED)
    [item] = entries()
    assert item.facts == "Raised over 100 times. Of the newest, 100 were accepted"
    assert viewer_client.get(item.url).context["page"].paginator.count == MOST_IDS


def example_of(merged=None, **fields):
    code = "def total(cart):\n    return float(cart.sum)"
    fix = {"code": code, "replacement": code.replace("float", "Decimal"), "line_end": 4}
    raised(MONEY)
    finding = raised(MONEY, **ACCEPTED | fix | fields)
    if merged:
        read = {"key": "code", "basis": "code", "outcome": "accepted", "event_at": WHEN}
        Evidence.objects.create(finding=finding, **read | merged)
    return entries()[0].diff


def test_a_suggestion_shows_the_lines_that_it_keeps_as_unchanged():
    assert example_of().split("\n") == [
        " def total(cart):",
        "-    return float(cart.sum)",
        "+    return Decimal(cart.sum)",
    ]


FIX = "@@ -3,1 +3,1 @@\n-price = float(text)\n+price = Decimal(text)"


def test_what_was_merged_is_shown_rather_than_what_was_suggested():
    assert example_of({"diff": FIX, "confidence": 0.95}) == FIX


@pytest.mark.parametrize(
    "doubt",
    [
        {"line_start": None, "line_end": None},
        {"line_end": 9},
        {"outcome": "open", "basis": ""},
        {"merged": {"diff": FIX, "confidence": 0.85}},
        {"merged": {"diff": FIX, "confidence": 0.95, "outcome": "ignored"}},
        {"merged": {"diff": f"{FIX}\n@@ -9,1 +9,1 @@\n-a\n+b", "confidence": 0.95}},
        {"merged": {"diff": "@@ -3,1 +3,1 @@\n-tax = float(a)\n+vat = float(a)", "confidence": 1}},
    ],
)
def test_an_edit_that_may_not_be_the_fix_is_not_shown(doubt):
    assert example_of(**doubt) == ""


def test_evidence_shows_a_line_between_two_rewrapped_ones_as_unchanged():
    change = FileChange("total(a,\n  b,\n  c)\nend", "total(\n  a,\n  b,\n  c,\n)\nend")
    lines = change.show(change.differences).split("\n")
    assert "   b," in lines
    assert "-  b," not in lines


REQUEST = "Use kebab-case for event names."
REASON = "We use camelCase for every event, because the mobile client generates types from them."


def test_a_refusal_gives_its_whole_reason_and_who_said_it():
    finding = thread(comment(body=REQUEST, by="bo"), reply(2, f"@bo Won't fix. {REASON}"))
    [item] = entries("declined")
    assert (item.title, item.text) == (REQUEST, REASON)
    assert (item.facts, item.findings) == ("Turned down by alice, 2026-01-05", [finding.id])


@pytest.mark.parametrize(
    ("asked", "answers"),
    [
        ("Why are the event names in camelCase?", [f"By design. {REASON}"]),
        ("Rename this one too.", [f"Won't fix. {REASON}"]),
        (REQUEST, ["Won't fix."]),
        (REQUEST, ["Won't fix. The handler reads the second argument first."]),
        (REQUEST, [f"Not in this PR, will do in a follow-up. {REASON}"]),
        (REQUEST, [f"Won't fix for now. {REASON}"]),
        (REQUEST, [f"False positive, already fixed. {REASON}"]),
        (REQUEST, [f"Won't fix. {REASON}", "The mobile client was retired last year."]),
    ],
)
def test_answers_delays_and_disputes_are_not_refusals(asked, answers):
    replies = [reply(2 + n, body, ("al", "bo")[n]) for n, body in enumerate(answers)]
    finding = thread(comment(body=asked, by="bo"), *replies)
    assert finding.outcome in ("wont_fix", "false_positive")
    assert entries("declined") == []
