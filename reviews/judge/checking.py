"""Test the judge on findings that have a manual verdict, which it is not shown.

No verdict changes.
"""

from collections.abc import Iterator
from itertools import islice

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from reviews.domain.outcomes.verdicts import Basis, Outcome
from reviews.domain.progress import Progress
from reviews.judge.asking import Judge
from reviews.judge.cases import REPLY, Case, cases_of
from reviews.models import Evidence, Finding, JudgeCheck
from reviews.services.verdicts import code

# For each repository.
SAMPLE_SIZE = 100


def sample_of(findings: QuerySet[Finding], size: int = SAMPLE_SIZE) -> Iterator[Case]:
    """Choose the findings to test the judge on.

    IDs are hashes, so the lowest IDs are a random sample that changes little as verdicts are added.
    """
    readable = Evidence.objects.filter(Q(key__startswith=REPLY) | Q(key=code.KEY))
    decided = findings.filter(Exists(readable.filter(finding=OuterRef("id"))), basis=Basis.MANUAL)
    cases = cases_of(list(decided.order_by("id").values_list("id", flat=True)))
    return islice((case for case in cases if case.question), size)


def check(judge: Judge, progress: Progress) -> None:
    cases, answers = list(sample_of(judge.repo.findings.all())), set()
    for done, case in enumerate(cases):
        progress("Asking the judge", done, len(cases))
        if case.question and (outcome := judge.answer(case.question)) is not None:
            answers.add((case.finding.id, judge.model, outcome or Outcome.OPEN))
    stored = judge.repo.checks.all()
    if answers != set(stored.values_list("finding_id", "model", "outcome")):
        with transaction.atomic():
            stored.delete()
            JudgeCheck.objects.bulk_create(
                JudgeCheck(repo=judge.repo, finding_id=id, model=model, outcome=outcome)
                for id, model, outcome in answers
            )
