"""The API routes that edit and publish a guide."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from knowledge.curating import editing, proposing, publishing, report
from knowledge.curating.editing import Action, Change, Name, Wish
from knowledge.queries.guide.compose import folder_of
from knowledge.queries.guide.parts import Area
from reviews.api.lookups import actor_of, repository_or_404, validated
from reviews.api.permissions import CanMaintain

_AREA = [OpenApiParameter("repo", required=True), OpenApiParameter("path")]


def _text(help: str, **options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help, **options)


def _ids(help: str) -> serializers.ListField:
    id = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    return serializers.ListField(child=id, default=list, max_length=100, help_text=help)


class GuideEntryName(serializers.Serializer[Any]):
    """Identifies one entry of a guide."""

    section = _text("The section's key.", default="")
    key = _text("The entry's key.", default="")
    finding = _text("One of its findings, in case its key has changed.", default="")


class GuideEditWish(GuideEntryName):
    """One change to make to a guide."""

    action = serializers.ChoiceField(list(map(str, Action)))
    beside = _text("For `before` and `after`: the other entry's key.", default="")
    title = _text("For `reword`. Omit it to keep the current value.")
    text = _text("For `reword`. Omit it to keep the current value.")
    revision = serializers.IntegerField(
        required=False,
        help_text="For `reword`: the revision that you read. A stale one is refused.",
    )
    added = _ids("For `undo`: from the answer to the change.")
    retired = _ids("For `undo`: from the answer to the change. For `discard`: the edits' ids.")


class GuidePublishWish(serializers.Serializer[Any]):
    """The options for publishing a guide."""

    file = _text("The file to write in the repository. Default: the last one used.", default="")
    shown = _text(
        "The preview's `digest`. If the guide has changed since, it is refused.", default=""
    )
    overwrite = serializers.BooleanField(
        default=False, help_text="Replace the file even if someone else wrote or edited it."
    )


def _area(request: Request) -> Area:
    given = request.query_params
    return Area(repository_or_404(given.get("repo", "")), folder_of(given.get("path", "")))


def _name(given: dict[str, Any]) -> Name:
    return Name(*(given[field] for field in Name._fields))


class GuideEdits(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(parameters=_AREA, responses=dict)
    def get(self, request: Request) -> Response:
        """What is hidden, reworded and reordered here, and the edits that are not in use."""
        return Response(report.edits_json(editing.review_of(_area(request))))

    @extend_schema(parameters=_AREA, request=GuideEditWish, responses=dict)
    def post(self, request: Request) -> Response:
        """Make one change. To take it back, send the answer with the action `undo`."""
        area, given = _area(request), validated(GuideEditWish, request.data)
        wording = {field: given.get(field) for field in ("title", "text", "revision")}
        undone = Change(given["added"], given["retired"])
        wish = Wish(Action(given["action"]), _name(given), given["beside"], undone, **wording)
        with editing.editor_of(area, actor_of(request)) as editor:
            change = editor.grant(wish)
        return Response({"added": change.added, "retired": change.retired})


class GuideProposal(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(parameters=_AREA, request=GuideEntryName, responses=dict)
    def post(self, request: Request) -> Response:
        """A model's wording for an entry. The guide does not change."""
        area, name = _area(request), _name(validated(GuideEntryName, request.data))
        entry = editing.entry_of(editing.review_of(area), name)
        return Response(proposing.propose(area.repo, entry, actor_of(request))._asdict())


class GuidePreview(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(parameters=[*_AREA, OpenApiParameter("file")], responses=dict)
    def get(self, request: Request) -> Response:
        """The file that publishing would write, as of the last sync."""
        area, path = _area(request), request.query_params.get("file", "")
        return Response(report.preview_json(publishing.preview(area.repo, area.folder, path)))


class GuidePublishing(APIView):
    permission_classes = [CanMaintain]

    @extend_schema(parameters=_AREA, responses=dict)
    def get(self, request: Request) -> Response:
        """The latest publication of this guide, or null."""
        area = _area(request)
        last = publishing.latest(area.repo, area.folder)
        return Response({"publication": last and report.publication_json(last)})

    @extend_schema(parameters=_AREA, request=GuidePublishWish, responses={202: dict})
    def post(self, request: Request) -> Response:
        """Queue a publication. GET this URL to learn how it ended."""
        area, given = _area(request), validated(GuidePublishWish, request.data)
        seen = publishing.preview(area.repo, area.folder, given.pop("file"))
        queued = publishing.request(seen, actor_of(request), **given)
        return Response({"publication": report.publication_json(queued)}, 202)
