"""Run the review engine on one commit. The result stays in memory until `keeping` stores it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from uuid import uuid4

from django.db.models import Max

from reviews.bot import budget
from reviews.bot.change import Change
from reviews.bot.models import Bot, BotFinding, BotRequest, BotRun
from reviews.bot.records import Overview
from reviews.bot.review import background, tracking
from reviews.bot.review.fates import Fates
from reviews.bot.review.meter import Meter
from reviews.bot.review.news import news_in, partial_trace_of, trace_of
from reviews.bot.review.overview import overview_of
from reviews.bot.review.refusals import Refusals
from reviews.bot.review.repeats import MODELS, finders_of, standing
from reviews.bot.review.sorting import Sorting
from reviews.domain.errors import UserError
from reviews.domain.findings.records import EventKind, RunRecord
from reviews.domain.policy.modes import choose_mode, named_mode
from reviews.domain.policy.schema import EMPTY, Policy
from reviews.domain.policy.values import path_matcher
from reviews.domain.review.reviewers import Setup
from reviews.domain.review.situation import Result, Situation
from reviews.forges.posting import Poster
from reviews.gateways.git.process import GitError
from reviews.gateways.git.source import GitSource
from reviews.gateways.waiting import waiting
from reviews.reviewing.engine import carry_out
from reviews.reviewing.operator_file import read_setup
from reviews.reviewing.plan import Plan, plan_review
from reviews.services.lanes.holding import one_of

MAX_AT_ONCE = 3
_SEATS = [f"review {number}" for number in range(MAX_AT_ONCE)]

News = dict[str, set[int]]


@dataclass
class Examination:
    """One review of one commit, from reading the diff to the updated list of findings.

    Call `carry_out`, then pass this object to `keeping.keep`. Until then, the only database write
    is the run's token reservation.
    """

    bot: Bot
    request: BotRequest
    run: BotRun
    change: Change
    poster: Poster
    is_outdated: Callable[[], bool]

    findings: list[BotFinding] = field(default_factory=list)
    """All the pull request's findings, as they are after this review."""
    seen: dict[str, str] = field(default_factory=dict)
    sorting: Sorting | None = None
    record: RunRecord | None = None
    """None if the change could not be read."""
    is_ignored: bool = False
    """No file of the change is reviewed, and no rule found anything."""
    is_over_budget: bool = False
    may_get_further: bool = False
    """Whether the same review could succeed later."""
    _gaps: list[str] = field(default_factory=list)

    def carry_out(self, before_asking: Callable[[], None]) -> None:
        """Do the review. `before_asking` is called first if any model is to be called."""
        last = self.request.last_review(self.bot.is_shadow)
        self.findings, self.seen = self.request.raised(self.bot.is_shadow), self._seen_before(last)
        earlier = Overview.model_validate(last.overview if last else {})
        try:
            files = list(self.change.files.values())
            tracking.follow(self.change.clone, self.run.commit, self.findings)
        except UserError as error:
            public = "The change could not be read from git." if isinstance(error, GitError) else ""
            self.give_up(str(error), public)
            return
        policy, setup = self._rules()
        is_whole = not self._gaps
        news = news_in(files, self.seen)
        tracking.follow_to_other_files(self.findings, self.change.files, news)
        # A review that did not finish goes on where it stopped, even when a person asks for one.
        is_anew = self.run.trigger == BotRun.Trigger.COMMAND and last and last.state == "complete"
        only = None if is_anew or not self.seen else news
        plan, refusals = self._plan(policy or EMPTY, setup, only)
        if not is_whole:
            plan.notes.clear()
        if plan.packets:
            before_asking()
        plan, result = self._ask(plan)
        self._sort(Fates(plan, result, self.run.commit, self._changed_in(news)), news, refusals)
        self._account(plan, result, is_whole)
        if plan.reviewers:
            self.seen = dict(self._seen(plan, result, news))
        overview = overview_of(plan, result, earlier, self._gaps, policy is not None)
        self.run.overview = overview.model_dump()

    def _changed_in(self, news: News) -> int:
        """The id of the latest run that had new code to review."""
        if news or not self.request.pk:
            return self.run.pk
        pushes = self.request.runs.filter(trigger=BotRun.Trigger.PUSH).exclude(tokens=0)
        return pushes.aggregate(id=Max("id"))["id"] or 0

    def _sort(self, fates: Fates, news: News, refusals: Refusals) -> None:
        keys = set(self.request.findings.values_list("key", flat=True) if self.request.pk else ())
        self.sorting = Sorting(fates, self.findings, news, refusals, keys)
        self.sorting.take(is_whole=not self._gaps)
        self.findings, self.record = [*self.sorting.earlier, *self.sorting.new], fates.result.run

    def give_up(self, problem: str, public: str = "") -> None:
        """End the review as failed, and leave every finding as it was."""
        self._fail(problem, public)
        last = self.request.last_review(self.bot.is_shadow)
        self.findings, self.seen = self.request.raised(self.bot.is_shadow), self._seen_before(last)
        self.sorting, self.record, self.is_ignored = None, None, False
        self.run.state = BotRun.State.FAILED
        self.run.overview = (last.overview if last else {}) | {"gaps": self._gaps}

    def _seen_before(self, last: BotRun | None) -> dict[str, str]:
        """The hashes of the lines that need no second review.

        There are none just after shadow mode, because its findings were never posted.
        """
        is_continued = last and last == self.request.last_review(is_shadow=True)
        return dict(self.request.seen) if is_continued else {}

    def _fail(self, problem: str, public: str = "") -> None:
        """Record a problem. If it may contain an internal URL or path, post `public` instead."""
        self.run.problems.append(problem)
        self._gaps.append(public or problem)
        self.may_get_further = True

    def _rules(self) -> tuple[Policy | None, Setup]:
        """Read the policy and the reviewers file.

        If either is unreadable, no model is called, and the checks that need no model still run.
        """
        try:
            policy = self.change.policy()
        except UserError as error:
            self._fail(str(error))
            return None, Setup()
        try:
            return policy, read_setup()
        except UserError as error:
            self._fail(str(error), "The server's file of reviewers cannot be read.")
            return policy, Setup()

    def _plan(self, policy: Policy, setup: Setup, only: News | None) -> tuple[Plan, Refusals]:
        repo, live, files = self.bot.repo, self.change.live, list(self.change.files.values())
        mode = choose_mode(policy, list(self.change.files), live.branch, sum(f.size for f in files))
        refusals, notes = Refusals(repo, self.change.files, named_mode(policy, mode).fail_on), []
        if only != {} and setup.reviewers:
            patterns = background.note_of_patterns(policy, self.change.files)
            notes = [*background.notes_on(repo, live, self.poster), patterns, *refusals.notes()]
        situation = Situation(
            source=GitSource(self.change.clone, live.head),
            notes=notes,
            only=only,
            standing=[
                standing(one)
                for one in self.findings
                if one.state == BotFinding.State.OPEN
                and one.place != BotFinding.Place.FILTERED
                and MODELS in finders_of(one.claim)
            ],
            tallies=background.tallies_of(repo, list(setup.reviewers)),
            language=self.bot.language,
            is_untrusted=live.is_fork,
        )
        return plan_review(files, policy, mode, setup, situation=situation), refusals

    def _ask(self, whole: Plan) -> tuple[Plan, Result]:
        run, live = self.run, self.change.live
        with one_of(*_SEATS) if whole.packets else nullcontext():
            plan, left = budget.reserve(self.bot, run, whole)
            meter = Meter(plan.situation.source, left, self.is_outdated)
            about = {"commit": live.head, "branch": live.branch, "pull_request": live.number}
            with waiting() if plan.packets else nullcontext():
                result = carry_out(plan, meter.ask, key=uuid4().hex, **about)
        run.tokens, run.cost = meter.tokens, meter.cost
        self.is_over_budget = meter.ran_out or len(plan.packets) < len(whole.packets)
        return plan, result

    def _account(self, plan: Plan, result: Result, is_whole: bool) -> None:
        """Set the run's state, and record its mode and each reviewer's error."""
        run, is_ignored = self.run, path_matcher(plan.policy.noise_filter.ignore_files)
        run.mode, run.policy_version = plan.mode_name, result.run.policy_version
        steps = (e for e in result.run.events if e.kind in (EventKind.ANSWER, EventKind.ERROR))
        for step in steps:
            error = step.body if step.kind == EventKind.ERROR else ""
            run.reviewers[step.title] = error or run.reviewers.get(step.title, "")
        for name, error in run.reviewers.items():
            if budget.SPENT in error:
                self._fail(error)
            elif error:
                self._fail(error, f"The reviewer {name} failed, or its answer could not be read.")
        if is_whole:
            run.problems += plan.gaps
            self._gaps += plan.gaps
            self.may_get_further |= bool(plan.short_handed)
        is_failed = result.run.status == "failed" or not is_whole
        is_failed |= bool(self._gaps) and not run.tokens and not self.seen
        run.state = "failed" if is_failed else "partial" if self._gaps else "complete"
        is_quiet = all(one.place == BotFinding.Place.FILTERED for one in self.findings)
        self.is_ignored = is_whole and is_quiet and all(is_ignored(f.path) for f in plan.files)

    def _seen(self, plan: Plan, result: Result, news: News) -> Iterator[tuple[str, str]]:
        """Each file's path, with the hashes of its changed lines that have now been reviewed."""
        is_ignored = path_matcher(plan.policy.noise_filter.ignore_files)
        sent: dict[str, set[int]] = defaultdict(set)
        if not (plan.short_handed or any(self.run.reviewers.values())):
            for path, lines in (item for packet in plan.packets for item in packet.shown.items()):
                sent[path].update(lines)
        for path, file in self.change.files.items():
            if path not in result.unreviewed and not is_ignored(path):
                yield path, trace_of(file)
            elif path in sent:
                yield path, partial_trace_of(file, news.get(path, ()), sent[path])
            elif path in self.seen:
                yield path, self.seen[path]
