"""Read a review thread, and hide its first comment, through GitHub's GraphQL API."""

from collections.abc import Iterator

from reviews.forges.client import Json
from reviews.forges.folding import Author, FoldStep, LiveThread
from reviews.forges.github import resolving
from reviews.forges.github.outline import Graph
from reviews.formats.threads.common import author_fields, is_bot_type

_FIELDS = """fragment Folding on PullRequestReviewThread {
  id isResolved resolvedBy { login }
  comments(first: 50) {
    totalCount nodes { id url isMinimized minimizedReason author { __typename login } } } }"""
_ALL = resolving.listing("...Folding") + _FIELDS
_ONE = "query($id: ID!) { node(id: $id) { __typename ...Folding } }" + _FIELDS
# "Resolved" and "outdated" would tell a reader that it was dealt with.
_REASON = "OFF_TOPIC"
_FOLD = {
    FoldStep.MINIMISE: "mutation($id: ID!) { minimizeComment"
    f"(input: {{subjectId: $id, classifier: {_REASON}}}) {{ clientMutationId }} }}",
    FoldStep.RESOLVE: "mutation($id: ID!) { resolveReviewThread"
    "(input: {threadId: $id}) { thread { resolvedBy { login } } } }",
}
_SHOW = "mutation($id: ID!) { unminimizeComment(input: {subjectId: $id}) { clientMutationId } }"


def threads(graph: Graph, project: str, number: int) -> Iterator[LiveThread]:
    listed = resolving.threads(graph, _ALL, project, number)
    return (_live(thread) for thread in listed if thread["comments"]["nodes"])


def again(graph: Graph, thread: LiveThread) -> LiveThread | None:
    found = resolving.run(graph, _ONE, {"id": thread.handle})["node"]
    return _live(found) if found and found["comments"]["nodes"] else None


def fold(graph: Graph, thread: LiveThread, step: FoldStep) -> str:
    id = thread.handle if step == FoldStep.RESOLVE else thread.comment_handle
    done = resolving.run(graph, _FOLD[step], {"id": id}, at_most_once=True)
    return _resolver(done["resolveReviewThread"]["thread"]) if step == FoldStep.RESOLVE else ""


def unfold(graph: Graph, thread: LiveThread, step: FoldStep) -> None:
    if step == FoldStep.RESOLVE:
        resolving.set_resolved(graph, thread.handle, False)
    else:
        resolving.run(graph, _SHOW, {"id": thread.comment_handle})


def _live(thread: Json) -> LiveThread:
    first, *replies = comments = thread["comments"]["nodes"]
    # A reply that was not read may be a person's.
    unread = [Author("", False)] * (thread["comments"]["totalCount"] > len(comments))
    return LiveThread(
        id=first["url"].rpartition("_r")[2],
        handle=thread["id"],
        answered_by=(*(_author(reply["author"] or {}) for reply in replies), *unread),
        is_resolved=thread["isResolved"],
        resolver=_resolver(thread),
        is_minimised=first["isMinimized"],
        # GitHub returns the reason in another spelling.
        has_our_reason=(first["minimizedReason"] or "").upper().replace("-", "_") == _REASON,
        comment_handle=first["id"],
    )


def _author(user: Json) -> Author:
    is_bot = is_bot_type(user.get("__typename", ""))
    # REST, which a sync reads, has this ending on every App's login.
    login = user.get("login", "") + "[bot]" * bool(is_bot)
    return Author(*author_fields(login, is_bot).values())


def _resolver(thread: Json) -> str:
    return str((thread["resolvedBy"] or {}).get("login", ""))
