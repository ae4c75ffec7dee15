"""The words and code that the sample is generated from, as `material.yaml` gives them."""

from pathlib import Path

from pydantic import BaseModel

from reviews.domain.findings.taxonomy import Category, Severity
from reviews.formats.config import yaml_text


class Remark(BaseModel):
    """One point that reviewers keep raising, and how the team responds to it."""

    says: str
    """How the model in CI words it."""
    code: str
    fix: str
    kind: tuple[Category, Severity]
    taken: float
    """The chance that the author makes the fix."""
    often: int = 1
    """Of every 20 pull requests that could have this line, how many do."""
    refusal: str = ""
    """The author's reply when they do not make the fix."""
    decision: str = ""
    """The title of the decision that the team recorded from that reply."""
    crashes: str = ""
    """The production error that the unfixed line causes."""
    bot_says: str = ""
    """How the pull-request bot words it."""
    person_says: str = ""
    """How a colleague words it, if people raise it too."""
    folder: str = ""
    """The only folder in which the line occurs."""

    @property
    def category(self) -> Category:
        return self.kind[0]

    @property
    def severity(self) -> Severity:
        return self.kind[1]


class Material(BaseModel):
    """Everything that one sample repository is made from."""

    name: str
    requests: int
    """How many pull requests it has."""
    files: list[str]
    verbs: list[str]
    subjects: list[str]
    """A pull request's title is one verb and one subject."""
    thanks: list[str]
    unclear: str
    """A reply that neither accepts nor refuses, which leaves the finding for triage."""
    note: str
    remarks: list[Remark]
    description: str = ""
    """A pull request's description, in which `{subject}` is filled in."""
    approval: str = ""
    in_code: dict[str, str] = {}
    """The name in code of each verb and subject that is not English."""
    filler: list[str] = []
    """Harmless lines that separate the flagged ones."""
    first_files: dict[str, str] = {}
    """The text of each file in the first commit."""
    later_files: dict[str, str] = {}
    """The files that the team edits halfway through the history."""


def materials() -> list[Material]:
    text = Path(__file__).with_name("material.yaml").read_text(encoding="utf-8")
    return [Material.model_validate(entry) for entry in yaml_text.load(text)]
