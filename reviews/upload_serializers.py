"""The JSON objects that describe uploads, in the API and in the `upload` command."""

from typing import Any

from rest_framework import serializers

from reviews.models import Artifact
from reviews.serializers import NullWhenEmpty, ProblemSerializer, ReceiptSerializer


class UploadSerializer(serializers.ModelSerializer[Artifact]):
    repo = serializers.CharField(source="repo.name")
    name = serializers.CharField(source="title")
    state = serializers.CharField(help_text="`pending`, `imported`, `skipped` or `failed`.")
    commit = NullWhenEmpty()
    branch = NullWhenEmpty()
    reviewer = NullWhenEmpty()
    problems = ProblemSerializer(many=True)
    waiting_for = serializers.SerializerMethodField(
        help_text="`correction` or `removal` while a worker has one to finish, and otherwise null."
    )

    class Meta:
        model = Artifact
        fields = ["id", "repo", "name", "state", "format", "findings", "problems", "received_at"]
        fields += ["commit", "branch", "pull_request", "reviewer", "waiting_for"]

    def get_waiting_for(self, upload: Artifact) -> str | None:
        asked = getattr(upload, "amendment", None)
        return asked and ("removal" if asked.changes is None else "correction")


def _clearable() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, allow_null=True)


class ContextSerializer(serializers.Serializer[Any]):
    """What an upload reviewed, and which reviewer wrote it."""

    commit = _clearable()
    branch = _clearable()
    pull_request = serializers.IntegerField(required=False, allow_null=True)
    reviewer = _clearable()


class EffectsSerializer(serializers.Serializer[Any]):
    """What correcting or removing an upload changes."""

    findings_removed = serializers.IntegerField()
    findings_kept = serializers.IntegerField(help_text="It had a bearing on these, which remain.")
    findings_changed = serializers.IntegerField(help_text="Kept, with other details than before.")
    findings_merged = serializers.IntegerField(help_text="These became part of other findings.")
    findings_added = serializers.IntegerField()
    manual_verdicts_removed = serializers.IntegerField()
    links_removed = serializers.IntegerField(help_text="To tickets, errors, decisions or patterns.")
    runs_removed = serializers.IntegerField()
    comments_removed = serializers.IntegerField()


class CorrectionSerializer(serializers.Serializer[Any]):
    """The result of correcting an upload."""

    upload = serializers.IntegerField()
    changed = serializers.BooleanField()
    before = ContextSerializer()
    after = ContextSerializer()
    effects = EffectsSerializer()
    joined = serializers.BooleanField(help_text="It became one with a copy that had these details.")
    waiting = serializers.BooleanField(help_text="It is left to a worker, so it has no counts.")


class WaitingSerializer(serializers.Serializer[Any]):
    """The answer when a change is large, and a worker will make it."""

    detail = serializers.CharField()


class UploadReceiptSerializer(ReceiptSerializer):
    """The result of uploading one file."""

    id = serializers.IntegerField()
    note = serializers.CharField(help_text="What happened, if the file was uploaded before.")
    correction = CorrectionSerializer(allow_null=True)
    same_file_as = serializers.IntegerField(
        allow_null=True, help_text="An earlier upload of the same bytes, kept as another review."
    )
    url = serializers.SerializerMethodField(help_text="The page that lists its findings.")

    def get_url(self, receipt: object) -> str:
        return str(self.context["url"])
