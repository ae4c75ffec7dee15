"""`ocr-web team`: manage teams, and restrict repositories to them."""

from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from ocr_web.accounts.management.arguments import add_names, names_in, repositories_named
from ocr_web.accounts.people import find_person
from ocr_web.accounts.tokens import stopped_ci_tokens
from ocr_web.teams import changes
from ocr_web.teams.losses import losses_of
from ocr_web.teams.models import ROLES, Team
from ocr_web.teams.roster import Roster
from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.management import base
from reviews.models import Repository


class Command(base.Command):
    help = "Group people and repositories in teams, and restrict repositories to their teams."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        roles = [value for value, _label in ROLES]

        def about_a_team(action: str, purpose: str) -> ArgumentParser:
            inner = actions.add_parser(action, help=purpose)
            inner.add_argument("name", metavar="TEAM")
            return inner

        create = about_a_team("create", "create a team")
        create.add_argument("--role", choices=roles, default="viewer", help="default: viewer")
        self.add_json_flag(
            actions.add_parser("list", help="list teams, with their people and repositories")
        )
        add = about_a_team("add", "add people and repositories to a team")
        remove = about_a_team("remove", "take people and repositories out of a team")
        for inner in create, add, remove:
            add_names(inner, "--person", "user names")
            add_names(inner, "--repo", "repositories")
        about_a_team("role", "change the role that a team gives").add_argument(
            "role", choices=roles
        )
        about_a_team("rename", "rename a team").add_argument("new_name", metavar="NAME")
        delete = about_a_team("delete", "delete a team, and say who loses what")
        delete.add_argument("--dry-run", action="store_true", help="only say who would lose what")
        for action, purpose in (
            ("restrict", "show repositories only to their teams"),
            ("open", "show repositories to everyone who logs in"),
        ):
            inner = actions.add_parser(action, help=purpose)
            inner.add_argument("repo", nargs="+", metavar="REPOSITORY")

    def run(self, **options: Any) -> None:
        if options["action"] == "list":
            self._list(options["json"])
            return
        # A mistake in one name leaves everything as it was.
        with transaction.atomic():
            stopped = stopped_ci_tokens()
            self._change(options["action"], options)
        for token in stopped_ci_tokens():
            if token not in stopped:
                self.warn(
                    f"The CI token {token.name} has stopped, because {token.created_by} may no "
                    f"longer upload to {token.repo}. See `ocr-web token hand-over`."
                )

    def _change(self, action: str, options: dict[str, Any]) -> None:
        repos = repositories_named(names_in(options, "repo"))
        if action in ("restrict", "open"):
            self._restrict(repos, action == "restrict")
            return
        people = [find_person(name) for name in names_in(options, "person")]
        if action in ("add", "remove") and not (people or repos):
            raise UserError(f"Say what to {action}, with --person or --repo.")
        if action == "create":
            team = changes.create_team(options["name"], Role(options["role"]))
            self.print_row(f"Created {team}, which gives the {team.role} role.")
        else:
            team = changes.find_team(options["name"])
        by_sign_on = team.memberships.filter(by_sign_on=True, user__in=people)
        for name in by_sign_on.values_list("user__username", flat=True):
            self.warn(
                f"{name} joined {team} through sign-on. "
                "After their next login, they are in it only if a group rule puts them there."
            )
        if action in ("create", "add"):
            joined = changes.change_members(team, add=people).added
            if added := [*joined, *changes.change_repos(team, add=repos).added]:
                self.print_row(f"Added {', '.join(added)} to {team}.")
            if still_open := [repo.name for repo in repos if not repo.is_restricted]:
                names = ", ".join(still_open)
                self.warn(f"Everyone can still see {names}. See `ocr-web team restrict`.")
        elif action == "remove":
            left = changes.change_members(team, remove=people).removed
            taken = changes.change_repos(team, remove=repos).removed
            if left or taken:
                self.print_row(f"Removed {', '.join([*left, *taken])} from {team}.")
            absent = [one for one in people if one.username not in left]
            for one in *absent, *(repo for repo in repos if repo.name not in taken):
                self.warn(f"{one} was not in {team}.")
        elif action == "role":
            changes.change_team(team, role=Role(options["role"]))
            self.print_row(f"{team} gives the {team.role} role.")
        elif action == "rename":
            old_name = team.name
            changes.change_team(team, name=options["new_name"])
            self.print_row(f"{old_name} is now named {team}.")
        else:
            self._delete(team, options["dry_run"])

    def _restrict(self, repos: list[Repository], is_restricted: bool) -> None:
        changed = changes.set_restricted(repos, is_restricted)
        state = "restricted" if is_restricted else "open"
        to_whom = "its teams" if is_restricted else "everyone who logs in"
        for repo in repos:
            said = f"is now {state} to {to_whom}" if repo in changed else f"was {state} already"
            self.print_row(f"{repo} {said}.")
        if is_restricted:
            for repo in Repository.objects.filter(pk__in=[r.pk for r in changed], teams=None):
                self.warn(f"No team has {repo} yet. See `ocr-web team add`.")

    def _delete(self, team: Team, is_dry_run: bool) -> None:
        losses = losses_of(team, Roster())
        if not is_dry_run:
            changes.delete_team(team)
        hidden, read_only = "can no longer see", "can now only read"
        if is_dry_run:
            hidden, read_only = "would no longer see", "would only read"
        for loss in losses.groups:
            for verb, repos in (hidden, loss.hidden), (read_only, loss.read_only):
                if repos:
                    self.print_row(f"{', '.join(loss.people)} {verb} {', '.join(repos)}.")
        if not losses.groups:
            self.print_row("Nobody would lose access." if is_dry_run else "Nobody lost access.")
        for name in losses.ci_tokens if is_dry_run else ():
            self.print_row(f"The CI token {name} would stop.")
        for group in losses.sign_on_groups:
            fate = "would be" if is_dry_run else "was"
            self.print_row(f"The sign-on rule for the group {group} {fate} deleted with the team.")

    def _list(self, as_json: bool) -> None:
        roster = Roster()
        teams = sorted(roster.teams.values(), key=lambda team: team.name.casefold())
        if as_json:
            self.print_json([_record_of(team, roster) for team in teams])
            return
        for team in teams:
            people = [
                f"{one} (sign-on)" if roster.is_by_sign_on(team, one) else one.username
                for one in roster.members_of(team)
            ]
            repos = [
                one.name if one.is_restricted else f"{one.name} (open)"
                for one in roster.repos_of(team)
            ]
            self.print_row(
                team.name,
                team.role,
                f"people: {', '.join(people) or 'none'}",
                f"repositories: {', '.join(repos) or 'none'}",
            )


def _record_of(team: Team, roster: Roster) -> dict[str, object]:
    return {
        "name": team.name,
        "role": team.role,
        "people": [
            {"name": one.username, "by_sign_on": roster.is_by_sign_on(team, one)}
            for one in roster.members_of(team)
        ],
        "repos": [
            {"name": one.name, "restricted": one.is_restricted} for one in roster.repos_of(team)
        ],
    }
