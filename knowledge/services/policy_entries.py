"""Find the copies of a decision or pattern in policies, and warn about those that are outdated.

Sending to a policy copies the entry, so a later edit can leave the two different.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.policy.schema import Data, Pattern, Settled
from reviews.formats.config import policy_file
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.queries.policy.following import waiting
from reviews.queries.policy.layers import Layers
from reviews.services.policy import drafts
from reviews.services.policy.change import up_to_date

Entry = Settled | Pattern


class Copy(NamedTuple):
    """A decision or pattern as one draft or policy version holds it."""

    repo: Repository | None
    version: int | None
    """None for the draft."""
    entry: Entry

    @property
    def place(self) -> str:
        names = {"name": self.repo or _("the base policy"), "number": self.version}
        if self.version is None:
            return _("The draft of %(name)s") % names
        return _("Version %(number)d of %(name)s") % names


@dataclass(frozen=True)
class Slot:
    """Identifies one decision or pattern in policies, by its section and ID."""

    section: str
    id: str
    repo: Repository | None = None
    """The only repository whose policy it can be sent to. A pattern can go to any."""

    def drafted(self) -> list[Copy]:
        """List its copies in unsaved drafts."""
        return [
            Copy(repo, None, self.read(entry))
            for repo, entry in drafts.drafted_entries(self.section, self.id)
            if self.repo in (None, repo)
        ]

    def saved(self) -> list[Copy]:
        """List its copies in the newest versions.

        If the base policy has it, only that is listed.
        """
        first = up_to_date(self.repo).last
        found = list(self._within(first)) if first else []
        if found or self.repo:
            return found
        versions = _newest_versions().filter(text__contains=self.id)
        # Skip inherited entries where a newer base policy has yet to be applied, since it may
        # remove them.
        late = set(waiting().values_list("pk", flat=True))
        kept = (v for v in versions if v.repo_id not in late or self._is_own(v))
        return [copy for version in kept for copy in self._within(version)]

    def _is_own(self, version: PolicyVersion) -> bool:
        places = Layers.of_version(version).own.values
        return any(place[:2] == (self.section, self.id) for place in places)

    def read(self, data: Data) -> Entry:
        if self.section == "decisions":
            return policy_file.validated(Settled, data)
        return policy_file.validated(Pattern, data)

    def _within(self, version: PolicyVersion) -> Iterator[Copy]:
        entries = getattr(policy_file.parse(version.text), self.section)
        return (Copy(version.repo, version.number, e) for e in entries if e.id == self.id)

    def followers(self, was: Data) -> list[Copy]:
        """List the draft copies that an edit would update, because they still have this wording."""
        return [copy for copy in self.drafted() if has_wording(copy.entry, was)]

    def warnings(self, wanted: Data | None) -> list[str]:
        """Describe each copy that differs from `wanted`. None means that no copy should exist."""
        drafted = self.drafted()
        mended = {copy.repo for copy in drafted if is_same(copy.entry, wanted)}
        return [
            " ".join([_difference(copy, wanted), _remedy(wanted, copy.repo in mended)])
            for copy in (*drafted, *self.saved())
            if not is_same(copy.entry, wanted)
        ]


def silenced_ids(repos: Collection[Repository]) -> set[tuple[Repository | None, str]]:
    """The decisions that these repositories' newest versions or drafts say not to raise again."""
    versions = _newest_versions().filter(repo__in=repos, text__contains="decisions")
    edited = Tuning.objects.filter(repo__in=repos, draft__contains="decisions")
    texts = [(version.repo, version.text) for version in versions]
    texts += ((row.repo, drafts.open_draft(row.repo)[0]) for row in edited.select_related("repo"))
    found = set()
    for repo, text in texts:
        # A draft may hold text that is not a policy yet.
        with suppress(UserError):
            found |= {
                (repo, e.id) for e in policy_file.parse(text).decisions if not e.is_looked_for
            }
    return found


def _newest_versions() -> QuerySet[PolicyVersion]:
    """One for each repository that has any."""
    last = PolicyVersion.objects.filter(repo=OuterRef("repo")).order_by("-number").values("pk")
    return PolicyVersion.objects.filter(pk=Subquery(last[:1])).select_related("repo")


def is_same(entry: Entry, data: Data | None) -> bool:
    return data is not None and entry == policy_file.validated(type(entry), data)


def has_wording(entry: Entry, data: Data) -> bool:
    if not isinstance(entry, Settled):
        return is_same(entry, data)
    other = policy_file.validated(Settled, data)
    return (entry.wording, entry.paths) == (other.wording, other.paths)


def _difference(copy: Copy, wanted: Data | None) -> str:
    names = {"place": copy.place, "id": copy.entry.id}
    if wanted is None and isinstance(copy.entry, Settled) and not copy.entry.is_looked_for:
        return _("%(place)s still tells reviewers not to raise %(id)s again.") % names
    if wanted is None:
        return _("%(place)s still has the entry %(id)s.") % names
    if isinstance(entry := copy.entry, Settled):
        is_wanted = policy_file.validated(Settled, wanted).is_looked_for
        if is_wanted and not entry.is_looked_for:
            return _("%(place)s tells reviewers not to raise this again.") % names
        if entry.is_looked_for and not is_wanted:
            return _("%(place)s tells reviewers to look for this.") % names
    return _("%(place)s has different wording for %(id)s.") % names


def _remedy(wanted: Data | None, is_mended: bool) -> str:
    if wanted is None:
        return _("To withdraw it, save and publish a version without it.")
    if is_mended:
        return _("The draft corrects this. Save it as a version, and publish that.")
    return _("Send it to the policy to correct this.")
