"""Tell which merge request one of GitLab's webhooks is about."""

from reviews.domain.fields import Name, Ordinal
from reviews.forges.spec import Headers, HookEvent
from reviews.formats.parsing import Loose, Problems, at


class _Payload(Loose):
    kind: Name = at("object_kind", default="")
    action: Name = at("object_attributes.action", default="")
    project: Name = at("project.path_with_namespace", default="")
    number: Ordinal = at("merge_request.iid", default=None)
    # Issues and pipelines have such a number too.
    own_number: Ordinal = at("object_attributes.iid", default=None)


def event(headers: Headers, payload: object) -> HookEvent:
    said = Problems().parse(_Payload, payload, "") or _Payload()
    return HookEvent(
        # `X-Gitlab-Webhook-UUID` would not do: it is new each time that an event is sent.
        delivery=headers.get("Idempotency-Key") or headers.get("Webhook-Id", ""),
        name=headers.get("X-Gitlab-Event", ""),
        action=said.action,
        project=said.project,
        number=said.own_number if said.kind == "merge_request" else said.number,
    )
