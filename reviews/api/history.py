"""The API routes that list repositories, findings, commits and runs."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import generics

from reviews import serializers
from reviews.api.lookups import finding_or_404
from reviews.models import Commit, Finding, Repository, Run, TraceEvent
from reviews.queries.commits import CommitFilter
from reviews.queries.findings import FindingFilter, all_findings
from reviews.queries.runs import RunFilter, all_runs


class RepositoryList(generics.ListAPIView[Repository]):
    """All repositories, with the result of their last sync."""

    queryset = Repository.objects.all()
    serializer_class = serializers.RepositorySerializer


class FindingList(generics.ListAPIView[Finding]):
    """Findings, newest first."""

    queryset = all_findings()
    serializer_class = serializers.FindingSerializer
    filterset_class = FindingFilter


class FindingDetail(generics.RetrieveAPIView[Finding]):
    """One finding."""

    serializer_class = serializers.FindingSerializer

    def get_object(self) -> Finding:
        return finding_or_404(self.kwargs["id"])


class CommitList(generics.ListAPIView[Commit]):
    """Commits, newest first."""

    queryset = CommitFilter().everything()
    serializer_class = serializers.CommitSerializer
    filterset_class = CommitFilter


class RunList(generics.ListAPIView[Run]):
    """Runs of reviewers, newest first."""

    queryset = all_runs()
    serializer_class = serializers.RunSerializer
    filterset_class = RunFilter


class EventList(generics.ListAPIView[TraceEvent]):
    """A run's trace, in order."""

    queryset = TraceEvent.objects.none()
    serializer_class = serializers.EventSerializer

    def get_queryset(self) -> QuerySet[TraceEvent]:
        return get_object_or_404(Run, id=self.kwargs["id"]).events.all()
