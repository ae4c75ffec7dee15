"""`ocr-web digest`: add, list, preview, send and remove digests."""

from argparse import ArgumentParser
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from typing import Any

from django.conf import settings
from django.utils import timezone

from ocr_web.accounts.management.arguments import names_in, repositories_named
from ocr_web.accounts.people import find_person
from ocr_web.digests import sending, subscriptions
from ocr_web.digests.channels.mail import as_text
from ocr_web.digests.content.composing import compose
from ocr_web.digests.models import Mailing, Subscription
from ocr_web.digests.periods import Frequency, Span, midnight
from ocr_web.teams.changes import find_team
from reviews.domain.dates import UNDATED
from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_NUMBER
from reviews.management import base
from reviews.models import Connection

State = Mailing.State


class Command(base.Command):
    help = "Subscribe to daily or weekly digests, look at one, and send those that are due."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="subscribe an address or a chat channel")
        to = add.add_mutually_exclusive_group(required=True)
        to.add_argument("--email", metavar="ADDRESS")
        to.add_argument("--channel", metavar="NAME", help="the name of an alerts connection")
        add.add_argument("--frequency", choices=Frequency.values, default=Frequency.WEEKLY.value)
        about = add.add_mutually_exclusive_group()
        about.add_argument(
            "--repo",
            nargs="+",
            action="extend",
            metavar="NAME",
            help="cover only these repositories",
        )
        about.add_argument("--team", metavar="NAME", help="only this team's repositories")
        add.add_argument("--owner", metavar="PERSON", help="include only what this person may read")
        add.add_argument("--language", choices=list(dict(settings.LANGUAGES)), default="en")
        add.add_argument("--since", metavar="DATE", help="the first digest starts on this day")
        self.add_json_flag(
            actions.add_parser("list", help="list digests, and when each was last sent")
        )
        actions.add_parser("remove", help="unsubscribe").add_argument("id", metavar="ID")
        preview = actions.add_parser("preview", help="print the last day's or week's digest")
        preview.add_argument("id", metavar="ID")
        preview.add_argument("--since", metavar="DATE", help="start on this day instead")
        self.add_json_flag(preview)
        send = actions.add_parser("send", help="send each digest that is due and not yet sent")
        send.add_argument("--now", metavar="ID", help="instead, send this digest now, as an extra")

    def run(self, **options: Any) -> None:
        if options["action"] == "add":
            self._add(options)
        elif options["action"] == "list":
            self._list(options["json"])
        elif options["action"] == "remove":
            subscriptions.remove(_find(options["id"]), self.actor)
        elif options["action"] == "preview":
            self._preview(_find(options["id"]), _day(options["since"]), options["json"])
        elif options["now"]:
            extra = subscriptions.send_extra(_find(options["now"]), self.actor)
            list(sending.work_off(extra.subscription.channel_id, may_wait=True))
            self._report(Mailing.objects.filter(pk=extra.pk))
        else:
            self._report(
                mailing
                for route in sending.routes_with_work(at_once=True)
                for mailing in sending.work_off(route, at_once=True, may_wait=True)
            )

    def _add(self, options: dict[str, Any]) -> None:
        subscription = Subscription(
            owner=find_person(options["owner"]) if options["owner"] else None,
            frequency=options["frequency"],
            team=find_team(options["team"]) if options["team"] else None,
            language=options["language"],
            address=options["email"] or "",
            channel=_channel(options["channel"]) if options["channel"] else None,
        )
        repos = repositories_named(names_in(options, "repo"))
        subscriptions.save(subscription, repos, self.actor, _day(options["since"]))
        if why := subscriptions.standing_of(subscription).why_stopped:
            self.warn(f"Nothing is sent for now. {why}")
        self.stdout.write(str(subscription.pk))

    def _list(self, as_json: bool) -> None:
        rows = [_row(subscriptions.standing_of(one)) for one in Subscription.objects.all()]
        if as_json:
            self.print_json(rows)
            return
        for row in rows:
            self.print_row(
                *(row[name] for name in ("id", "to", "frequency")),
                row["stopped"] or row["covers"],
                f"owned by {row['owner']}" if row["owner"] else "no owner",
                f"last sent {row['last_sent']:%Y-%m-%d %H:%M}"
                if row["last_sent"]
                else "never sent",
                *([f"{row['state']}: {row['cause']}"] if row["cause"] else []),
            )

    def _preview(self, subscription: Subscription, since: date | None, as_json: bool) -> None:
        span = Frequency(subscription.frequency).up_to_now()
        digest = compose(subscription, Span(midnight(since), span.end) if since else span)
        if as_json:
            self.print_json(asdict(digest))
        else:
            self.stdout.write(as_text(digest))

    def _report(self, mailings: Iterable[Mailing]) -> None:
        unsent = 0
        for mailing in mailings:
            about = mailing.subscription_id, mailing.subscription, Span(mailing.start, mailing.end)
            self.print_row(*about, mailing.state, *filter(None, [mailing.cause]))
            unsent += mailing.state in (State.PENDING, State.FAILED)
        if unsent:
            raise UserError(f"{base.counted(unsent, 'digest')} could not be sent.")


def _row(standing: subscriptions.Standing) -> dict[str, Any]:
    subscription, setback = standing.subscription, standing.setback
    return {
        "id": subscription.pk,
        "to": str(subscription),
        "frequency": subscription.frequency,
        "covers": standing.covers,
        "owner": subscription.owner and subscription.owner.username,
        "stopped": standing.why_stopped,
        "last_sent": standing.last_sent and standing.last_sent.tried_at,
        "state": setback and setback.state,
        "cause": setback and setback.cause,
    }


def _find(id: str) -> Subscription:
    is_id = id.isdecimal() and len(id) < len(str(MAX_NUMBER))
    if found := Subscription.objects.filter(pk=int(id) if is_id else 0).first():
        return found
    raise UserError(f"There is no digest with the id {id!r}. See `ocr-web digest list`.")


def _channel(name: str) -> Connection:
    if found := subscriptions.channels().filter(name=name).first():
        return found
    raise UserError(f"There is no alerts connection named {name!r}. See `ocr-web connect alerts`.")


def _day(text: str | None) -> date | None:
    if not text:
        return None
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise UserError(f"--since takes a day such as 2026-03-01, not {text!r}.") from None
    if not UNDATED.date() < day <= timezone.now().date():
        raise UserError(f"--since takes a day after {UNDATED:%Y-%m-%d} that is not in the future.")
    return day
