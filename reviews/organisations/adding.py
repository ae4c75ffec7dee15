"""Carry out a plan: add, connect and rename repositories."""

from collections.abc import Sequence
from functools import partial

from reviews.models import Connection, Job, KnownProject, Organisation, Repository
from reviews.organisations.plan import Entry, Outcome, host_of, path_on
from reviews.services import audit, connections, jobs, repositories
from reviews.services.batches import in_batches


def carry_out(
    organisation: Organisation, plan: Sequence[Entry], actor: str, queue_syncs: bool
) -> None:
    """Add, connect and rename repositories as the plan says.

    Each repository is created in one transaction, so nobody sees it before it is restricted.
    """
    connection = organisation.connection
    rows = KnownProject.objects.filter(host=host_of(connection), connection=connection)
    known = set(rows.values_list("forge_id", "path"))
    news = (
        entry
        for entry in plan
        if entry.changes_something
        or (entry.repo and (entry.project.id, entry.project.project) not in known)
    )
    in_batches(news, partial(_write, organisation, actor, queue_syncs))


def _write(organisation: Organisation, actor: str, queue_syncs: bool, entries: list[Entry]) -> None:
    connection, changed = organisation.connection, []
    for entry in entries:
        if entry.outcome == Outcome.ADD:
            if Repository.objects.filter(name=entry.name).exists():
                # Someone took the name just now. The next plan finds another.
                continue
            changed.append(_add(organisation, entry, actor))
        elif entry.changes_something:
            here = Repository.objects.select_for_update(no_key=True).filter(removing_since=None)
            for repo in here.filter(name=entry.name):
                _point_at(repo, connection, entry, actor)
                changed.append(repo)
        KnownProject.objects.update_or_create(
            {"path": entry.project.project, "connection": connection},
            host=host_of(connection),
            forge_id=entry.project.id,
        )
    jobs.enqueue_each(changed if queue_syncs else [], Job.Kind.SYNC)


def _add(organisation: Organisation, entry: Entry, actor: str) -> Repository:
    connection, path = organisation.connection, entry.project.project
    repo = Repository.objects.create(name=entry.name, source=entry.project.clone_url)
    audit.log(actor, "source.add", repo.source, repo)
    connections.attach(repo, connection, path, organisation.ci_artifacts, actor)
    if entry.is_restricted:
        repositories.set_restricted([repo], True, actor)
    for team in organisation.teams.all():
        team.repos.add(repo)
        audit.log(actor, "team.add_repo", f"{team.name}: {repo.name}", repo)
    return repo


def _point_at(repo: Repository, connection: Connection, entry: Entry, actor: str) -> None:
    """Update a repository's source and connection for this project.

    A source on another host, such as a mirror, stays as it is. So does its protocol.
    """
    path = entry.project.project
    source, old = repo.source or entry.project.clone_url, path_on(connection, repo.source)
    if old and old != path.lower():
        source = f"{source[: source.lower().rindex(old)]}{path}.git"
    if source != repo.source:
        audit.log(actor, "source.configure", " → ".join(filter(None, [repo.source, source])), repo)
        repo.source = source
        repo.save(update_fields=["source"])
    if entry.outcome == Outcome.CONNECT or (
        repo.forge and host_of(repo.forge) == host_of(connection)
    ):
        connections.attach(repo, repo.forge or connection, path, repo.ci_artifacts, actor)
