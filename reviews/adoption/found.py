"""Find the repositories that have reviewers' config files, from the database alone."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Max

from reviews.adoption.models import ConfigChange, OfferAnswer
from reviews.formats.targets.registry import TARGETS
from reviews.formats.team_files.registry import by_depth
from reviews.models import PolicyVersion, Repository
from reviews.models.bulk import chunks
from reviews.queries.policy.layers import Layers

NAMED_FILES = 3


class FoundFile(NamedTuple):
    path: str
    target: str
    """The publishing target whose reviewer reads the file."""


class Found(NamedTuple):
    """The config files that the last sync found in one repository."""

    repo: Repository
    files: list[FoundFile]
    is_open: bool
    """Nobody has answered the offer, and the repository has a source but no policy of its own."""

    @property
    def reviewers(self) -> list[str]:
        return labels_of(file.target for file in self.files)

    @property
    def named(self) -> list[str]:
        """The first few paths, followed by an ellipsis if there are more."""
        paths = [file.path for file in self.files[:NAMED_FILES]]
        return [*paths, "…"] if len(self.files) > NAMED_FILES else paths


def label_of(target: str) -> str:
    return TARGETS[target].LABEL if target in TARGETS else target


def labels_of(targets: Iterable[str]) -> list[str]:
    return sorted({*map(label_of, targets)}, key=str.casefold)


def has_own_values(version: PolicyVersion | None) -> bool:
    """Whether a version sets anything itself, rather than only inheriting the base policy."""
    return bool(version and Layers.of_version(version).own.places)


def found_in(repos: Iterable[Repository]) -> list[Found]:
    """List the repositories that have reviewers' config files, in the order given."""
    return [found for some in chunks(repos) for found in _found_in(some)]


def _found_in(repos: list[Repository]) -> list[Found]:
    files: dict[int, list[FoundFile]] = defaultdict(list)
    current = ConfigChange.objects.filter(repo__in=repos, is_current=True)
    for pk, path, target in current.values_list("repo", "path", "target"):
        files[pk].append(FoundFile(path, target))
    if not files:
        return []
    closed = set(OfferAnswer.objects.filter(repo__in=files).values_list("repo", flat=True))
    closed.update(repo.pk for repo in repos if not repo.source)
    versions = PolicyVersion.objects.filter(repo__in=files.keys() - closed)
    newest = versions.order_by().values("repo").annotate(last=Max("pk")).values("last")
    for version in PolicyVersion.objects.filter(pk__in=newest).select_related("base"):
        if version.repo_id and has_own_values(version):
            closed.add(version.repo_id)
    return [
        Found(repo, sorted(files[repo.pk], key=lambda f: by_depth(f.path)), repo.pk not in closed)
        for repo in repos
        if repo.pk in files
    ]
