"""The judge's agreement as JSON, for the API and the command."""

from typing import Any

from rest_framework import serializers

from reviews.judge import wording
from reviews.judge.agreement import Agreement


class JudgeScoreSerializer(serializers.Serializer[Any]):
    agreed = serializers.IntegerField(source="agreement.count")
    answered = serializers.IntegerField(source="agreement.total")
    abstained = serializers.IntegerField()
    agreement_rate = serializers.FloatField(source="agreement.value", allow_null=True)
    agreement_rate_interval = serializers.ListField(
        source="agreement.clustered_interval",
        child=serializers.FloatField(),
        allow_null=True,
        help_text="The 95% interval, allowing for findings on one request faring alike.",
    )
    agreed_on_acceptance = serializers.IntegerField(
        source="agreement_on_acceptance.count",
        help_text="Both said `accepted`, or both gave some other verdict.",
    )
    confusion = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField()),
        help_text="Counts by the team's verdict, then by this side's. `open` is an abstention.",
    )


class DisagreementSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="finding.id")
    repo = serializers.CharField(source="finding.repo.name")
    title = serializers.CharField(source="finding.title")
    team = serializers.CharField()
    judge = serializers.CharField()
    readers = serializers.CharField()


class AgreementSerializer(serializers.Serializer[Any]):
    conclusions = serializers.SerializerMethodField(help_text="The sentences that open the page.")
    mode = serializers.CharField(help_text="`off`, `trial` or `deciding`.")
    models = serializers.ListField(child=serializers.CharField())
    is_checked = serializers.BooleanField(help_text="Whether enough findings were checked.")
    checked = serializers.SerializerMethodField(help_text="How many the judge was asked about.")
    verdicts_needed = serializers.IntegerField(
        help_text="Manual verdicts that a check still lacks."
    )
    judge = JudgeScoreSerializer()
    judge_where_unsure = JudgeScoreSerializer(help_text="Where the readers gave no verdict.")
    readers = JudgeScoreSerializer()
    disagreements = DisagreementSerializer(many=True)
    verdicts = serializers.IntegerField(source="resting.total", help_text="All that rates count.")
    verdicts_by_a_model = serializers.IntegerField(source="resting.count")

    def get_conclusions(self, found: Agreement) -> list[str]:
        return [wording.conclusion(found), *wording.details(found)]

    def get_checked(self, found: Agreement) -> int:
        return len(found.checked)
