"""A thread that answers a question, and what a model might say about it."""

import json
from threading import Event

from knowledge.asking import service
from tests.threads import comment, reply, thread

QUESTION = "why are sessions in redis?"
WARNING = "Sessions in Redis are lost on a restart."
REASON = "This is intentional. We do not keep sessions across restarts, since they are short-lived."
TRUE = {"source": 1, "quote": "since they are short-lived", "claim": "Sessions are short-lived."}
MADE_UP = TRUE | {"quote": "Redis is the fastest store", "claim": "Redis is fast."}


def discussed(*more, repo="shop"):
    return thread(comment(1, WARNING), reply(2, REASON), *more, repo=repo)


def saying(*claims):
    return lambda asked: json.dumps({"claims": claims})


def as_the_model(endpoint, settings, is_slow=False):
    """The stand-in makes the true claim. A slow one first waits until it is `released`."""
    settings.JUDGE_URL, settings.JUDGE_MODEL = endpoint.url + "/v1", "qwen"
    settings.ASK_WITH, endpoint.released = "judge", Event()

    def answer(asked):
        if is_slow:
            endpoint.released.wait(100)
        return saying(TRUE)(asked)

    endpoint.answer = answer
    return endpoint


def asked(question=QUESTION, repo=""):
    return service.ask(service.Inquiry(service.Asker(), question, repo)).as_json()


def sent(model):
    """The data of the last request."""
    return json.loads(model.requests[-1].json["messages"][1]["content"])


def post(client, question=QUESTION, query="", **body):
    return client.post(f"/api/v1/ask{query}", {"question": question, **body}, "application/json")
