"""Moderation, its rules and its acts, as JSON."""

from typing import Any

from rest_framework import serializers

from reviews.moderation.models import Act, Mode
from reviews.serializers import NullWhenEmpty, Settings


class ModerationSettingsSerializer(Settings):
    visible_percent = serializers.IntegerField(min_value=0, max_value=100, required=False)
    reviewers = serializers.DictField(
        child=serializers.ChoiceField(Mode.values),
        required=False,
        help_text="A mode for each name. Reviewers that are left out stay as they are.",
    )
    earlier = serializers.BooleanField(
        default=False, help_text="Also moderate what these have posted on open pull requests."
    )


class ModeratedReviewerSerializer(serializers.Serializer[Any]):
    reviewer = serializers.CharField()
    mode = serializers.CharField(help_text="`on`, `dry_run` or `off`.")
    since = serializers.DateTimeField(allow_null=True)
    inline = serializers.IntegerField(help_text="The threads that it has opened.")
    elsewhere = serializers.IntegerField(help_text="In a review's body or a check: never folded.")


class HiddenSerializer(serializers.Serializer[Any]):
    value = serializers.IntegerField()
    low = serializers.IntegerField()
    high = serializers.IntegerField()


class RuleCostSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    rule = serializers.CharField()
    comments = serializers.DictField(child=serializers.IntegerField(), help_text="By state.")
    folded_findings = serializers.IntegerField(source="folded")
    sample_findings = serializers.IntegerField(source="sample.total")
    sample_decided = serializers.IntegerField(source="decided")
    sample_accepted = serializers.IntegerField(source="sample.count")
    accepted_hidden = HiddenSerializer(source="hidden", allow_null=True, help_text="An estimate.")
    accepted_in_dry_run = serializers.IntegerField()
    flagged = serializers.BooleanField(source="is_flagged")
    undone_at = serializers.DateTimeField(source="undone.at", allow_null=True)


class ModerationSerializer(serializers.Serializer[Any]):
    repo = serializers.CharField(source="repo.name")
    conclusion = serializers.CharField()
    obstacles = serializers.ListField(child=serializers.CharField())
    visible_percent = serializers.IntegerField(source="settings.visible_percent")
    working = serializers.BooleanField(source="is_working")
    passed_at = serializers.DateTimeField(source="settings.passed_at", allow_null=True)
    error = NullWhenEmpty(source="settings.error")
    reviewers = ModeratedReviewerSerializer(many=True)
    rules = RuleCostSerializer(many=True)


class ActSerializer(serializers.ModelSerializer[Act]):
    state = serializers.CharField(help_text=", ".join(Act.State.values))
    why = NullWhenEmpty()
    url = NullWhenEmpty()
    error = NullWhenEmpty()
    undone_by = NullWhenEmpty()
    can_be_undone = serializers.BooleanField()

    class Meta:
        model = Act
        fields = [
            *("id", "finding", "pull_request", "url", "reviewer", "rule", "rule_id"),
            *("policy_version", "state", "why", "minimised", "resolved", "can_be_undone"),
            *("error", "posted_at", "folded_at", "ended_at", "undone_by"),
        ]
