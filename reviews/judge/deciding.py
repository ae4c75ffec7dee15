"""Turn the judge's answers into evidence and categories, and withdraw what no longer holds.

`Finding.judge_asked` is cleared whenever a finding or its evidence changes, and set here.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from reviews.domain.outcomes import opinions
from reviews.domain.outcomes.categories import infer_category
from reviews.domain.outcomes.verdicts import MODEL, Basis, Outcome
from reviews.domain.progress import Progress
from reviews.judge.asking import Judge
from reviews.judge.cases import Case, cases_of
from reviews.judge.questions import about_a_category
from reviews.models import Evidence, Finding, Repository, Subject
from reviews.models.bulk import chunks
from reviews.queries.threads import all_threads_of
from reviews.services.batches import in_batches
from reviews.services.changes import announce
from reviews.services.collect.discussions import read_threads
from reviews.services.locks import lock_rows
from reviews.services.verdicts import code, evidence


def _has_evidence(**like: object) -> Q:
    return Q(Exists(Evidence.objects.filter(finding=OuterRef("id"), **like)))


def reopen(repo: Repository) -> None:
    """Queue every finding for the judge again, for example after the model has changed."""

    def write(ids: list[str]) -> None:
        for some in chunks(ids):
            Finding.objects.filter(id__in=some).update(judge_asked=False)

    in_batches(list(repo.findings.filter(judge_asked=True).values_list("id", flat=True)), write)


def withdraw(repo: Repository, everything: bool) -> None:
    """Retract opinions whose thread or code has changed or, with `everything`, all of them."""

    def write(cases: list[Case]) -> None:
        lock_rows(repo)
        evidence.record({case.finding.id: [] for case in cases}, (opinions.KEY,))

    def is_outdated(case: Case) -> bool:
        keys = {item.key for item in case.standing if item.key.startswith(opinions.KEY)}
        return bool(keys if everything else keys - {case.key})

    judged = repo.findings.filter(_has_evidence(key__startswith=opinions.KEY), judge_asked=False)
    in_batches(filter(is_outdated, cases_of(list(judged.values_list("id", flat=True)))), write)


def decide(judge: Judge, most: int, progress: Progress) -> None:
    """Ask the judge about at most `most` findings: verdicts before categories, newest first."""
    unsure = Q(unread_reply=True) | _has_evidence(actor__startswith=MODEL)
    undecided = Q(outcome=Outcome.OPEN) | Q(basis=Basis.REVIEWER_MARK, unmarked_outcome=None)
    unsure |= undecided & _has_evidence(key=code.KEY, outcome=Outcome.OPEN)
    unasked = judge.repo.findings.filter(judge_asked=False).order_by("-first_seen", "id")
    ids = unasked.values_list("id", flat=True)
    due = [*ids.filter(unsure), *ids.filter(category_inferred=True).exclude(unsure)]
    asked = 0
    for done, case in enumerate(cases_of(due)):
        if asked >= most or judge.has_stopped:
            break
        progress("Asking the judge", done, min(len(due), done - asked + most))
        calls = judge.calls
        _ask_about(case, judge)
        asked += judge.calls > calls


def _ask_about(case: Case, judge: Judge) -> None:
    finding = case.finding
    question = case.question if case.needs_the_judge else None
    outcome = judge.answer(question) if question else ""
    category = judge.answer(about_a_category(finding.message)) if finding.category_inferred else ""
    with transaction.atomic():
        lock_rows(judge.repo)
        now = next(cases_of([finding.id]), None)
        # What arrived while the model was thinking is for the next sync.
        if not now or (now.key, now.needs_the_judge) != (case.key, case.needs_the_judge):
            return
        if question and outcome is not None:
            _record(now, judge, outcome)
        if now.finding.category_inferred and category is not None:
            _categorise(now.finding, category)
        if outcome is not None and category is not None:
            Finding.objects.filter(id=finding.id).update(judge_asked=True)


def _record(case: Case, judge: Judge, outcome: str) -> None:
    if any(map(opinions.is_by_a_model, opinions.footing(case.standing))):
        _forget_readings_of_single_replies(case.finding, judge.repo)
        case = next(cases_of([case.finding.id]), case)
    given = [case.opinion(judge.model, Outcome(outcome))] if outcome else []
    # The same verdict from another model is new evidence too.
    if any(old.key == new.key and old.actor != new.actor for old in case.standing for new in given):
        evidence.record({case.finding.id: []}, (opinions.KEY,))
    evidence.record({case.finding.id: given}, (opinions.KEY,))


def _forget_readings_of_single_replies(finding: Finding, repo: Repository) -> None:
    """Delete the opinions of earlier releases, which asked about one reply at a time."""
    threads = all_threads_of(finding)
    for keys in chunks(thread.opinion_key(reply) for thread in threads for reply in thread.replies):
        repo.opinions.filter(key__in=keys).delete()
    read_threads(repo, [thread.first.thread_id for thread in threads])


def _categorise(finding: Finding, judged: str) -> None:
    if judged != finding.category_judged:
        category = judged or infer_category(finding.message, finding.path, finding.rule)
        Finding.objects.filter(id=finding.id).update(category=category, category_judged=judged)
        announce(finding.repo_id, Subject.FINDING, [finding.id])
