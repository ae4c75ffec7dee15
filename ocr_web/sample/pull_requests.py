"""The sample's pull requests, and the people and reviewers who work on them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from ocr_web.sample.material import Remark

PEOPLE = ("sample-dev-1", "sample-dev-2", "sample-dev-3")
# The login makes it a self-hosted PR-Agent, so publishing has a reviewer's config file to write.
BOT = "pr-agent-sample[bot]"
MODEL = "sample-model"


class Flaw(NamedTuple):
    """A line that a reviewer may comment on."""

    line: int
    remark: Remark
    is_fixed: bool


@dataclass
class Request:
    """One pull request, which adds one function to one file."""

    number: int
    at: datetime
    path: str
    policy: str
    """The text of the policy that was live when it was opened."""
    flagged: list[Flaw] = field(default_factory=list)
    commit: str = ""
    """The commit that was reviewed."""
    title: str = ""
    subject: str = ""
    function: str = ""
    is_merged: bool = False

    @property
    def author(self) -> str:
        return PEOPLE[self.number % len(PEOPLE)]

    @property
    def approver(self) -> str:
        return PEOPLE[(self.number + 1) % len(PEOPLE)]

    @property
    def fixed_at(self) -> datetime:
        return self.at + timedelta(hours=3)

    @property
    def merged_at(self) -> datetime:
        return self.at + timedelta(hours=4)
