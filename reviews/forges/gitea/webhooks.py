"""Tell which pull request one of Gitea's webhooks is about."""

from reviews.domain.fields import Name, Ordinal
from reviews.forges.spec import Headers, HookEvent
from reviews.formats.parsing import Loose, Problems, at


class _Payload(Loose):
    action: Name = at("action", default="")
    project: Name = at("repository.full_name", default="")
    number: Ordinal = at("pull_request.number", default=None)
    issue: Ordinal = at("issue.number", default=None)
    is_pull: bool = False


def event(headers: Headers, payload: object) -> HookEvent:
    said = Problems().parse(_Payload, payload, "") or _Payload()
    return HookEvent(
        delivery=headers.get("X-Gitea-Delivery", ""),
        # `X-Gitea-Event` has one name for several events.
        name=headers.get("X-Gitea-Event-Type", ""),
        action=said.action,
        project=said.project,
        number=said.number or (said.issue if said.is_pull else None),
    )
