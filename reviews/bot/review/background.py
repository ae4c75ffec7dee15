"""Gather the background for a review: linked issues and tickets, and past verdicts."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from django.db.models import Count, Q

from reviews.bot.models import BotFinding
from reviews.domain.errors import UserError
from reviews.domain.links.issue_keys import issue_keys
from reviews.domain.outcomes.rates import DECIDED
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.schema import Policy
from reviews.domain.policy.values import covers
from reviews.domain.review.situation import Note, Tally
from reviews.forges.posting import LiveRequest, Poster
from reviews.models import Repository, Ticket
from reviews.queries.findings import COUNTED
from reviews.queries.links.tickets import Projects
from reviews.services.connections import calling_jira

MAX_LINKED = 3


def notes_on(repo: Repository, live: LiveRequest, poster: Poster) -> list[Note]:
    return [
        Note("Title", live.title),
        Note("Description", live.description),
        *_issues(repo, live, poster),
        *([] if live.is_fork else _tickets(live)),
    ]


def note_of_patterns(policy: Policy, paths: Collection[str]) -> Note:
    """Tell the model which patterns have run, so that it does not repeat their findings."""
    applying = (one for one in policy.patterns if any(covers(one.paths, path) for path in paths))
    said = "\n".join(f"{one.id}: {one.message}" for one in applying)
    return Note("The team's patterns, whose matches are reported without you", said)


def _issues(repo: Repository, live: LiveRequest, poster: Poster) -> Iterator[Note]:
    """The linked issues of this project only, since its readers may not see other projects."""
    keys = (key.partition("#") for key in issue_keys(f"{live.title}\n{live.description}"))
    own = [n for project, _, n in keys if n and project.lower() in ("", repo.project.lower())]
    for number in own[:MAX_LINKED]:
        with suppress(UserError):
            if issue := poster.issue(int(number)):
                yield Note(f"Linked issue #{number}", f"{issue.title}\n\n{issue.description}")


def _tickets(live: LiveRequest) -> Iterator[Note]:
    """Jira summaries. Never use this for a fork: a stranger could leak any ticket through it."""
    projects = Projects()
    named = projects.keys.within(f"{live.title}\n{live.branch}\n{live.description}")
    for key in sorted(named)[:MAX_LINKED]:
        summary = Ticket.objects.filter(key=key).values_list("summary", flat=True).first()
        if not summary and (home := projects.home_of(key)) and home.sealed_secret:
            with suppress(UserError), calling_jira(home, may_be_missing=True) as jira:
                summary = jira.issue(key).summary
        if summary:
            yield Note(f"Linked ticket {key}", summary)


def tallies_of(repo: Repository, reviewers: Collection[str]) -> dict[tuple[str, str], Tally]:
    """Past verdicts by reviewer and category, for adjusting a model's confidence.

    An ignored finding from shadow mode is left out, because nobody was shown it.
    """
    unseen = BotFinding.objects.filter(request__repo=repo, place=BotFinding.Place.SHADOW)
    decided = repo.findings.filter(COUNTED, account__in=reviewers, outcome__in=DECIDED)
    decided = decided.exclude(outcome=Outcome.IGNORED, id__in=unseen.values("finding_id"))
    rows = decided.values_list("account", "category").annotate(
        accepted=Count("id", filter=Q(outcome=Outcome.ACCEPTED)), decided=Count("id")
    )
    return {(name, category): Tally(*counts) for name, category, *counts in rows.order_by()}
