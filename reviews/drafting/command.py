"""`policy draft-prompt`, which lists the weak categories or drafts a prompt for one."""

import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import Category
from reviews.domain.wording import counted, percent
from reviews.drafting import asking, trying, weak, writing
from reviews.drafting.models import PromptDraft
from reviews.drafting.report import Report
from reviews.models import Experiment, Job, Repository
from reviews.queries.metrics import Selection
from reviews.services import audit, jobs, worker
from reviews.services.experiments import running

POLL_SECONDS = 1
REASONS_LISTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    categories = [*map(str, Category)]
    parser.add_argument(
        "--category",
        choices=categories,
        help="the category to write a draft for; without it, list the categories",
    )
    writer = parser.add_mutually_exclusive_group()
    writer.add_argument(
        "--reviewer",
        metavar="NAME",
        help="the reviewer whose model writes the draft; default: the first enabled one",
    )
    writer.add_argument(
        "--no-model",
        action="store_true",
        help="use no model, and write from the reasons that people gave repeatedly",
    )
    parser.add_argument(
        "--try",
        action="store_true",
        help="also run an experiment on past changes, which costs tokens",
    )


def run(
    repo: Repository | None, options: Mapping[str, Any], warn: Callable[[str], None]
) -> tuple[object, str]:
    """Run the command, and return its result both as JSON data and as text."""
    if not options["category"]:
        if options["try"] or options["reviewer"] or options["no_model"]:
            raise UserError("Name a --category. The command alone lists them.")
        found = weak.standings(Selection({"repo": repo and repo.name}))
        return weak.as_json(found), "\n".join([weak.conclusion(found), *map(_row, found)])
    if not repo:
        raise UserError("A draft is written from one repository's findings. Name it with --repo.")
    writer = "" if options["no_model"] else options["reviewer"] or next(iter(asking.writers()), "")
    draft = writing.request_draft(repo, options["category"], writer, audit.OPERATOR)
    rows = writing.prompt_drafts().filter(pk=draft.pk)
    if writer:
        warn(f"Asking {draft.model}.")
        _work(repo, Job.Kind.DRAFT, rows.filter(state=PromptDraft.State.WRITING).exists)
    if error := Report(draft := rows.get()).error:
        raise UserError(error)
    if options["try"]:
        _try(draft, warn)
    report = Report(rows.get())
    return report.as_json(), "\n".join(_lines(report))


def _try(draft: PromptDraft, warn: Callable[[str], None]) -> None:
    """Run the draft's experiment to its end. An error also says where the saved draft is."""
    try:
        experiment = trying.plan_experiment(draft, audit.OPERATOR)
        cost = experiment.estimate
        warn(f"Sending {counted(cost['requests'], 'request')}, of about {cost['tokens']:,} tokens.")
        running.start(experiment, audit.OPERATOR)
        row = Experiment.objects.filter(pk=experiment.pk)
        _work(draft.repo, Job.Kind.EXPERIMENT, row.filter(state=Experiment.State.RUNNING).exists)
        if (experiment := row.get()).state != Experiment.State.DONE:
            raise UserError(experiment.error or "The experiment was stopped.")
    except UserError as error:
        raise UserError(f"{error} The draft is at {draft.get_absolute_url()}.") from error


def _work(repo: Repository, kind: Job.Kind, is_unfinished: Callable[[], bool]) -> None:
    """Do the job here, or wait for the server's worker if that has taken it."""
    queue = Job.objects.filter(repo=repo, kind=kind, finished_at=None)
    while is_unfinished() and queue.exists():
        job = jobs.runnable().filter(repo=repo, kind=kind).first()
        if not (job and worker.run(job)):
            time.sleep(POLL_SECONDS)


def _row(standing: weak.Standing) -> str:
    others = standing.others
    return (
        f"{standing.category}{' (weak)' * standing.is_weak}: accepted {standing.tally.acceptance}"
        + (f", against {percent(others.value)} in the others" if others.total else "")
        + f"; {standing.refused:,} refused"
    )


def _lines(report: Report) -> Iterator[str]:
    yield report.origin
    if report.adds_nothing:
        reasoned = [example for example in report.refused if example.reason][:REASONS_LISTED]
        yield from (f"- “{example.raised}”: “{example.reason}”" for example in reasoned)
    else:
        yield from ("", report.draft.text, "")
    if report.verdict:
        yield from (report.conclusion, *report.details, "")
    yield f"The policy is unchanged. Edit and approve this at {report.draft.get_absolute_url()}."
