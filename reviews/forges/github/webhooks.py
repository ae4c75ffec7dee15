"""Tell which pull request one of GitHub's webhooks is about."""

from typing import Any

from reviews.domain.fields import Name, Ordinal
from reviews.forges.spec import Headers, HookEvent
from reviews.formats.parsing import Loose, Problems, at


class _Payload(Loose):
    action: Name = at("action", default="")
    project: Name = at("repository.full_name", default="")
    # For a fork's commit, a check names no pull request.
    number: Ordinal = at(
        "pull_request.number",
        "check_run.pull_requests.0.number",
        "check_suite.pull_requests.0.number",
        default=None,
    )
    issue: Ordinal = at("issue.number", default=None)
    # A comment on a pull request arrives as `issue_comment`. Only this tells it from an issue's.
    request_of_issue: Any = at("issue.pull_request", default=None)


def event(headers: Headers, payload: object) -> HookEvent:
    said = Problems().parse(_Payload, payload, "") or _Payload()
    return HookEvent(
        delivery=headers.get("X-GitHub-Delivery", ""),
        name=headers.get("X-GitHub-Event", ""),
        action=said.action,
        project=said.project,
        number=said.number or (None if said.request_of_issue is None else said.issue),
    )
