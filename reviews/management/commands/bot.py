"""`ocr-web bot`: switch the pull-request bot, show its state, or run it once without a server."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from reviews.bot import budget, working
from reviews.bot.forge import posting
from reviews.bot.models import Bot, BotRequest
from reviews.bot.rehearsing import Rehearsal, rehearse
from reviews.bot.switching import SETTINGS, bot_of, give_a_source, switch
from reviews.bot.telling.result import refused_on
from reviews.bot.visiting import Visit
from reviews.domain.errors import UserError
from reviews.domain.progress import Progress
from reviews.gateways.http import RateLimited, ServiceError
from reviews.management import base
from reviews.models import Repository
from reviews.queries.repositories import one_or_all
from reviews.services import jobs
from reviews.services.links.deliver import deliver_due
from reviews.services.sync import sync_request

ACTIONS = {
    "enable": "switch the bot on, or change its settings",
    "disable": "switch the bot off",
    "status": "show the bot's state, today's tokens and each open pull request",
    "run": "review the pull requests that need it, answer /ocr commands, post, and exit",
}
# How many times `bot run` tries a pull request when the forge has a temporary error.
TRIES = 3


class Command(base.Command):
    help = "Control ocr-web's own bot, which reviews pull requests and posts its findings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        sub = {name: actions.add_parser(name, help=h, description=h) for name, h in ACTIONS.items()}
        for name, action in sub.items():
            action.add_argument(
                "--repo", metavar="NAME", required=name != "status", help="the repository's name"
            )
            self.add_json_flag(action)
        add = sub["enable"].add_argument
        add("--shadow", action="store_true", help="review and record, but post nothing")
        for kind, what in ("drafts", "draft pull requests"), ("forks", "pull requests from forks"):
            said = f"whether to review {what}; off until you set it"
            add(f"--{kind}", dest=f"reviews_{kind}", action=BooleanOptionalAction, help=said)
        add("--daily-tokens", type=int, metavar="N", help="the token budget for one day (UTC)")
        add("--language", help="the language of the comments, such as Chinese")
        add = sub["run"].add_argument
        add("--pr", "--pull-request", type=number, metavar="N", help="only this pull request")
        add(
            "--dry-run",
            action="store_true",
            help="call the models and print the review, but post nothing",
        )

    def run(self, **options: Any) -> None:
        repos, as_json = one_or_all(options["repo"]), options["json"]
        if options["action"] == "run":
            (self._rehearse if options["dry_run"] else self._pass)(repos[0], options["pr"], as_json)
            return
        if options["action"] == "enable":
            given = {name: options[name] for name in SETTINGS if options[name] is not None}
            switch(repos[0], "shadow" if options["shadow"] else "on", self.actor, **given)
            if not jobs.is_scheduling():
                self.warn("No worker is running. Start `ocr-web serve`, or use `ocr-web bot run`.")
        elif options["action"] == "disable":
            switch(repos[0], Bot.State.OFF, self.actor)
        states = [_state_of(bot_of(repo)) for repo in repos]
        if as_json:
            self.print_json(states if options["action"] == "status" else states[0])
        for state in [] if as_json else states:
            self._print_state(state)

    def _print_state(self, state: dict[str, Any]) -> None:
        mode = {"shadow": "in shadow mode"}.get(state["state"], state["state"])
        spent = f"It has used {state['tokens_today']:,} of {state['daily_tokens']:,} tokens today."
        self.print_row(f"{state['repo']}: the bot is {mode}. {spent} {state['error']}".strip())
        for request in state["requests"] if mode != "off" else ():
            self.print_row(f"  #{request['number']}", _in_words(request))

    def _pass(self, repo: Repository, only: int | None, as_json: bool) -> None:
        if (bot := bot_of(repo)).state == Bot.State.OFF:
            raise UserError(f"The bot is off. Switch it on with `bot enable --repo {repo.name}`.")
        told = []
        with self.changing_data() as progress:
            try:
                numbers = [only] if only else [live.number for live in working.listed_by(bot)]
            except RateLimited as error:
                numbers = []
                self.warn(f"{error} Run this again then.")
            else:
                numbers = numbers if only else sorted({*numbers, *working.tracked(repo)})
            for one in numbers:
                visit = Visit(repo, one, progress, is_eager=True, is_named=bool(only))
                self._make(visit, progress)
                for request in repo.bot_requests.filter(number=one):
                    done = {"reviews": len(visit.runs), "comments_posted": visit.posted}
                    told.append(_standing_of(request, bot) | done)
            deliver_due()
        if as_json:
            self.print_json(told)
        for row in [] if as_json else told:
            posted = f" Posted {base.counted(row['comments_posted'], 'comment')}."
            self.print_row(
                f"#{row['number']}",
                _in_words(row | {"error": ""}) + posted * bool(row["comments_posted"]),
            )
        if not (told or as_json):
            self.print_row("No pull request was checked.")

    def _make(self, visit: Visit, progress: Progress) -> None:
        """Visit one pull request. An error is only a warning, so that the others are still
        reviewed.
        """
        rows = visit.repo.bot_requests.filter(number=visit.number)
        for tries in range(1, TRIES + 1):
            try:
                visit.make()
                if request := rows.filter(runs__isnull=False).first():
                    refused = refused_on(request)
                    sync_request(visit.repo, visit.number, progress)
                    if request.is_open and refused_on(request) != refused:
                        visit.make()
                return
            except UserError as error:
                is_passing = isinstance(error, ServiceError) and error.is_passing
                if visit.is_named and not (is_passing or rows.exists()):
                    raise
                if tries == TRIES or not is_passing or isinstance(error, RateLimited):
                    self.warn(f"#{visit.number}: {error}")
                    return

    def _rehearse(self, repo: Repository, only: int | None, as_json: bool) -> None:
        bot = bot_of(repo)
        with posting(repo) as poster:
            listed = [poster.request(only)] if only else poster.open_requests()
            give_a_source(repo, self.actor)
            ordered = sorted(listed, key=lambda live: live.number)
            done = [one for live in ordered if (one := rehearse(bot, live, poster, bool(only)))]
        if as_json:
            self.print_json([_rehearsed(one) for one in done])
            return
        for one in done:
            self.print_row(f"#{one.run.number} would get this check: {one.check.description}")
            for comment in one.comments:
                self.stdout.write(f"\n{comment.path}:{comment.last}\n{comment.body}")
            self.stdout.write(f"\n{one.summary}\n")
            for problem in one.run.problems:
                self.warn(f"#{one.run.number}: {problem}")
        tokens = base.counted(sum(one.run.tokens for one in done), "token")
        self.print_row(f"Nothing was posted. {base.counted(len(done), 'review')} used {tokens}.")


def number(text: str) -> int:
    if not 0 < (value := int(text.lstrip("#!"))) < 2**31:
        raise ValueError(text)
    return value


def _state_of(bot: Bot) -> dict[str, Any]:
    requests = bot.repo.bot_requests.filter(is_open=True).order_by("number")
    return {
        "repo": bot.repo.name,
        **{name: getattr(bot, name) for name in ("state", *SETTINGS, "error")},
        "tokens_today": budget.spent_today(bot.repo),
        "requests": [_standing_of(request, bot) for request in requests],
    }


def _standing_of(request: BotRequest, bot: Bot) -> dict[str, Any]:
    run, findings = request.last_review(bot.is_shadow), request.raised(bot.is_shadow)
    refused = refused_on(request)
    standing = (one for one in findings if one.state == "open" and not one.held_because)
    shown = [one for one in standing if one.is_blocking or one.finding_id not in refused]
    return {
        **{
            name: getattr(request, name) for name in ("number", "title", "is_open", "skip", "error")
        },
        "review": run and run.state,
        "problems": run.problems if run else [],
        "open_findings": len(shown),
        "blocking": sum(one.is_blocking for one in findings),
        "check": request.check_state if request.check_commit == request.head else "",
    }


def _in_words(request: dict[str, Any]) -> str:
    if not request["is_open"]:
        return "It is closed."
    said = [f"Skipped. {BotRequest.Skip(request['skip']).label}"] if request["skip"] else []
    if request["review"]:
        found = base.counted(request["open_findings"], "open finding")
        ended = {"failed": "failed"}.get(request["review"], f"is {request['review']}")
        said += [f"The last review {ended}: {found}, {request['blocking']} blocking."]
    said += [*request["problems"][:3], request["error"]]
    return " ".join(said).strip() or "It has not been reviewed yet."


def _rehearsed(one: Rehearsal) -> dict[str, Any]:
    return {
        **{name: getattr(one.run, name) for name in ("number", "commit", "tokens", "problems")},
        "review": one.run.state,
        "check": one.check.state,
        "summary": one.summary,
        "comments": [{"path": c.path, "line": c.last, "body": c.body} for c in one.comments],
    }
