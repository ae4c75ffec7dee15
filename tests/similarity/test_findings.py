"""Recurring groups and similar findings, by words and by meaning."""

import pytest

from knowledge.meaning import filling
from knowledge.queries.groups import recurring
from knowledge.similarity.findings import similar_findings
from reviews.scoping import current
from tests.factories import make_finding, make_repo
from tests.threads import comment, reply, thread

pytestmark = pytest.mark.django_db

LEAK = "The database connection leaks."
REWORDED, TRANSLATED = "This handle is never released.", "数据库连接存在泄漏。"
UNRELATED = [
    "Totals overflow silently.",
    "Rename that misleading variable.",
    "Passwords appear inside logs.",
    "Sorting happens twice.",
    "Document every public flag.",
]


def groups():
    return sorted(sorted(finding.message for finding in found.findings) for found in recurring())


@pytest.fixture
def leaks(meaning):
    meaning.alike(LEAK, REWORDED, TRANSLATED)
    return [make_finding(text) for text in (LEAK, REWORDED, TRANSLATED, *UNRELATED)][:3]


def test_a_synonym_and_a_translation_join_when_their_vectors_arrive(leaks, meaning, settings):
    assert (groups(), similar_findings(leaks[0])) == ([], [])
    filling.fill()
    asked = len(meaning.requests)
    assert groups() == [sorted([LEAK, REWORDED, TRANSLATED])]
    assert {*similar_findings(leaks[0])} == {*leaks[1:]}
    assert len(meaning.requests) == asked
    settings.EMBEDDING_MODEL = "off"
    assert (groups(), similar_findings(leaks[0])) == ([], [])


def test_a_finding_with_no_vector_yet_joins_by_its_words(leaks):
    filling.fill()
    late = make_finding("The database connection leaks on a timeout.")
    assert similar_findings(late) == [leaks[0]]
    assert any({LEAK, late.message} <= {*found} for found in groups())


def test_meaning_shows_nothing_from_a_repository_out_of_scope(leaks):
    hidden = make_finding(REWORDED, make_repo("secret"))
    filling.fill()
    assert hidden in similar_findings(leaks[0])
    with current.limited_to([leaks[0].repo_id]):
        assert {*similar_findings(leaks[0])} == {*leaks[1:]}
        assert [{*found.findings} for found in recurring()] == [{*leaks}]


@pytest.mark.parametrize("is_filled", [False, True])
def test_a_bots_header_and_footer_make_no_comments_alike(meaning, is_filled):
    header = "Automated analysis by Acme Inspector, confidence level 3"
    footer = "Was it helpful? React below so Acme learns your team preferences for future reviews."
    said = [*UNRELATED, "Totals overflow silently on refunds."]
    found = [make_finding(f"{header}\n\n{text}\n\n{footer}") for text in said]
    if is_filled:
        filling.fill()
    assert [{*group.findings} for group in recurring()] == [{found[0], found[-1]}]
    assert similar_findings(found[0]) == [found[-1]]
    assert similar_findings(found[1]) == []


def test_the_same_reply_makes_no_comments_alike(meaning):
    answer = "Good catch, thanks. I pushed a fix to the branch and added a regression test for it."
    found = [
        thread(comment(n, text, pull=n), reply(10 + n, answer, to=n, pull=n))
        for n, text in enumerate(UNRELATED[:2], 1)
    ]
    filling.fill()
    assert (groups(), similar_findings(found[0])) == ([], [])


def test_meaning_does_not_join_opposite_advice(meaning):
    meaning.alike("enable", "disable")
    for verb in "Enable", "Disable":
        make_finding(f"{verb} the response cache.")
    filling.fill()
    assert groups() == []


def test_a_model_that_puts_everything_close_together_joins_only_the_closest(leaks, meaning):
    plain = meaning.vector
    meaning.vector = lambda text: [number + 6 for number in plain(text)]
    filling.fill()
    assert groups() == [sorted([LEAK, REWORDED, TRANSLATED])]
    assert {*similar_findings(leaks[0])} == {*leaks[1:]}


def test_a_group_is_titled_by_its_most_central_member(viewer_client, api):
    central = make_finding("Wrap the database update in a transaction.", id="c" * 12)
    make_finding("Wrap the database update in a transaction, as billing does.", id="a" * 12)
    make_finding("Wrap the invoice database update in a transaction block.", id="b" * 12)
    [found] = api.get("/api/v1/groups").json()["results"]
    assert (found["title"], found["central"]) == (central.message, central.id)
    assert f'data-row href="/findings/{central.id}"' in viewer_client.get("/recurring").text


def test_one_file_makes_no_comments_alike_and_two_files_part_none(meaning):
    meaning.alike("A pooled database connection leaks on every request", LEAK, TRANSLATED)
    for text in UNRELATED:
        make_finding(text, path="packages/frontend/editor/src/components/canvas/node/toolbar.vue")
    make_finding(LEAK, path="billing/pool.py")
    make_finding(TRANSLATED, path="orders/views.py")
    filling.fill()
    assert groups() == [[LEAK, TRANSLATED]]
