"""`ocr-web moderate`: switch moderation, run it once, and list or undo what it folded."""

from argparse import ArgumentParser
from collections import Counter
from typing import Any

from django.db import transaction
from django.db.models import Count

from reviews.domain.errors import UserError
from reviews.management import base
from reviews.management.commands.bot import number
from reviews.models import Repository
from reviews.moderation import switching, undoing
from reviews.moderation.costs import flags
from reviews.moderation.models import Act, Mode
from reviews.moderation.reach import live_version, obstacles
from reviews.moderation.working import moderate
from reviews.queries.repositories import one_or_all
from reviews.services import jobs
from reviews.services.sync import sync_repository

ACTIONS = {
    "enable": "fold a reviewer's comments that the live policy holds back",
    "disable": "stop folding a reviewer's comments",
    "status": "show which reviewers are moderated, and what each rule has folded",
    "run": "sync the repository, fold the comments that match, and exit",
    "list": "list each comment that the policy holds back, and whether it was folded",
    "undo": "unfold comments permanently, by ID or for a whole rule",
    "resume": "let a rule that was undone fold new comments again",
}
_FIELDS = (
    *("id", "pull_request", "thread_id", "url", "reviewer", "rule", "rule_id", "policy_version"),
    *("state", "why", "minimised", "resolved", "error", "undone_by"),
    *("posted_at", "created_at", "folded_at", "ended_at"),
)
_FLAGGED = "  Flagged: people accepted {accepted} of the latest {latest} in its sample."
_RULE = "the rule's ID, from `moderate status`"


class Command(base.Command):
    help = "Collapse (fold) other bots' comments on the forge when the live policy holds them back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = {}
        for name, said in ACTIONS.items():
            action = actions.add_parser(name, help=said, description=said)
            action.add_argument(
                "--repo", metavar="NAME", required=True, help="the repository's name"
            )
            self.add_json_flag(action)
            add[name] = action.add_argument
        some: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAME"}
        add["enable"](
            "--reviewer", **some, required=True, help="the bot to moderate; may be repeated"
        )
        add["enable"]("--dry-run", action="store_true", help="only list what would be folded")
        add["enable"](
            "--earlier",
            action="store_true",
            help="also moderate the comments that are already on open pull requests",
        )
        add["enable"](
            "--visible-percent",
            type=int,
            metavar="N",
            help="the percentage to leave visible, to measure each rule; 10 until you set it",
        )
        add["disable"]("--reviewer", **some, help="the bot to stop moderating; default: all")
        add["list"]("--state", choices=Act.State.values, help="only comments in this state")
        add["list"]("--rule", metavar="RULE", help=_RULE)
        add["list"](
            "--pr", "--pull-request", type=number, metavar="N", help="only this pull request"
        )
        add["undo"](
            "acts",
            nargs="*",
            type=number,
            metavar="ACT",
            help="an ID from the first column of `moderate list`",
        )
        add["undo"]("--rule", metavar="RULE", help=_RULE)
        add["resume"]("--rule", metavar="RULE", required=True, help=_RULE)

    def run(self, **options: Any) -> None:
        [self.repo], self.as_json = one_or_all(options["repo"]), options["json"]
        getattr(self, f"_{options['action']}")(options)

    def _enable(self, options: dict[str, Any]) -> None:
        mode = Mode.DRY_RUN if options["dry_run"] else Mode.ON
        with transaction.atomic():
            if (percent := options["visible_percent"]) is not None:
                switching.set_visible_percent(self.repo, percent, self.actor)
            for name in options["reviewer"]:
                switching.switch(self.repo, name, mode, self.actor, options["earlier"])
        for row in switching.reviewers_of(self.repo):
            if not (row.inline or row.elsewhere):
                self.warn(f"No bot named {row.reviewer} has commented here yet.")
        if not jobs.is_scheduling():
            self.warn("No worker is running. Start `ocr-web serve`, or use `ocr-web moderate run`.")
        self._status(options)

    def _disable(self, options: dict[str, Any]) -> None:
        everyone = (row.reviewer for row in switching.reviewers_of(self.repo))
        for name in options["reviewer"] or everyone:
            is_changed = switching.switch(self.repo, name, Mode.OFF, self.actor)
            if options["reviewer"] and not is_changed:
                self.warn(f"Moderation was not on for {name}.")
        self._status(options)

    def _status(self, options: dict[str, Any]) -> None:
        status = _status_of(self.repo)
        if self.as_json:
            self.print_json(status)
            return
        if status["policy_version"]:
            self.print_row(
                f"{self.repo}: version {status['policy_version']} of the policy is live, and "
                f"{status['visible_percent']}% of what it would fold stays visible."
            )
        for sentence in filter(None, [*status["obstacles"], status["error"]]):
            self.print_row(sentence)
        for row in status["reviewers"]:
            self.print_row(f"{row['reviewer']}: {row['mode'].label}")
        for rule in status["rules"]:
            undone = " The rule is undone, and folds no more." * rule["is_undone"]
            self.print_row(rule["rule_id"], rule["rule"], f"{_in_words(rule['acts'])}.{undone}")
            if flag := rule["flag"]:
                self.print_row(_FLAGGED.format(**flag))

    def _run(self, options: dict[str, Any]) -> None:
        repo = self.repo
        if not (repo.moderated_reviewers.exists() or repo.acts.exists()):
            enable = f"moderate enable --repo {repo.name} --reviewer NAME"
            raise UserError(f"Moderation is off. Switch it on with `{enable}`.")
        before = set(repo.acts.values_list("id", "state"))
        with self.changing_data() as progress:
            try:
                sync_repository(repo, progress)
            except UserError as error:
                self.warn(f"The sync failed, so new comments may be missed: {error}")
            moderate(repo, progress, is_thorough=True)
        for sentence in obstacles(repo):
            self.warn(sentence)
        changed = [act for act in repo.acts.iterator() if (act.pk, act.state) not in before]
        self._print_acts(changed, "Nothing changed.")

    def _list(self, options: dict[str, Any]) -> None:
        named = {"state": options["state"], "rule_id": options["rule"]}
        named["pull_request"] = options["pr"]
        acts = self.repo.acts.filter(**{name: value for name, value in named.items() if value})
        self._print_acts(list(acts), "No comment matches.")

    def _undo(self, options: dict[str, Any]) -> None:
        ids, rule = set(options["acts"]), options["rule"]
        if bool(ids) == bool(rule):
            raise UserError("Give the IDs from `moderate list` to undo, or one rule with --rule.")
        acts = self.repo.acts.filter(**{"rule_id": rule} if rule else {"pk__in": ids})
        if missing := ids.difference(act.pk for act in acts):
            raise UserError(f"{self.repo} has no act {min(missing)}. `moderate list` shows them.")
        if rule:
            undoing.undo_rule(self.repo, rule, self.actor)
        for act in [] if rule else acts:
            if not undoing.undo_act(act, self.actor) and not act.undone_by:
                self.warn(f"Act {act.pk} folded nothing, so there is nothing to undo.")
        with self.changing_data() as progress:
            moderate(self.repo, progress)
        self._print_acts(list(acts.exclude(undone_by="")), "Nothing had been folded.")

    def _resume(self, options: dict[str, Any]) -> None:
        if not undoing.resume_rule(self.repo, options["rule"], self.actor):
            self.warn("No rule with this id is undone.")
        self._status(options)

    def _print_acts(self, acts: list[Act], if_none: str) -> None:
        if self.as_json:
            self.print_json_array(
                {name: getattr(act, name) for name in _FIELDS} | {"finding": act.finding_id}
                for act in acts
            )
            return
        for act in acts:
            self.print_row(act.pk, f"#{act.pull_request}", act.reviewer, act.rule, _fate_of(act))
        counts = Counter(act.state for act in acts)
        self.print_row(f"{_in_words(counts)}." if acts else if_none)


def _status_of(repo: Repository) -> dict[str, Any]:
    settings, version = switching.moderation_of(repo), live_version(repo)
    undone, rules = set(repo.undone_rules.values_list("rule_id", flat=True)), dict[str, Any]()
    counted = repo.acts.order_by("rule").values_list("rule_id", "rule", "state")
    for id, rule, state, count in counted.annotate(Count("id")):
        about = {"rule_id": id, "rule": rule, "is_undone": id in undone, "acts": {}, "flag": None}
        rules.setdefault(id, about)["acts"][state] = count
    for flag in flags(Repository.objects.filter(pk=repo.pk)):
        rules[flag.rule_id]["flag"] = {"accepted": flag.accepted, "latest": flag.latest}
    return {
        "repo": repo.name,
        "policy_version": version and version.number,
        **{name: getattr(settings, name) for name in ("visible_percent", "passed_at", "error")},
        "obstacles": obstacles(repo),
        "reviewers": [row._asdict() for row in switching.reviewers_of(repo)],
        "rules": list(rules.values()),
    }


def _in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{counts[one]:,} {one.label}" for one in Act.State if one in counts)


def _fate_of(act: Act) -> str:
    done = " and ".join(step for step in ("minimised", "resolved") if getattr(act, step))
    how = "" if not done else f" ({done})" if act.state == Act.State.FOLDED else f" (was {done})"
    return f"{act.get_state_display()}{how}. {act.explanation} {act.error}".strip()
