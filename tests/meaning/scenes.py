from knowledge.meaning import filling, nearness
from knowledge.queries.index import key_of
from knowledge.search.parser import parse
from knowledge.services import indexing
from tests.factories import make_finding


def thread(message, repo=None, **fields):
    """With no path, so that its message is all that is embedded."""
    return make_finding(message, repo, path="", **fields)


def key(finding):
    return key_of("finding", finding.repo_id, finding.id)


def level():
    indexing.catch_up()
    filling.fill()


def nearest(text, limit=5, among=""):
    return [key for key, _ in nearness.to_text(text).nearest(limit, parse(among))]
