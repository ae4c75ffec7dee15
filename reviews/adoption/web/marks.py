"""The changes to reviewers' files that fall into each period of a trend."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.urls import reverse
from django.utils.translation import ngettext

from reviews.adoption.states import State, histories
from reviews.domain.outcomes.periods import Span
from reviews.models import Repository


@dataclass
class Mark:
    """All the changes to one reviewer's files in one period."""

    repo: Repository
    before: State
    after: State
    count: int = 0

    def __str__(self) -> str:
        said = ngettext(
            "%(count)d change to the files of %(reviewer)s",
            "%(count)d changes to the files of %(reviewer)s",
            self.count,
        )
        return said % {"count": self.count, "reviewer": self.after.reviewer}

    @property
    def url(self) -> str:
        """Compares the files before the first of them with those after the last."""
        query = {"repo": self.repo.name, "reviewer": self.after.target, "commit": self.after.commit}
        return reverse("versions-files", query=query | {"against": self.before.commit})


def marks_in(repo: Repository, spans: Sequence[Span]) -> dict[int, list[Mark]]:
    """List the config changes in each period, by the period's index."""
    starts = [span.start for span in spans]
    found: dict[int, list[Mark]] = defaultdict(list)
    for history in histories(repo).values() if spans else ():
        marks: dict[int, Mark] = {}
        for before, after in pairwise(history):
            if after.since and starts[0] <= (day := after.since.date()) < spans[-1].end:
                mark = marks.setdefault(bisect_right(starts, day) - 1, Mark(repo, before, after))
                mark.after, mark.count = after, mark.count + 1
        for index, mark in marks.items():
            found[index].append(mark)
    return dict(found)
