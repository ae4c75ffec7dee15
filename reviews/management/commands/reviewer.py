"""`ocr-web reviewer`: list reviewers, and correct their kind or name."""

from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from reviews.domain.errors import UserError
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.management import base
from reviews.management.syncing import SyncingCommand
from reviews.queries.repositories import one_or_all
from reviews.reviewers import changes
from reviews.reviewers.listing import Account, account_meant, accounts

ACTIONS = {
    "list": "list each login with its kind and name",
    "set": "set a login's kind or name, for past and future findings",
    "reset": "go back to ocr-web's own guess about a login",
}


class Command(SyncingCommand):
    help = "List who reviews, and correct a login's kind or name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        sub = {name: actions.add_parser(name, help=h, description=h) for name, h in ACTIONS.items()}
        for action in sub.values():
            self.add_json_flag(action)
        sub["list"].add_argument(
            "--repo", metavar="NAME", help="only this repository (default: all)"
        )
        for name in "set", "reset":
            sub[name].add_argument("login", metavar="LOGIN", help="as `reviewer list` prints it")
        sub["set"].add_argument(
            "--kind",
            choices=list(map(str, ReviewerKind)),
            help="an AI reviewer, a tool such as a linter, or a person (default: unchanged)",
        )
        sub["set"].add_argument(
            "--name", help="the name that lists, rates and policies use; empty clears it"
        )

    def run(self, **options: Any) -> None:
        if options["action"] == "list":
            listed = accounts(one_or_all(options["repo"])[0] if options["repo"] else None)
            self._print(listed, options["json"])
            return
        known = account_meant(options["login"], accounts())
        login = known.login if known else options["login"].strip().removeprefix("@")
        if options["action"] == "reset":
            is_changed = changes.reset_reviewer(login, self.actor)
        elif options["kind"] or (known and options["name"] is not None):
            kind = ReviewerKind(options["kind"] or (known.kind if known else ""))
            is_changed = changes.set_reviewer(login, kind, options["name"], self.actor)
        else:
            raise UserError(f"Say what {login} is, with --kind ai, tool or human.")
        with self.changing_data() as progress:
            for repo in changes.waiting_repositories():
                self.follow_up(repo, progress)
        if not is_changed:
            self.warn(f"Nothing changed about {login}.")
        elif not known:
            self.warn(f"{login} has not been seen yet. The setting applies once it is.")
        everyone = accounts()
        if sharing := [one.login for one in everyone if one.login.startswith(f"{login}/")]:
            self.warn(f"These post under the same login, and are set apart: {', '.join(sharing)}")
        now = next((one for one in everyone if one.login == login), None)
        if options["json"]:
            self.print_json(now and asdict(now))
        elif now:
            self._print([now], as_json=False)

    def _print(self, listed: list[Account], as_json: bool) -> None:
        if as_json:
            self.print_json_array(map(asdict, listed))
            return
        width = max((len(one.login) for one in listed), default=0)
        for one in listed:
            notes = [base.counted(one.findings, "finding")]
            if one.name != one.login:
                notes.append(f"named {one.name}")
            if one.unread:
                notes.append(f"{base.counted(one.unread, 'post')} not understood")
            if one.is_stated:
                notes.append("set by a maintainer")
            self.print_row(f"{one.login:{width}}", f"{one.kind:5}", ", ".join(notes))
