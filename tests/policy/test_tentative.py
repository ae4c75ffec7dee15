"""Tentative suggestions: which are made, which never are, and what settles them."""

from itertools import count, islice

import pytest

from benchmarks.hints import bots_history, continued, is_settled
from benchmarks.suggestions import planted_history
from reviews.domain.policy.merge import layered
from reviews.domain.policy.schema import EMPTY, Policy
from reviews.domain.policy.suggest import Past, suggest
from reviews.domain.policy.tentative.choosing import tentative
from reviews.domain.policy.tentative.records import Limit
from reviews.domain.policy.tentative.silence import Cause, silence

PLAIN = planted_history(0, 1)[0].facts._replace(
    reviewer="pilot", category="bug", severity="medium", path="src/a.py", confidence=None
)
FENCE = "Add a language to the fenced code block in `{}`."
_ids = count()


def past(request, outcome, message="", reason="", **facts):
    id = next(_ids)
    message = message.format(f"name_{id}") or f"`call_{id}`"
    return Past(
        str(id), outcome, reason, PLAIN._replace(change=f"#{request}", message=message, **facts)
    )


def among_accepted(outcomes, each=2, **fields):
    """One finding on each request, beside others that were accepted."""
    return [
        one
        for request, outcome in enumerate(outcomes)
        for one in (
            past(request, outcome, **fields),
            *(past(request, "accepted") for _ in range(each)),
        )
    ]


def merged(*histories):
    return sorted((one for h in histories for one in h), key=lambda p: int(p.facts.change[1:]))


def policy_with(**rules):
    return Policy.model_validate({"schema": 1, "noise_filter": rules})


def hinted(history, policy=EMPTY, other=None):
    return tentative(history, policy, suggest(history, policy), other)


def mutes(history, policy=EMPTY, other=None):
    changes = (one.change.get("noise_filter", {}) for one in hinted(history, policy, other))
    return [mute for change in changes for mute in change.get("mute", ())]


@pytest.mark.parametrize("outcome", ["ignored", "false_positive", "wont_fix"])
def test_a_recurring_comment_is_found_among_nine_verdicts(outcome):
    history = among_accepted([outcome] * 3, message=FENCE, reason="Plain text on purpose")
    [found] = hinted(history)
    assert found.change == {
        "noise_filter": {"mute": [{"like": history[6].facts.message, "reviewer": "pilot"}]}
    }
    assert found.evidence.outcomes[outcome] == found.evidence.pull_requests == 3
    assert found.evidence.reasons == ["Plain text on purpose"] * (outcome != "ignored")
    assert found.examples == [history[6].id, history[3].id, history[0].id]
    applied = Policy.model_validate(layered({"schema": 1}, found.change))
    assert hinted(history, applied) == hinted(history, EMPTY, applied) == []


def test_a_category_is_muted_only_for_the_reviewer_that_is_ignored():
    ignored = among_accepted(["ignored"] * 5, category="style")
    welcome = among_accepted(["accepted"] * 2, category="style", reviewer="rabbit")
    assert mutes(merged(ignored, welcome)) == [{"category": "style", "reviewer": "pilot"}]


def test_a_category_is_preferred_to_several_of_its_comments():
    texts = FENCE, "Import of '{}' is not used.", "Trailing whitespace after `{}`."
    parts = (among_accepted(["wont_fix"] * 4, message=text, category="style") for text in texts)
    assert mutes(merged(*parts)) == [{"category": "style", "reviewer": "pilot"}]


def test_a_phrase_is_offered_only_if_it_names_a_subject():
    def saying(phrase):
        frames = "{} spoils the diff", "Editors strip {} when saving", "Lint reports {} twice"
        return [
            past(request, outcome, frame.format(phrase) * is_own, category="style")
            for request, frame in enumerate(frames)
            for outcome, is_own in (("false_positive", True), ("accepted", False))
        ]

    assert mutes(saying("trailing whitespace")) == [
        {"phrase": "trailing whitespace", "reviewer": "pilot"}
    ]
    assert mutes(saying("function name")) == mutes(saying("could possibly")) == []


@pytest.mark.parametrize("outcome", ["ignored", "wont_fix"])
def test_one_abandoned_request_makes_no_suggestion(outcome):
    abandoned = [past(99, outcome, FENCE, category="style") for _ in range(15)]
    assert hinted(among_accepted(["accepted"] * 12) + abandoned) == []


def test_being_ignored_along_with_everything_else_is_no_evidence():
    style = [past(request, "ignored", category="style") for request in range(4)]
    rest = [past(request, "ignored") for request in range(4) for _ in range(6)]
    attended = [past(request, "accepted") for request in range(4, 40)]
    assert mutes(merged(style, rest, attended)) == []


def test_defects_and_source_folders_are_never_muted():
    bugs = among_accepted(["ignored"] * 5, category="null-safety", path="lib/a.py")
    [found] = hinted(bugs)
    assert (found.kind, [*found.change["prompts"]["categories"]]) == ("restraint", ["null-safety"])
    assert hinted(bugs, Policy.model_validate({"schema": 1} | found.change)) == []
    docs = among_accepted(["ignored"] * 5, path="docs/a.py")
    assert mutes(docs) == [{"paths": ["docs/**"], "reviewer": "pilot"}]


def test_a_mute_overrides_a_bots_critical_and_shows_the_loss():
    outcomes = ["accepted"] + ["ignored"] * 4
    critical = among_accepted(outcomes, category="style", severity="critical")
    history = merged(critical, among_accepted(["ignored"] * 4, category="style"))
    [found] = hinted(history)
    overriding = {"category": "style", "reviewer": "pilot", "override_keep": True}
    assert found.change["noise_filter"]["mute"] == [overriding]
    assert len(found.evidence.protected) == 5
    assert found.evidence.protected_accepted == [critical[0].id]
    assert found.settling.limit == Limit.OVERRIDE


def test_a_mute_of_the_policy_that_is_blunted_is_offered_with_override_keep():
    history = among_accepted(["ignored"] * 4, path="old/a.py", severity="critical")
    policy = policy_with(mute=[{"paths": ["old/**"]}])
    assert mutes(history, policy) == [{"paths": ["old/**"], "override_keep": True}]


def test_protection_stays_where_critical_findings_are_accepted_or_security_is_only_ignored():
    critical = among_accepted(["accepted"] * 3, category="style", severity="critical")
    history = merged(critical, among_accepted(["ignored"] * 5, category="style"))
    assert mutes(history) == [{"category": "style", "reviewer": "pilot"}]
    leak = {"message": "Hardcoded token in `{}`.", "category": "security"}
    assert hinted(among_accepted(["ignored"] * 5, **leak)) == []
    assert mutes(among_accepted(["false_positive"] * 5, **leak))[0]["override_keep"]


def test_it_is_proven_after_the_verdicts_that_it_asks_for_and_not_after_half():
    history = among_accepted(["ignored"] * 4, category="style")
    [found] = hinted(history)
    more = found.settling.among
    assert (found.settling.limit, more) == (None, 3 * found.settling.verdicts)
    assert [one.subject for one in suggest(continued(history, more), EMPTY)] == ["style"]
    assert suggest(continued(history, more // 2), EMPTY) == []


def test_most_are_settled_by_the_verdicts_that_they_ask_for():
    results = []
    for seed in range(4):
        for found in hinted(history := [*islice(bots_history(seed), 150)]):
            if found.settling.among:
                results.append(is_settled(found, continued(history, found.settling.among)))
    assert len(results) >= 4
    assert sum(results) >= 0.75 * len(results)


@pytest.mark.parametrize(
    ("outcomes", "limit"),
    [(["wont_fix"] * 4, Limit.WONT_FIX), (["accepted"] + ["ignored"] * 4, Limit.COST)],
)
def test_it_never_promises_to_become_proven_when_it_cannot(outcomes, limit):
    history = among_accepted(outcomes, category="style")
    [found] = hinted(history)
    assert found.settling.limit == limit
    longer = continued(history, found.settling.among)
    assert suggest(longer, EMPTY) == []
    assert [one.settling.verdicts for one in hinted(longer)] == [0]


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        (among_accepted(["ignored"] * 2), Cause.TOO_FEW),
        (among_accepted(["ignored"] * 3, each=9), Cause.ACCEPTED),
        (among_accepted(["ignored"] * 10), Cause.SPREAD),
        (among_accepted(["ignored"] * 10, category="security"), Cause.PROTECTED),
        (among_accepted(["ignored"] * 10, category="tests"), Cause.HELD_BACK),
        ([past(n % 2, "ignored") for n in range(25)], Cause.FEW_REQUESTS),
    ],
)
def test_an_empty_list_has_its_own_cause(history, cause):
    policy = policy_with(mute=[{"category": "tests"}])
    assert suggest(history, policy) == hinted(history, policy) == []
    assert silence(history, [policy.noise_filter], has_tentative=False).cause == cause
