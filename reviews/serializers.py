"""The JSON objects that the API returns. Commands print the same objects with `--json`."""

from typing import Any

from rest_framework import serializers

from reviews.domain.dates import if_dated
from reviews.domain.outcomes.verdicts import Basis
from reviews.models import (
    Commit,
    Finding,
    Incident,
    Lead,
    PolicyVersion,
    Publication,
    Repository,
    Run,
    TraceEvent,
)
from reviews.queries.links.incidents import leads_of, why


class Settings(serializers.Serializer[Any]):
    """The base for the body of a PATCH that changes settings. Every field is optional."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Refuse unknown fields, since a misspelt one would otherwise be ignored silently."""
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such setting."))
        return attrs


class NullWhenEmpty(serializers.CharField):
    """A text field that is null in JSON where the table stores an empty string."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, allow_null=True, **options)

    def get_attribute(self, instance: Any) -> Any:
        return super().get_attribute(instance) or None


class NullWhenUndated(serializers.DateTimeField):
    """A time that is null in JSON where the table stores the placeholder `UNDATED`."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("help_text", "Null when the source gave no date.")
        super().__init__(read_only=True, allow_null=True, **options)

    def get_attribute(self, instance: Any) -> Any:
        return if_dated(super().get_attribute(instance))


def _strings() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class RepositorySerializer(serializers.ModelSerializer[Repository]):
    git_source = NullWhenEmpty(source="source")
    default_branch = NullWhenEmpty(source="main_branch")
    last_error = NullWhenEmpty()

    class Meta:
        model = Repository
        fields = ["name", "git_source", "default_branch", "last_synced_at", "last_error"]


class FindingSerializer(serializers.ModelSerializer[Finding]):
    repo = serializers.CharField(source="repo.name")
    source_id = NullWhenEmpty()
    path = NullWhenEmpty()
    commit = NullWhenEmpty()
    basis = NullWhenEmpty(help_text=f"One of: {', '.join(Basis)}. Null while the finding is open.")
    first_seen = NullWhenUndated()
    last_seen = NullWhenUndated()

    class Meta:
        model = Finding
        exclude = ["details", "week", "change", "code_checked", "judge_asked", "category_manual"]
        exclude += ["unmarked_outcome"]


class CommitSerializer(serializers.ModelSerializer[Commit]):
    repo = serializers.CharField(source="repo.name")
    review_status = NullWhenEmpty()
    trailers = serializers.ListField(child=_strings(), help_text="[key, value] pairs, in order.")
    files = _strings()
    approvals = _strings()
    issue_keys = _strings()

    class Meta:
        model = Commit
        exclude = ["id", "week", "states_verdict"]


class EventSerializer(serializers.ModelSerializer[TraceEvent]):
    class Meta:
        model = TraceEvent
        exclude = ["id", "run", "key", "position"]


class RunSerializer(serializers.ModelSerializer[Run]):
    repo = serializers.CharField(source="repo.name")
    commit = NullWhenEmpty()
    warnings = _strings()

    class Meta:
        model = Run
        exclude = ["artifacts", "signature", "commit_stated", "commit_at", "stale"]


class ProblemSerializer(serializers.Serializer[Any]):
    """A part of an uploaded file that could not be read, and why."""

    place = serializers.CharField()
    cause = serializers.CharField()


class ReceiptSerializer(serializers.Serializer[Any]):
    """The result of importing one file."""

    name = serializers.CharField()
    state = serializers.CharField(help_text="`imported`, or `pending` while a worker reads it.")
    format = serializers.CharField()
    duplicate = serializers.BooleanField()
    findings = serializers.IntegerField()
    new_findings = serializers.IntegerField()
    problems = ProblemSerializer(many=True)


class VersionSerializer(serializers.ModelSerializer[PolicyVersion]):
    version = serializers.IntegerField(source="number")

    class Meta:
        model = PolicyVersion
        fields = ["version", "text", "author", "note", "created_at", "live_at"]


class PublicationSerializer(serializers.ModelSerializer[Publication]):
    version = serializers.IntegerField(source="version.number")
    targets = _strings()
    notes = _strings()
    url = NullWhenEmpty()

    class Meta:
        model = Publication
        exclude = ["id", "repo", "shown"]


class IncidentSerializer(serializers.ModelSerializer[Incident]):
    warnings = serializers.SerializerMethodField(help_text="Findings, best match first.")
    stored = serializers.BooleanField(
        source="is_stored",
        read_only=True,
        help_text="False for an answer that was only worked out, as a viewer's is.",
    )

    class Meta:
        model = Incident
        exclude = ["connection"]

    def get_warnings(self, incident: Incident) -> list[dict[str, Any]]:
        return [
            FindingSerializer(lead.finding).data
            | {"title": lead.finding.title, "match": lead.match, "weak": lead.is_weak}
            | {"why": why(lead), "match_state": lead.state}
            for lead in leads_of(incident)
            if lead.state != Lead.State.DISMISSED
        ]
