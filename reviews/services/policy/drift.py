"""Compare a repository's default branch with what its policy writes."""

from pathlib import Path

from reviews.domain.errors import UserError
from reviews.domain.findings.identity import digest
from reviews.domain.policy.merge import differences
from reviews.domain.policy.schema import PATH
from reviews.domain.progress import Progress, silent
from reviews.formats.config.policy_file import data_of
from reviews.formats.targets.registry import EDITION
from reviews.gateways.git import objects
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.queries.clones import existing_clone
from reviews.queries.policy.drift import Drift
from reviews.queries.policy.versions import newest
from reviews.services.cursors import advance
from reviews.services.policy.plan import plan
from reviews.services.policy.readback import tips


def measure_drift(repo: Repository, progress: Progress = silent) -> None:
    """Record which published files differ from what the policy would write now.

    Call this after `read_policy`. A repository that has never been published to is skipped, because
    its team maintains the files by hand.
    """
    published = repo.publications.exclude(commit="").select_related("version").first()
    if not published or not (clone := existing_clone(repo)):
        return
    version, tuning = newest(repo), Tuning.objects.get(repo=repo)
    if not version or not version.live_at:
        return
    state = digest(now := tips(repo, clone), version.pk, published.pk, tuning.targets, EDITION)
    if repo.cursors.get("drift") == state:
        return
    drift = _compared(repo, clone, version, tuning.targets)
    if drift.files and (published.version, published.targets) == (version, tuning.targets):
        then, here = (_blobs(clone, at, [PATH, *drift.files]) for at in (published.commit, now[0]))
        drift = drift.model_copy(update={"is_untouched": then == here})
    if version.source_text:
        keys = differences(data_of(published.version.text), data_of(version.text))
        drift = drift.model_copy(update={"keys": tuple(keys)})
    Tuning.objects.filter(repo=repo).update(outdated=drift.model_dump(mode="json"))
    advance(repo, drift=state)


def _blobs(clone: Path, commit: str, paths: list[str]) -> list[object]:
    found = objects.look_up(clone, names := [f"{commit}:{path}" for path in paths], "blob")
    return [found.get(name) for name in names]


def _compared(repo: Repository, clone: Path, version: PolicyVersion, targets: list[str]) -> Drift:
    try:
        files = tuple(plan(repo, clone, version, targets, to_default=True).diffs)
        is_proposed = bool(files) and not plan(repo, clone, version, targets, False).has_commit
    except UserError as error:
        return Drift(version=version.number, problem=str(error))
    return Drift(version=version.number, files=files, is_proposed=is_proposed)
