"""The judge's step of a sync. Its parts are in `reviews.judge`."""

from django.conf import settings

from reviews.domain.findings.identity import digest
from reviews.domain.progress import Progress
from reviews.gateways.chat import Endpoint
from reviews.judge import checking, deciding, questions
from reviews.judge.asking import Judge
from reviews.judge.questions import MAX_QUOTED_CHARS as MAX_QUOTED_CHARS
from reviews.models import Repository
from reviews.services.cursors import advance

# So that a long history does not hold one sync for hours. The next sync goes on.
MAX_FINDINGS_PER_SYNC = 200


def ask_judge(repo: Repository, progress: Progress) -> None:
    if not settings.JUDGE_URL:
        # After the judge is switched off, its opinions still count until their thread or code
        # changes.
        if repo.opinions.exists():
            deciding.withdraw(repo, everything=False)
        return
    if repo.cursors.get("judge") != (setup := _setup()):
        deciding.reopen(repo)
        advance(repo, judge=setup)
    deciding.withdraw(repo, everything=settings.JUDGE_TRIAL)
    with Endpoint(settings.JUDGE_URL, settings.JUDGE_MODEL, settings.JUDGE_KEY) as endpoint:
        judge = Judge(repo, endpoint)
        if not settings.JUDGE_TRIAL:
            deciding.decide(judge, MAX_FINDINGS_PER_SYNC, progress)
        checking.check(judge, progress)
    judge.report_failures()


def _setup() -> str:
    """A hash of the judge's model, mode and prompts. A change has findings asked about again."""
    prompts = questions.ABOUT_A_THREAD, questions.ABOUT_A_DIFF, questions.ABOUT_A_CATEGORY
    texts = (prompt.text for prompt in prompts)
    return digest(settings.JUDGE_MODEL, settings.JUDGE_TRIAL, questions.READER, *texts)
