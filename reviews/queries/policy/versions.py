"""Look up a policy's versions, and work out whether each repository's policy is live.

Throughout, a `repo` of None means the base policy.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Count, Max, QuerySet

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.limits import MAX_NUMBER
from reviews.domain.policy.merge import join, layered
from reviews.domain.policy.places import without_orphans
from reviews.domain.policy.schema import PATH
from reviews.formats.config import policy_file, yaml_text
from reviews.formats.file_diff import Side, patch
from reviews.models import PolicyVersion, Publication, Repository, Tuning
from reviews.queries.policy.drift import Drift
from reviews.queries.policy.layers import Layers


def versions_of(repo: Repository | None) -> QuerySet[PolicyVersion]:
    return PolicyVersion.objects.filter(repo=repo)


def newest(repo: Repository | None) -> PolicyVersion | None:
    return versions_of(repo).first()


def live_number(repo: Repository) -> int | None:
    """The number of the version that is on the default branch, or None if no version is."""
    return Tuning.objects.filter(repo=repo).values_list("live__number", flat=True).first()


def live_numbers() -> dict[str, int]:
    """The number of each live version, by the name of its repository."""
    return dict(Tuning.objects.exclude(live=None).values_list("repo__name", "live__number"))


def held_back_by_version(repo: Repository) -> dict[Any, int]:
    """How many of a repository's findings were held back under each version number."""
    held = repo.findings.filter(suppressed=True).values_list("policy_version")
    return dict(held.annotate(Count("pk")))


def count_live(repos: QuerySet[Repository]) -> int:
    """How many of these repositories have a policy on their default branch."""
    return Tuning.objects.filter(repo__in=repos).exclude(live=None).count()


def find_version(repo: Repository | None, number: int | None = None) -> PolicyVersion:
    rows = versions_of(repo)
    if found := (rows if number is None else rows.filter(number=min(number, MAX_NUMBER))).first():
        return found
    if number is not None:
        missing = f"{repo or 'The base policy'} has no version {number}."
    else:
        missing = f"{repo} has no policy yet." if repo else "There is no base policy yet."
    raise UserError(f"{missing} `ocr-web policy set` saves one.")


def current_text(repo: Repository | None) -> str:
    """The YAML of the newest version, else of the base policy, else of an empty policy."""
    version = newest(repo) or newest(None)
    return version.text if version else policy_file.BLANK


def with_inherited(repo: Repository | None, text: str) -> str:
    """Complete a user's policy file with the settings that it inherits from the base policy.

    Both saving and back-testing a file use this. The file inherits whatever it leaves out, unless
    it is a copy of a version that removed that entry.
    """
    text, base = policy_file.tidy(text), newest(None) if repo else None
    modes = tuple(policy_file.parse(base.text).modes) if base else ()
    number = policy_file.parse(text, modes).version
    if not base:
        return text
    source = versions_of(repo).filter(number=number or 0).first()
    own = Layers.of_version(source).own.values if source else {}
    stated = policy_file.values_in(text)
    removed = {place for place, value in own.items() if value is None} - stated.keys()
    text = policy_file.with_data(text, layered(*map(policy_file.data_of, (base.text, text))))
    values = {p: value for p, value in policy_file.values_in(text).items() if p not in removed}
    return policy_file.with_values(text, without_orphans(values))


def diff_of(before: str, after: str, name: str) -> str:
    sides = (Side(text and text.removesuffix("\n") + "\n", "") for text in (before, after))
    return patch(name, *sides).partition("\n")[2].removesuffix("\n")


class Dispute(NamedTuple):
    """One setting that was changed both in ocr-web and in git. None means it was removed."""

    key: str
    ours: str | None
    theirs: str | None


@dataclass(frozen=True)
class Standing:
    """The publishing status of one repository's policy: draft, proposed, live or drifted."""

    repo: Repository
    tuning: Tuning
    newest: PolicyVersion | None
    publication: Publication | None

    @property
    def conflict_diff(self) -> str:
        ours = find_version(self.repo, self.tuning.conflict["ours"])
        return diff_of(ours.text, find_version(self.repo).text, "policy.yaml")

    @property
    def disputes(self) -> list[Dispute]:
        """Each key of the conflict, with both values."""
        conflict = self.tuning.conflict
        ours, theirs = find_version(self.repo, conflict["ours"]), find_version(self.repo)
        was, one, two = map(policy_file.values_in, (conflict["ancestor"], ours.text, theirs.text))
        clashes = {clash.name: clash for clash in join(was, one, two).clashes}
        return [
            Dispute(key, _written(clashes[key].ours), _written(clashes[key].theirs))
            for key in conflict["keys"]
            if key in clashes
        ]

    @property
    def conflict_id(self) -> str:
        """An ID that changes whenever the conflict does.

        A person's choice is sent with this ID, so it cannot overrule a value that they have not
        seen.
        """
        return digest(sorted(self.tuning.conflict.items()), self.newest and self.newest.pk)

    @property
    def drift(self) -> Drift | None:
        """How the default branch differs from the newest version, which has been live on it."""
        version, measured = self.newest, self.tuning.outdated
        if not version or not version.live_at:
            return None
        if measured and (drift := Drift.model_validate(measured)).version == version.number:
            return drift if drift.files or drift.problem else None
        # Until a sync has compared the files, only the policy file itself can be judged.
        is_unpublished = self.publication and self.publication.version_id != version.pk
        if version.pk != self.tuning.live_id or (version.source_text and is_unpublished):
            return Drift(version=version.number, files=(PATH,))
        return None

    @property
    def state(self) -> str:
        tuning, version = self.tuning, self.newest
        if tuning.problem or tuning.conflict:
            return "drifted"
        if version is None:
            return "draft" if tuning.draft else ""
        if drift := self.drift:
            return "proposed" if drift.is_proposed else "drifted"
        if version.pk == tuning.live_id:
            return "live"
        return "proposed" if version.pk == tuning.proposed_id else "draft"


def _written(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return yaml_text.dump(value).rstrip()


def standings(repos: list[Repository]) -> list[Standing]:
    """The `Standing` of each repository, in three queries."""

    def latest(rows: QuerySet[Any]) -> QuerySet[Any]:
        by_repo = rows.filter(repo__in=repos).order_by().values("repo")
        ids: QuerySet[Any] = by_repo.annotate(n=Max("pk")).values("n")
        return ids

    tunings = {t.repo_id: t for t in Tuning.objects.filter(repo__in=repos).select_related("live")}
    versions = PolicyVersion.objects.filter(pk__in=latest(PolicyVersion.objects.all()))
    pushed = Publication.objects.filter(pk__in=latest(Publication.objects.all()))
    by_version, by_push = {v.repo_id: v for v in versions}, {p.repo_id: p for p in pushed}
    return [
        Standing(r, tunings.get(r.pk) or Tuning(repo=r), by_version.get(r.pk), by_push.get(r.pk))
        for r in repos
    ]
