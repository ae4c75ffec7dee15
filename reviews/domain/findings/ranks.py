"""Order the occurrences of a finding, so that the newest and fullest one describes it.

The database compares occurrences by one text column, `rank`. This module is the only place that
knows the layout of that text. Ranks are stored, so changing the layout needs a migration.
"""

from typing import NamedTuple

_TIME_DIGITS = 12
_COMMIT_DIGITS = 12
_LINE_DIGITS = 10


class Rank(NamedTuple):
    """What occurrences are compared by, most important first. The highest rank wins."""

    when: str
    """The age of the run, from `run_age`. All the occurrences of one run share it."""
    is_present: bool
    """False if the run lists the finding only to say that it is gone."""
    has_code: bool
    severity: int
    """`Severity.rank`, which is one digit."""
    line: int
    claim_key: str
    run_id: str

    def as_text(self) -> str:
        """The stored form. Numbers have a fixed width, so that the texts sort like the values."""
        return (
            f"{self.when}{self.is_present:d}{self.has_code:d}{self.severity}"
            f"{self.line:0{_LINE_DIGITS}}{self.claim_key}{self.run_id}"
        )


def run_age(timestamp: int, commit_order: int) -> str:
    """The start of a rank: the run's time, and then its commit's position in the history."""
    return f"{timestamp:0{_TIME_DIGITS}}{commit_order:0{_COMMIT_DIGITS}}"


def run_age_in(stored_rank: str) -> str:
    """The `run_age` that a stored rank was made with."""
    return stored_rank[: _TIME_DIGITS + _COMMIT_DIGITS]
