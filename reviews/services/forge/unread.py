"""Keep track of the pull requests that a forge refused to return.

Each is listed among the failed files on its repository's page, until it can be read.
"""

from collections.abc import Mapping
from datetime import datetime

from reviews.domain.findings.identity import digest
from reviews.domain.findings.records import Problem
from reviews.models import Artifact, Repository

_FORMAT = "unread request"
_MOST_NAMED = 10


def _key(number: int) -> str:
    return digest(_FORMAT, number)


def note(repo: Repository, number: int, error: Exception) -> None:
    fields = {"name": f"pull request #{number}", "pull_request": number, "format": _FORMAT}
    fields |= {"origin": Artifact.Origin.FORGE, "state": Artifact.State.FAILED}
    fields["problems"] = [Problem(cause=str(error)).model_dump()]
    repo.artifacts.get_or_create(key=_key(number), defaults=fields)


def clear(repo: Repository, number: int) -> None:
    if (row := repo.artifacts.filter(key=_key(number))).exists():
        row.delete()


def numbers(repo: Repository, since: datetime | None = None) -> list[int]:
    """List the pull requests that the forge refused, or only those first refused after `since`."""
    rows = repo.artifacts.filter(state=Artifact.State.FAILED, format=_FORMAT)
    rows = rows.filter(received_at__gte=since) if since else rows
    return [number for number in rows.values_list("pull_request", flat=True) if number]


def summary(errors: Mapping[int, Exception]) -> str:
    named = ", ".join(f"#{number}" for number in sorted(errors)[:_MOST_NAMED])
    more = f" and {len(errors) - _MOST_NAMED} more" if len(errors) > _MOST_NAMED else ""
    noun = "Pull request" if len(errors) == 1 else "Pull requests"
    return f"{noun} {named}{more} could not be read. {errors[min(errors)]}"
