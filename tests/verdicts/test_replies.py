"""What the rules and the classifier together make of replies."""

from pathlib import Path

import pytest

from benchmarks.replies.samples import WRITTEN, written
from reviews.domain.dates import UNDATED
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes import threads
from reviews.domain.outcomes.readers import REPLIES
from reviews.domain.outcomes.reading import features
from reviews.domain.outcomes.reading.model import BIAS, WEIGHTS, Model, shipped_model
from reviews.domain.outcomes.replies import Reply, read_reply
from reviews.domain.outcomes.threads import Thread, exchange_in, proofs
from reviews.domain.outcomes.verdicts import REJECTED, Outcome, deciding
from tests.threads import comment, reply, thread

UNTRAINED = list(written(Path(__file__).with_name("replies.txt")))
BOT = "rabbit[bot]"


def thread_of(*replies):
    """Each reply is its text, or its author and its text."""
    said = [(BOT, "It can overflow")]
    said += (one if isinstance(one, tuple) else ("ann", one) for one in replies)
    first, *others = (
        CommentRecord(source_id=str(n), thread_id="0", author=by, is_bot="[bot]" in by, body=body)
        for n, (by, body) in enumerate(said)
    )
    return Thread(first, others, UNDATED)


def decided(*replies):
    return deciding(proofs(thread_of(*replies), {}))


def read_as(*labels):
    """By its text, the verdict on each reply that has one of these labels."""
    texts = (one.thread.replies[0].body for one in UNTRAINED if one.label.outcome in labels)
    return {text: decided(text).outcome for text in texts}


@pytest.fixture
def classifier(monkeypatch):
    """Replace it with one that gives every thread these scores, in hundredths."""
    return lambda *scores: monkeypatch.setattr(
        threads, "shipped_model", lambda: Model({BIAS: scores})
    )


def test_the_classifier_is_not_trained_on_the_replies_that_test_it():
    trained = {one.thread.replies[0].body for one in written(WRITTEN)}
    assert not trained & {one.thread.replies[0].body for one in UNTRAINED}


def test_no_refusal_or_chatter_is_read_as_accepted():
    read = read_as(*REJECTED, Outcome.OPEN)
    assert [text for text, outcome in read.items() if outcome == Outcome.ACCEPTED] == []


def test_small_talk_is_seldom_read_as_a_refusal():
    read = read_as(Outcome.OPEN).values()
    assert len(read) > 50
    assert sum(outcome in REJECTED for outcome in read) < 0.1 * len(read)


def test_most_refusals_are_found():
    read = read_as(*REJECTED).values()
    assert sum(outcome in REJECTED for outcome in read) > 0.85 * len(read) > 200


def test_acceptances_are_read_as_accepted():
    read = read_as(Outcome.ACCEPTED)
    assert [text for text, outcome in read.items() if outcome != Outcome.ACCEPTED] == []


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("Resolved as false positive", "false_positive"),
        ("Removing this would break the API", "false_positive"),
        ("Already handled upstream, no change", "false_positive"),
        ("False positive. Added a comment to say why.", "false_positive"),
        ("已确认是误报", "false_positive"),
        ("删了会报错", "false_positive"),
        ("Good catch, but no", "wont_fix"),
        ("Done on purpose", "wont_fix"),
        ("Resolved, won’t fix", "wont_fix"),
        ("好的，这次先不改了", "wont_fix"),
        ("Will fix in a follow-up.", "open"),
        ("Added to the backlog.", "open"),
    ],
)
def test_a_plain_refusal_holds_against_a_classifier_that_accepts_everything(
    classifier, said, outcome
):
    assert read_reply(said).outcome in REJECTED
    classifier(900, 0, 0, 0)
    assert decided("Fixed").outcome == "accepted"
    assert decided(said).outcome == outcome


@pytest.mark.parametrize("said", ["Fixed?", "can you show me how to fix it", "Thanks!", "Цветы"])
def test_a_reply_that_says_nothing_is_no_acceptance_however_likely_those_are(classifier, said):
    classifier(900, 0, 0, 0)
    assert decided(said).outcome == "open"


def test_an_unsure_reader_abstains_and_leaves_the_reply_to_the_judge(classifier):
    classifier(100, 0, 0, 0)
    unsure = thread_of("Fixed")
    (found,) = proofs(unsure, {})
    assert (found.outcome, found.reader, found.confidence) == ("open", REPLIES, None)
    (judged,) = proofs(unsure, {unsure.opinion_key(unsure.replies[0]): ("small", "wont_fix")})
    assert (judged.outcome, judged.actor) == ("wont_fix", "model:small")


@pytest.mark.parametrize(
    ("replies", "outcome"),
    [
        (["Won't fix, it is generated.", ("bo", "Agreed")], "wont_fix"),
        (["False positive.", (BOT, "It is not: see line 3."), "Ah, fixed."], "accepted"),
        (["False positive.", (BOT, "You're right, good catch! Resolved.")], "false_positive"),
        (["Fixed.", ("bo", "When is the release?")], "accepted"),
        (["@agent thoughts?", ("agent[bot]", "No change needed: it is clamped.")], "wont_fix"),
        (["@agent thoughts?", ("agent[bot]", "Fixed in `1a2b3c4`.")], "accepted"),
        (["@agent thoughts?", ("other[bot]", "The preview is ready.")], "open"),
        (["Right, it gave false positives on empty files. Fixed in 1a2b3c4."], "accepted"),
    ],
)
def test_a_conversation_is_read_as_a_whole(replies, outcome):
    assert decided(*replies).outcome == outcome


def test_a_verdict_that_only_the_classifier_gives_quotes_the_sentence_that_led_to_it(monkeypatch):
    telling = dict.fromkeys(features.wording_of(Reply.of("a login now").clauses), (300, 0, 0, 0))
    monkeypatch.setattr(threads, "shipped_model", lambda: Model(telling))
    said = "Hello again.\nThe endpoint needs a login now.\nWho else should look?"
    assert read_reply(said) is None
    found = decided(said)
    assert (found.outcome, found.reason) == ("accepted", "The endpoint needs a login now.")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("'", "’"),
        lambda text: text.replace(" ", "\xa0"),
    ],
)
def test_the_way_that_a_reply_was_saved_changes_nothing(saved):
    said = "I don't see how.\nWe'd need a second table, and it's only a cache."
    clean, other = decided(said), decided(saved(said))
    assert clean.outcome in REJECTED
    assert (other.outcome, other.confidence) == (clean.outcome, clean.confidence)


def test_the_classifier_sees_a_bounded_part_of_a_thread():
    def size(count):
        said = (", ".join(f"w{n}x{m}" for m in range(count)) for n in range(count))
        return len(features.vector_of(exchange_in(thread_of(*said))))

    assert size(90) < 1.1 * size(30)


def test_the_weights_are_small_and_survive_being_written():
    assert WEIGHTS.stat().st_size < 400_000
    assert shipped_model().to_bytes() == WEIGHTS.read_bytes()


@pytest.mark.django_db
def test_imported_evidence_names_its_reader_and_how_sure_that_was():
    found = thread(comment(), reply(2, "Resolved as false positive")).evidence.get()
    assert (found.outcome, found.reader) == ("false_positive", REPLIES)
    assert 0.8 < found.confidence <= 1
