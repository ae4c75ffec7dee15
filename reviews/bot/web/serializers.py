"""The JSON for the bot, its pull requests, its runs and its findings."""

from typing import Any

from rest_framework import serializers

from reviews.bot.models import Bot
from reviews.bot.web.forms import MAX_LANGUAGE_CHARS
from reviews.domain.limits import MAX_NUMBER
from reviews.serializers import NullWhenEmpty, Settings


class BotSettingsSerializer(Settings):
    state = serializers.ChoiceField(Bot.State.values, required=False)
    reviews_drafts = serializers.BooleanField(required=False)
    reviews_forks = serializers.BooleanField(required=False)
    daily_tokens = serializers.IntegerField(min_value=0, max_value=MAX_NUMBER, required=False)
    language = serializers.CharField(
        max_length=MAX_LANGUAGE_CHARS, allow_blank=True, required=False
    )


class BotQueuedSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    running = serializers.BooleanField(source="is_running")
    queued_at = serializers.DateTimeField(source="job.created_at")


class BotReviewerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kind = serializers.CharField(help_text="`endpoint`, `command` or a preset's name.")
    model = NullWhenEmpty()
    enabled = serializers.BooleanField(source="is_enabled")
    asked_at = serializers.DateTimeField(allow_null=True, help_text="When it was last asked.")
    answered = serializers.BooleanField(source="has_answered", allow_null=True)
    error = NullWhenEmpty()


class BotSerializer(serializers.Serializer[Any]):
    repo = serializers.CharField(source="bot.repo.name")
    state = serializers.CharField(source="bot.state", help_text="`on`, `shadow` or `off`.")
    reviews_drafts = serializers.BooleanField(source="bot.reviews_drafts")
    reviews_forks = serializers.BooleanField(source="bot.reviews_forks")
    daily_tokens = serializers.IntegerField(source="bot.daily_tokens")
    language = serializers.CharField(source="bot.language")
    has_forge = serializers.BooleanField()
    polled_at = serializers.DateTimeField(source="bot.polled_at", allow_null=True)
    error = NullWhenEmpty(source="bot.error", help_text="Why the forge could not be read.")
    tokens_today = serializers.IntegerField(help_text="Since midnight in UTC.")
    queue = BotQueuedSerializer(many=True)
    reviewers = BotReviewerSerializer(
        many=True, allow_null=True, help_text="Null when the reviewers file cannot be read."
    )


class BotRunSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="run.number")
    commit = serializers.CharField(source="run.commit")
    trigger = serializers.CharField(source="run.trigger")
    state = serializers.CharField(source="run.state")
    shadow = serializers.BooleanField(source="run.is_shadow")
    dry_run = serializers.SerializerMethodField()
    started_at = serializers.DateTimeField(source="run.started_at")
    finished_at = serializers.DateTimeField(source="run.finished_at", allow_null=True)
    mode = NullWhenEmpty(source="run.mode")
    policy_version = serializers.IntegerField(source="run.policy_version", allow_null=True)
    tokens = serializers.IntegerField(source="run.tokens")
    cost = serializers.FloatField(source="run.cost", allow_null=True)
    reviewers = serializers.DictField(
        source="run.reviewers",
        child=serializers.CharField(),
        help_text="Each reviewer's last error, which is empty if it answered.",
    )
    problems = serializers.ListField(source="run.problems", child=serializers.CharField())
    run = NullWhenEmpty(source="report_id", help_text="The id for `/runs/ID/events`.")

    def get_dry_run(self, listed: Any) -> bool:
        return not listed.request_url


class BotFindingSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(source="row.key", help_text="The key for `/ocr dismiss`.")
    finding = NullWhenEmpty(source="finding_id", help_text="The id for `/findings/ID`.")
    title = serializers.CharField()
    path = serializers.CharField(source="row.path")
    line_start = serializers.IntegerField(source="row.line_start", allow_null=True)
    level = serializers.CharField(source="row.level")
    state = serializers.CharField(source="row.state")
    place = serializers.CharField(source="row.place")
    held_because = NullWhenEmpty(source="row.held_because")
    ended_by = NullWhenEmpty(source="row.ended_by")
    reason = NullWhenEmpty(source="row.reason")
    forge_url = NullWhenEmpty(source="row.url")
    step_url = NullWhenEmpty(help_text="The path of the trace step that made it.")


class BotRequestSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="request.number")
    title = serializers.CharField(source="request.title")
    author = NullWhenEmpty(source="request.author")
    open = serializers.BooleanField(source="request.is_open")
    head = NullWhenEmpty(source="request.head")
    skipped = NullWhenEmpty(source="request.skip", help_text="Why `head` is not reviewed.")
    paused = serializers.BooleanField(source="request.is_paused")
    asked = serializers.BooleanField(source="request.is_asked")
    queued = serializers.BooleanField(source="is_queued")
    check = NullWhenEmpty(source="request.check_state", help_text="The last check that was posted.")
    check_commit = NullWhenEmpty(source="request.check_commit")
    error = NullWhenEmpty(source="request.error")
    open_findings = serializers.IntegerField()
    blocking = serializers.IntegerField()
    url = serializers.CharField(help_text="The path of its page here.")
    forge_url = NullWhenEmpty(source="request.url")


class WholeBotRequestSerializer(BotRequestSerializer):
    runs = BotRunSerializer(many=True, help_text="The newest first.")
    findings = BotFindingSerializer(many=True)
