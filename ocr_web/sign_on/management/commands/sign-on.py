"""`ocr-web sign-on`: manage linked logins, and let people in when the provider is down."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from ocr_web.accounts import people
from ocr_web.sign_on import choices, linking, login_links, turned_away
from ocr_web.sign_on.providers import KINDS, Provider, ProviderKey
from ocr_web.sign_on.records import MAX_SUBJECT_CHARS, Identity, logins
from ocr_web.sign_on.ways_in import refused_among
from reviews.domain.errors import UserError
from reviews.management import base


class Command(base.Command):
    help = "Link accounts to a provider's logins, and get back in when the provider is down."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        rescue = actions.add_parser("login-link", help="print a link that logs a person in once")
        passwords = actions.add_parser("passwords", help="switch passwords on or off")
        passwords.add_argument("state", choices=["on", "off"])
        listing = actions.add_parser(
            "list", help="list linked logins, and logins that were refused"
        )
        self.add_json_flag(listing)
        link = actions.add_parser("link", help="let a provider's login open a person's account")
        unlink = actions.add_parser("unlink", help="unlink a person's login")
        for action in rescue, link, unlink:
            action.add_argument("name", metavar="NAME")
        move = actions.add_parser(
            "move", help="keep logins and rules when a provider's URL changes"
        )
        for action in link, unlink, move:
            action.add_argument("--provider", choices=KINDS, required=True)
        link.add_argument("--id", required=True, help="their ID at the provider; `list` shows it")
        move.add_argument(
            "--from", dest="old", metavar="URL", required=True, help="the provider's old URL"
        )

    def run(self, **options: Any) -> None:
        match options["action"]:
            case "login-link":
                path = login_links.issue(people.find_person(options["name"]))
                self.stdout.write(settings.LINK_URL + path)
            case "passwords":
                choices.switch_passwords(options["state"] == "on")
                self.print_row(f"Passwords are {options['state']}.")
            case "link":
                self._link(options["name"], _provider(options["provider"]), options["id"])
            case "unlink":
                self._unlink(options["name"], options["provider"])
            case "move":
                moved = linking.move(options["old"], _provider(options["provider"]))
                self.print_row(f"Moved {base.counted(moved, 'login')}.")
            case _:
                self._list(options["json"])

    def _link(self, name: str, provider: Provider, subject: str) -> None:
        if not (subject.isprintable() and 0 < len(subject) <= MAX_SUBJECT_CHARS):
            raise UserError(f"--id takes 1 to {MAX_SUBJECT_CHARS} printable characters.")
        person = people.find_person(name)
        linking.link_for(person, Identity(provider.id, subject))
        self.print_row(f"{person.username} can now log in through {provider.name}.")

    def _unlink(self, name: str, kind: str) -> None:
        person = people.find_person(name)
        if not (found := logins(user=person, provider__startswith=f"{kind} ")):
            raise UserError(f"{person.username} has no {kind} login.")
        for login in found:
            linking.unlink(login)
            self.print_row(f"Unlinked {login.identity} from {person.username}.")

    def _list(self, as_json: bool) -> None:
        rows: list[tuple[str | None, Identity]]
        linked = logins()
        refused = {login.identity for login in refused_among(linked)}
        rows = [(login.user.username, login.identity) for login in linked]
        rows += [(None, turned_away.identity_of(row)) for row in turned_away.recent()]
        if as_json:
            self.print_json(
                [
                    _as_json(person, identity) | {"refused": identity in refused}
                    for person, identity in rows
                ]
            )
            return
        for person, identity in rows:
            mark = ["(refused)"] if identity in refused else []
            self.print_row(person or "(turned away)", identity, ", ".join(identity.groups), *mark)


def _provider(kind: str) -> Provider:
    if kind not in settings.SIGN_ON_PROVIDERS:
        raise UserError(f"OCR_WEB_{kind.upper()}_CLIENT_ID is not set. Use the server's settings.")
    return settings.SIGN_ON_PROVIDERS[kind]


def _as_json(person: str | None, identity: Identity) -> dict[str, object]:
    kind, url = ProviderKey.parse(identity.provider)
    said = {"name": identity.name, "emails": identity.emails, "groups": identity.groups}
    return {"person": person, "provider": kind, "url": url, "id": identity.subject, **said}
