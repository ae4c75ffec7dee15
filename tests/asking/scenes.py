"""A thread that answers a question, and what a model might say about it."""

import json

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


def asked(question=QUESTION, repo=""):
    return service.ask(service.Inquiry(service.Asker(), question, repo)).as_json()


def sent(model):
    """The data of the last request."""
    return json.loads(model.requests[-1].json["messages"][1]["content"])


def post(client, question=QUESTION, query="", **body):
    return client.post(f"/api/v1/ask{query}", {"question": question, **body}, "application/json")
