"""Resolve and reopen review threads, which only GitHub's GraphQL API can do."""

from collections.abc import Iterator
from typing import Any

from reviews.domain.fields import storable
from reviews.forges.client import Json
from reviews.forges.github.outline import Graph
from reviews.gateways.http import ServiceError

_LISTING = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { %s } } } } }"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_REOPEN = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_STATUSES = {"FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "NOT_FOUND": 404}


def listing(fields: str) -> str:
    """Build the query to pass to `threads`, for these fields of each thread."""
    return _LISTING % fields


def threads(graph: Graph, query: str, project: str, number: int) -> Iterator[Json]:
    owner, name = project.split("/")
    variables: Json = {"owner": owner, "name": name, "number": number, "after": None}
    while True:
        found = run(graph, query, variables)["repository"]["pullRequest"]["reviewThreads"]
        yield from found["nodes"]
        page = found["pageInfo"]
        if not page["hasNextPage"] or page["endCursor"] == variables["after"]:
            return
        variables["after"] = page["endCursor"]


def find(graph: Graph, project: str, number: int, first_id: str) -> Json | None:
    """The thread that starts with the comment of this REST id."""
    query = listing("id isResolved comments(first: 1) { nodes { url } }")
    for thread in threads(graph, query, project, number):
        if any(one["url"].endswith(f"_r{first_id}") for one in thread["comments"]["nodes"]):
            return dict(thread)
    return None


def set_resolved(graph: Graph, thread_id: str, is_resolved: bool) -> None:
    run(graph, _RESOLVE if is_resolved else _REOPEN, {"id": thread_id})


def run(graph: Graph, query: str, variables: Json, at_most_once: bool = False) -> Any:
    """Run a GraphQL query and return its data.

    GraphQL reports an error with status 200. It is raised with the status that REST would give.
    """
    sent = {"query": query, "variables": variables}
    repeats = {"repeatable": not at_most_once, "at_most_once": at_most_once}
    answer = graph.parsed(graph.send("POST", "/graphql", sent, None, **repeats))
    if errors := answer.get("errors"):
        said = f"GitHub's GraphQL API answered: {storable(errors[0]['message'])[:300]}"
        raise ServiceError(said, _STATUSES.get(errors[0].get("type"), 0))
    return answer["data"]
