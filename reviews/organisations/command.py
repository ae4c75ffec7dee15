"""The part of `ocr-web connect` that `--org` asks for."""

from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import replace
from typing import Any

from reviews.domain.errors import UserError
from reviews.forges.registry import FORGES
from reviews.forges.spec import Ability
from reviews.management.syncing import SyncingCommand
from reviews.models import Connection, Repository
from reviews.organisations import following, wording
from reviews.organisations.choices import Access, Choices, checked_owner
from reviews.services import connections

_FLAGS = "include", "exclude", "archived", "forks", "access", "team"


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "a whole organisation (a flag that you leave out keeps its stored value)"
    )
    group.add_argument("--org", metavar="NAME", help="add its repositories, now and in future")
    group.add_argument(
        "--include",
        action="append",
        metavar="GLOB",
        help="add only repositories that match; repeatable",
    )
    group.add_argument(
        "--exclude",
        action="append",
        metavar="GLOB",
        help="leave out repositories that match; repeatable",
    )
    group.add_argument(
        "--archived", action=BooleanOptionalAction, help="add archived repositories too"
    )
    group.add_argument("--forks", action=BooleanOptionalAction, help="add forks too")
    group.add_argument(
        "--access",
        choices=Access.values,
        help="who sees new repositories (default: forge, which restricts the private ones)",
    )
    group.add_argument(
        "--team",
        action="append",
        metavar="NAME",
        help="give this team access to each new repository; repeatable",
    )


def check_arguments(options: dict[str, Any]) -> None:
    """Refuse flags that do not go together. Call this before anything is saved."""
    if options.get("org") is None:
        for flag in _FLAGS:
            if options.get(flag) is not None:
                raise UserError(f"--{flag} goes with --org.")
        return
    if not (spec := FORGES.get(options["kind"])):
        raise UserError(f"--org goes with a forge: {', '.join(FORGES)}.")
    if options["artifact"] and Ability.CI_ARTIFACTS not in spec.abilities:
        raise UserError(f"CI artifacts are not read from {spec.label}. Upload the reports instead.")
    if options["repo"] or options["project"]:
        raise UserError("Give either --org or --repo and --project.")
    checked_owner(options["org"])
    _chosen(Choices(), options)


def _chosen(stored: Choices, options: dict[str, Any]) -> Choices:
    """Apply the flags to the stored choices.

    An empty value, as in `--exclude ""`, clears a list.
    """
    lists = {"include": "include", "exclude": "exclude", "ci_artifacts": "artifact"}
    given: dict[str, Any] = {
        field: tuple(filter(None, options[flag])) for field, flag in lists.items() if options[flag]
    }
    if options["team"]:
        given["team_ids"] = tuple(_team_id(name) for name in options["team"] if name)
    single = {"with_archived": "archived", "with_forks": "forks", "access": "access"}
    given |= {field: options[flag] for field, flag in single.items() if options[flag] is not None}
    return replace(stored, **given)


def _team_id(name: str) -> int:
    for team in following.teams():
        if team.name.casefold() == name.casefold():
            return int(team.pk)
    raise UserError(f"There is no team named {name!r}. See `ocr-web team list`.")


def run(command: SyncingCommand, connection: Connection, options: dict[str, Any]) -> None:
    organisation = following.organisation_of(connection, options["org"])
    choices, is_real = _chosen(organisation.choices, options), not options.get("dry_run")
    if is_real:
        projects = following.projects_of(organisation)
        plan = following.follow(organisation, choices, projects, command.actor, queue_syncs=False)
    else:
        # Called directly, so that not even the connection's last success is stored.
        with connections.forge_client(connection) as forge:
            plan = following.preview(organisation, choices, forge.projects(organisation.name))
    for entry in plan:
        command.print_row(wording.line(entry, is_real))
    command.print_row(wording.totals(plan, is_real))
    command.print_row(wording.who_sees(choices))
    if doubt := wording.doubt(organisation, plan):
        command.warn(doubt)
    if is_real:
        names = {entry.name for entry in plan}
        command.sync_all([r for r in Repository.objects.all() if r.name in names], as_json=False)
    else:
        command.print_row("Nothing was changed.")
