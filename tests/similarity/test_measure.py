"""Which comments are alike by their words, and that grouping stays bounded."""

import pytest

from knowledge.search.grouping import COMPARED
from knowledge.similarity.boilerplate import Boilerplate
from knowledge.similarity.groups import grouped
from knowledge.similarity.measure import SAME, SIMILAR, Similarity
from knowledge.similarity.words import may_be_translation, words_of


def score(one, other):
    similarity = Similarity([one, other])
    assert similarity.between(0, 1) == similarity.between(1, 0)
    return similarity.between(0, 1)


@pytest.mark.parametrize(
    "pair",
    [
        ("Import of 'Mock' is not used.", "Import of 'Path' is not used."),
        ("Remove the commented-out code.", "Commented-out code should be removed, not kept."),
        ("数据库连接没有关闭，存在连接泄漏风险", "这里存在连接泄漏风险，数据库连接需要关闭"),
    ],
)
def test_one_claim_about_two_places_is_the_same(pair):
    assert score(*pair) >= SAME


@pytest.mark.parametrize(
    "pair",
    [
        ("Missing null check.", "Missing lock check."),
        ("Add the retry loop around the upload.", "Remove the retry loop around the upload."),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("Suggested change", "Suggested change"),
        ("Same here.", "Same here."),
        ("Something like this would work too.", "Does something else work on Windows too?"),
        ("", ""),
        (
            "`load_user_profile_cache` needs a docstring.",
            "`load_user_profile_cache` deadlocks under contention.",
        ),
    ],
)
def test_shared_words_are_not_enough(pair):
    assert score(*pair) < SIMILAR


def test_a_comment_with_two_points_does_not_chain_their_groups():
    logs = [f"Remove the debug console statement from the {x}." for x in ("cart", "form", "menu")]
    errors = [f"Handle network timeout errors in the {x}." for x in ("sync", "mailer", "poller")]
    both = "Remove the debug console statement and handle network timeout errors."
    assert min(score(both, logs[0]), score(both, errors[0])) >= SAME
    groups = grouped(Similarity([*logs, *errors, both]))
    assert sorted([n for n in group if n < 6] for group in groups) == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("kinds", [1, 40])
def test_grouping_compares_a_bounded_number_of_pairs(monkeypatch, kinds):
    calls, between = [], Similarity.between
    monkeypatch.setattr(Similarity, "between", lambda *pair: calls.append(1) or between(*pair))
    texts = [f"Connection leak in pool `w{n % kinds}x`" for n in range(600)]
    assert grouped(Similarity(texts)) == [list(range(600))]
    assert len(calls) <= 600 * (COMPARED + 9)


def test_a_title_that_recurs_is_not_boilerplate_and_neither_is_its_advice():
    title, advice, footer = "Avoid raw SQL.", "Bind the parameters.", "Rate review 12 in our app."
    said = [f"{title}\nSee the {place} query.\n{advice}" for place in ("cart", "user", "order")]
    said += ["The total can overflow.", "The socket is never closed."]
    boilerplate = Boilerplate(("bot", f"{text}\n{footer}") for text in said)
    assert [boilerplate.removed_from(f"{text}\n{footer}", "bot") for text in said] == said
    assert boilerplate.removed_from(footer, "bot") == footer


def test_a_translation_keeps_the_names():
    english = words_of("The `pool` connection leaks.")
    assert may_be_translation(english, words_of("`pool` 的连接存在泄漏"))
    assert not may_be_translation(english, words_of("`cache` 的连接存在泄漏"))
