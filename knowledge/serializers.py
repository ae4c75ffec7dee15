"""The JSON objects of the knowledge base."""

from rest_framework import serializers

from knowledge.models import Decision, Pattern, Pin
from reviews.models import Finding, Repository


def _repository() -> "serializers.SlugRelatedField[Repository]":
    return serializers.SlugRelatedField("name", queryset=Repository.objects.all())


def _findings() -> "serializers.SlugRelatedField[Finding]":
    return serializers.SlugRelatedField(
        "id", queryset=Finding.objects.all(), many=True, required=False
    )


def _warnings() -> serializers.ListField:
    said = "Only in the response to a save: a sentence for each policy whose copy now differs."
    return serializers.ListField(child=serializers.CharField(), read_only=True, help_text=said)


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    repo = _repository()
    paths = serializers.ListField(child=serializers.CharField(), required=False)
    sources = _findings()
    warnings = _warnings()
    replaces = serializers.IntegerField(
        write_only=True, required=False, help_text="The decision that this one supersedes."
    )

    class Meta:
        model = Decision
        fields = [
            *("id", "repo", "title", "reason", "paths", "sources", "replaces"),
            *("superseded_by", "author", "created_at", "kind", "warnings"),
        ]
        read_only_fields = ["superseded_by", "author", "created_at"]


class PatternSerializer(serializers.ModelSerializer[Pattern]):
    key = serializers.CharField(help_text="Its `id` in a policy.")
    regex = serializers.CharField(trim_whitespace=False)
    paths = serializers.ListField(child=serializers.CharField(), required=False)
    severity = serializers.CharField(required=False)
    category = serializers.CharField(required=False)
    examples = _findings()
    warnings = _warnings()

    class Meta:
        model = Pattern
        exclude = ["created_at"]
        read_only_fields = ["false_positives"]


class PinSerializer(serializers.ModelSerializer[Pin]):
    repo = _repository()

    class Meta:
        model = Pin
        fields = ["id", "repo", "folder", "text", "author", "created_at"]
        read_only_fields = ["author", "created_at"]
