"""Query GitHub's GraphQL API for what a pull request holds, to skip needless REST calls."""

from dataclasses import dataclass, field

import httpx

from reviews.forges.client import Json
from reviews.gateways.http import SHAPE_ERRORS, Http, RateLimited, ServiceError

_QUERY = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    headRefOid
    reviews(first: 1) { totalCount }
    comments(first: 1) { totalCount }
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { url } } } } } } }"""


@dataclass(frozen=True)
class Outline:
    """What a pull request contains. The default assumes that it may contain anything."""

    head: str = ""
    has_threads: bool = True
    has_reviews: bool = True
    has_conversation: bool = True
    resolved: dict[str, bool] = field(default_factory=dict)
    """Whether each thread is resolved, by its first comment's ID. REST has no such flag."""


class Graph(Http):
    """The client for GitHub's GraphQL API."""

    is_refused = False

    def is_limited(self, response: httpx.Response) -> bool:
        """Whether the response reports a rate limit, which GraphQL does with status 200."""
        answer = self.parsed(response)
        errors = answer.get("errors") if isinstance(answer, dict) else None
        return any(
            str(error.get("type")).startswith("RATE_LIMIT")
            or "rate limit" in str(error.get("message"))
            for error in errors or ()
        )

    def outline(self, project: str, number: int) -> Outline:
        """Query what a pull request contains.

        If the token may not use GraphQL, the sync continues without knowing which threads are
        resolved. No verdict depends on that.
        """
        try:
            return Outline() if self.is_refused else self._outline(project, number)
        except RateLimited:
            raise
        except ServiceError as error:
            self.is_refused = not error.is_passing
        except SHAPE_ERRORS:
            # An error comes with status 200, and with null in place of what was asked for.
            pass
        return Outline()

    def _outline(self, project: str, number: int) -> Outline:
        owner, name = project.split("/")
        variables: Json = {"owner": owner, "name": name, "number": number, "after": None}
        resolved, has_threads = {}, False
        while True:
            answer = self.call("POST", "/graphql", {"query": _QUERY, "variables": variables})
            request = answer["data"]["repository"]["pullRequest"]
            threads, page = request["reviewThreads"]["nodes"], request["reviewThreads"]["pageInfo"]
            for thread in threads:
                has_threads = True
                for first in thread["comments"]["nodes"]:
                    resolved[first["url"].rpartition("_r")[2]] = thread["isResolved"]
            if not page["hasNextPage"] or page["endCursor"] == variables["after"]:
                break
            variables["after"] = page["endCursor"]
        return Outline(
            head=request["headRefOid"],
            has_threads=has_threads,
            has_reviews=request["reviews"]["totalCount"] > 0,
            has_conversation=request["comments"]["totalCount"] > 0,
            resolved=resolved,
        )
