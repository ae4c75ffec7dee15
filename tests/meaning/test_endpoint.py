"""An embeddings endpoint: what it is sent, and what becomes of its refusals and bad answers."""

import pytest

from knowledge.meaning import encoders, failures, filling, nearness
from knowledge.meaning.endpoint import Embeddings
from knowledge.meaning.status import State, status
from reviews.domain.errors import UserError
from reviews.gateways.http import ServiceError
from tests.loopback import Reply
from tests.meaning.scenes import key, level, nearest, thread
from tests.review.test_secrets import MADE_UP


@pytest.fixture
def client(meaning):
    with Embeddings(f"{meaning.url}/v1/embeddings/", "stand-in", "sk-secret") as endpoint:
        yield endpoint


def test_vectors_come_back_in_the_order_of_their_texts(meaning, client):
    one, other, again = client.embed(["leak", "overflow", "leak leak"])
    assert (one @ again, one @ other) == (pytest.approx(1), pytest.approx(0, abs=0.2))
    [sent] = meaning.requests
    assert sent.headers["Authorization"] == "Bearer sk-secret"
    assert sent.json["model"] == "stand-in"
    assert client.embed(["overflow"])[0] @ other == pytest.approx(1)


def test_a_secret_that_only_the_scanner_knows_is_not_sent(meaning, client):
    client.embed([f"Do not commit {MADE_UP['sendgrid'][0]} here"])
    assert meaning.texts == ["Do not commit [REDACTED] here"]


@pytest.mark.parametrize("code", [200, 401, 500])
def test_an_error_that_repeats_the_key_is_reported_without_it(meaning, code):
    meaning.routes["POST /v1/embeddings"] = Reply({"error": {"message": "Not plumtree7"}}, code)
    with Embeddings(f"{meaning.url}/v1", "stand-in", "plumtree7") as endpoint:
        endpoint.may_retry = False
        with pytest.raises(ServiceError) as raised:
            endpoint.embed(["leak"])
    assert "plumtree7" not in str(raised.value)


def test_a_server_with_lower_limits_gets_fewer_and_shorter_texts(meaning, client):
    meaning.max_texts, meaning.max_chars = 10, 400
    texts = [f"word{number}" for number in range(40)]
    texts[3] = "long " * 200
    assert len(client.embed(texts)) == 40
    assert meaning.texts == [text[:250] for text in texts]


def test_a_refusal_that_no_smaller_request_ends_is_reported(meaning, client):
    meaning.routes["POST /v1/embeddings"] = Reply({"error": {"message": "No such model"}}, 400)
    with pytest.raises(ServiceError, match="No such model"):
        client.embed(["long " * 200] * 64)
    assert len(meaning.requests) < 15


@pytest.mark.parametrize(
    "vectors",
    [
        [[1, 2], [1, 2, 3]],
        [[1, 2], [0, 0]],
        [[1, 2], [1, None]],
        [[1, 2], [1, float("nan")]],
        [[1, 2], [1, 1e300]],
        [[], []],
        [[[1], [2]], [[1], [2]]],
        ["AAAA", "AAAA"],
        [[1] * 9000] * 2,
    ],
)
def test_vectors_that_cannot_be_compared_are_refused(meaning, client, vectors):
    meaning.routes["POST /v1/embeddings"] = {"data": [{"embedding": one} for one in vectors]}
    with pytest.raises(ServiceError, match="cannot be compared"):
        client.embed(["one", "two"])


@pytest.mark.parametrize("answer", [b"<html>", [], {"data": [{"embedding": [1]}]}, {"data": [1]}])
def test_an_answer_of_another_shape_is_refused(meaning, client, answer):
    meaning.routes["POST /v1/embeddings"] = answer
    with pytest.raises(ServiceError, match="not its API's"):
        client.embed(["one", "two"])


@pytest.mark.django_db
@pytest.mark.parametrize("fault", [0, 500, 429])
def test_a_search_asks_a_failing_endpoint_once_and_again_after_a_pause(meaning, monkeypatch, fault):
    found = key(thread("Close the file"))
    level()
    meaning.requests.clear()
    meaning.fail("embeddings", fault, times=1)
    with monkeypatch.context() as patch:
        patch.setattr(encoders, "SEARCH_TIMEOUT_SECONDS", 0.5)
        assert nearness.to_text("file") is nearness.to_text("close") is None
    encoders._for_searching.cache_clear()
    assert (len(meaning.requests), status().state) == (1, State.FAILED)
    assert nearness.to_document(found)
    monkeypatch.setattr(failures, "PAUSE_SECONDS", 0)
    assert (nearest("file"), status().state) == ([found], State.READY)


@pytest.mark.django_db
def test_another_model_behind_the_same_name_is_not_mixed_in(meaning):
    thread("Close the file")
    level()
    meaning.dimensions = 32
    assert nearness.to_text("file") is None
    with pytest.raises(UserError, match="vectors of 32 numbers, and the stored ones have 256"):
        filling.fill()
