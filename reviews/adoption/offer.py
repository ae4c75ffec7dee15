"""Preview the policy that a repository would get by importing its reviewers' config files."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from reviews.adoption.found import has_own_values, label_of, labels_of
from reviews.adoption.texts import clone_of, read_texts
from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest, short_id
from reviews.domain.limits import MAX_SOURCE_BYTES
from reviews.domain.policy.places import name_of
from reviews.domain.policy.schema import PATH, NoiseFilter
from reviews.formats.config import policy_file
from reviews.formats.targets.registry import checked_targets
from reviews.formats.team_files.importing import FileReport, Imported, combined, report_on
from reviews.formats.team_files.reading import Setting
from reviews.formats.team_files.registry import by_depth
from reviews.models import ConfigChange, Repository
from reviews.queries.policy.backtest import Backtest, backtest
from reviews.queries.policy.drafts import with_part
from reviews.queries.policy.layers import Layers, values_of_base
from reviews.queries.policy.versions import diff_of
from reviews.services.policy.change import PolicyChange, up_to_date

# Each has a box to tick, and a form holds at most 1,000 fields.
MAX_FILES = 300


def file_id(path: str) -> str:
    """A short ID for a path, so that a URL can list hundreds of files."""
    return short_id(path)[:8]


@dataclass(frozen=True)
class OfferedFile:
    """One config file on the offer's page, with what it would contribute."""

    change: ConfigChange
    """The team's last change to it."""
    report: FileReport
    is_chosen: bool

    @property
    def id(self) -> str:
        return file_id(self.change.path)

    @property
    def reviewer(self) -> str:
        return label_of(self.change.target)


@dataclass(frozen=True)
class Files:
    """The config files at the last sync.

    `imported` has the settings of the chosen, readable ones.
    """

    listed: list[OfferedFile]
    imported: Imported
    unlisted: int


def read_offered(repo: Repository, chosen: Collection[str] | None = None) -> Files:
    """Read the config files on offer. `chosen` has the IDs of those to import, by default all."""
    rows = sorted(repo.config_changes.filter(is_current=True), key=lambda row: by_depth(row.path))
    rows, unlisted = rows[:MAX_FILES], len(rows[MAX_FILES:])
    texts = read_texts(clone_of(repo), rows, MAX_SOURCE_BYTES) if rows else {}
    listed = []
    for row in rows:
        text, fault = texts[row.blob]
        report = (
            FileReport(row.path, row.target, fault=fault) if fault else report_on(row.path, text)
        )
        is_chosen = not report.fault and (chosen is None or file_id(row.path) in chosen)
        listed.append(OfferedFile(row, report, is_chosen))
    return Files(listed, combined([file.report for file in listed if file.is_chosen]), unlisted)


class Offer:
    """The result of adding the files' settings to a policy, before anything is saved."""

    def __init__(self, repo: Repository, files: Files, change: PolicyChange) -> None:
        self.repo, self.files = repo, files
        self.has_own_policy = has_own_values(change.last)
        self.is_for_draft = self.has_own_policy or bool(change.tuning.draft)
        draft = change.draft() if self.is_for_draft else None
        self.start: Layers = draft.layers if draft else change.saved_layers()
        self.text, self.problem = self.start.text, ""
        """The resulting policy, and why there is none."""
        if draft and draft.unfinished:
            self.problem = _("First repair the draft's YAML in the editor, or discard the draft.")
        else:
            try:
                self.text = with_part(self.start.text, files.imported.onto)
            except UserError as error:
                self.problem = _("The result would not be a valid policy: %s") % error
        wanted = {file.target for file in files.imported.files}
        self.new_targets = checked_targets(wanted.difference(change.tuning.targets))
        self.targets = checked_targets({*change.tuning.targets, *wanted})

    @property
    def id(self) -> str:
        """An ID that changes with the files and the policy.

        The Save button sends it, so that nothing is saved that the person has not previewed.
        """
        seen = [(file.change.path, file.change.blob) for file in self.files.listed]
        return digest(seen, self.start.text, self.is_for_draft)

    @cached_property
    def adds_settings(self) -> bool:
        return policy_file.values_in(self.text) != self.start.values

    @property
    def changes_something(self) -> bool:
        return self.adds_settings or bool(self.new_targets)

    @property
    def new_reviewers(self) -> list[str]:
        return labels_of(self.new_targets)

    @property
    def shares_texts(self) -> bool:
        """Whether publishing would give a reviewer the instructions from another's files."""
        imported = self.files.imported
        texts = Setting.PERSONA, Setting.INSTRUCTIONS, Setting.PATH_PROMPT
        has_texts = any(said.setting in texts for said in imported.said)
        return has_texts and len({file.target for file in imported.files}) > 1

    @property
    def diff(self) -> str:
        return diff_of(self.start.text, self.text, PATH)

    @cached_property
    def replaced(self) -> list[str]:
        """The names of the settings whose current value the import would replace."""
        now = policy_file.values_in(self.text)
        return [name_of(place) for place, was in self.start.values.items() if now.get(place) != was]

    @property
    def leaving_the_base(self) -> list[str]:
        """The replaced settings that would stop following the base policy."""
        inherited = values_of_base(self.start.base).keys() - self.start.own.values.keys()
        return [name for name in map(name_of, sorted(inherited)) if name in self.replaced]

    @property
    def rules(self) -> NoiseFilter:
        return policy_file.parse(self.text).noise_filter

    @cached_property
    def backtest(self) -> Backtest:
        return backtest(self.repo, self.rules, self.targets)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "repo": self.repo.name,
            "files": [
                file.report.as_json() | {"chosen": file.is_chosen, "commit": file.change.commit}
                for file in self.files.listed
            ],
            "files_not_listed": self.files.unlisted,
            "into": "draft" if self.is_for_draft else "version",
            "problem": self.problem,
            "policy": self.text,
            "adds_settings": self.adds_settings,
            "replaced": self.replaced,
            "leaving_the_base": self.leaving_the_base,
            "targets": self.targets,
            "backtest": self.backtest.as_json(),
        }


def offer_for(repo: Repository, chosen: Collection[str] | None = None) -> Offer:
    return Offer(repo, read_offered(repo, chosen), up_to_date(repo))


def all_but(repo: Repository, skipped: Collection[str]) -> set[str]:
    """The IDs of the repository's config files, except those at the skipped paths."""
    paths = set(repo.config_changes.filter(is_current=True).values_list("path", flat=True))
    if unknown := set(skipped) - paths:
        raise UserError(f"{min(unknown)!r} is not among the reviewers' files of {repo.name}.")
    return {*map(file_id, paths.difference(skipped))}
