"""Decide what to do with each comment that the policy holds back, from the stored threads.

This only writes acts to the database. `acting` carries them out on the forge.
"""

import hmac
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.db.models import Q

from reviews.domain.findings.threads import CommentRecord, Placement, RequestState
from reviews.domain.outcomes.rates import JUDGED
from reviews.domain.outcomes.verdicts import Outcome
from reviews.domain.policy.noise import Sieve, change_of
from reviews.formats.bots import own
from reviews.formats.bots.speakers import speaker_of
from reviews.formats.config import policy_file
from reviews.models import PolicyVersion, Posting, Repository
from reviews.models.bulk import chunks
from reviews.moderation.models import Act, Mode, Moderation
from reviews.moderation.reach import Switches, has_a_way, undone_rules
from reviews.queries.policy.replay import held_in, rule_id
from reviews.reviewers.roster import current_roster
from reviews.services.batches import in_batches
from reviews.services.locks import lock_rows

State, Why = Act.State, Act.Why

UNTOUCHED = Q(state=State.FOLDING, minimised=False, resolved=False, sending="")
"""Selects the acts that are to be folded, and for which nothing has been sent yet."""
# These are decided again on each pass while their pull request is open. All others are final.
_PROVISIONAL = UNTOUCHED | Q(state__in=[State.WOULD_FOLD, State.CANNOT])
_FOLDS = State.FOLDING, State.FOLDED, State.WOULD_FOLD
_COPIED = "repo_id", "finding_id", "thread_id", "pull_request", "reviewer", "posted_at"
_REQUESTS_AT_ONCE = 50


class Decision(NamedTuple):
    """The `Act.State` that a comment should get, with its `Act.Why` if that state needs one."""

    state: str
    why: str = ""


def is_drawn(settings: Moderation, thread_id: str) -> bool:
    """Whether a thread is in the visible sample. This depends only on its ID and a secret."""
    drawn = hmac.digest(settings.salt.encode(), thread_id.encode(), "sha256")
    return int.from_bytes(drawn[:8]) % 100 < settings.visible_percent


def decide(settings: Moderation, version: PolicyVersion | None) -> None:
    """Update the acts on open pull requests to match the policy and each reviewer's mode."""
    repo = settings.repo
    open_now = repo.requests.filter(state=RequestState.OPEN).values_list("number", flat=True)
    ended = repo.acts.filter(UNTOUCHED).exclude(pull_request__in=open_now)
    ended.update(state=State.LEFT_ALONE, why=Why.GONE, error="")
    decider = _Decider(settings, version)
    for numbers in chunks(sorted(open_now), _REQUESTS_AT_ONCE):
        in_batches(decider.changes(numbers), partial(_write, repo))


class _Change(NamedTuple):
    """An act to create (no `old`), delete (no `new`) or update."""

    old: Act | None
    new: Act | None


class _Decider:
    """Works out the acts that one repository's comments should have."""

    def __init__(self, settings: Moderation, version: PolicyVersion | None) -> None:
        self.settings, self.repo, self.version = settings, settings.repo, version
        self.switches, self.undone = Switches(self.repo), undone_rules(self.repo)
        self.roster = current_roster()
        self.sieve = version and Sieve(policy_file.parse(version.text).noise_filter)

    def changes(self, numbers: Sequence[int]) -> list[_Change]:
        acts = self.repo.acts.filter(pull_request__in=numbers)
        provisional = {act.thread_id: act for act in acts.filter(_PROVISIONAL)}
        final = {act.thread_id: act for act in acts.exclude(_PROVISIONAL)}
        changes = []
        for new in self._acts(numbers, final):
            old = provisional.pop(new.thread_id, None)
            if old and self._still_holds(old, new):
                new.state, new.why = old.state, old.why
            if not old or (old.state, old.why, old.rule) != (new.state, new.why, new.rule):
                changes.append(_Change(old, new))
        return [*changes, *(_Change(old, None) for old in provisional.values())]

    def _still_holds(self, old: Act, new: Act) -> bool:
        """Whether the old state should be kept despite the new decision.

        A dry run keeps listing a comment that people answer later, since it shows what folding
        would cost. A comment that the token could not fold stays so until its retry.
        """
        if old.state == State.WOULD_FOLD and new.why in (Why.ANSWERED, Why.CLOSED):
            return self.switches.mode(self.repo.pk, new.reviewer) == Mode.DRY_RUN
        return (old.why, new.state) == (Why.REFUSED, State.FOLDING)

    def _acts(self, numbers: Sequence[int], final: dict[str, Act]) -> Iterator[Act]:
        """An unsaved act for each comment that is held back and has no final act."""
        if not (self.version and self.sieve and self.switches.rows):
            return
        # A cap counts every bot's findings, whether or not that bot is moderated.
        held = held_in(self.repo, [change_of(number, "", "") for number in numbers], self.sieve)
        posted = self.repo.postings.filter(pull_request__in=numbers, by_person=False)
        due = [
            one
            for one in posted.order_by("posted_at", "thread_id")
            if one.finding_id in held and one.thread_id not in final and self._is_meant(one)
        ]
        if not due:
            return
        firsts, spoken = self._firsts(due), self._spoken_of(numbers)
        siblings = defaultdict(list)
        for act in final.values():
            siblings[act.finding_id].append(Decision(act.state, act.why))
        for posting in due:
            first, id = firsts.get(posting.thread_id), posting.finding_id
            # Our own bot applies the policy itself, and keeps its threads as it sees fit.
            if not first or first.deleted or first.body.startswith(own.MARK):
                continue
            decision = self._decision(posting, first, held[id], id in spoken, siblings[id])
            siblings[id].append(decision)
            yield Act(
                **{name: getattr(posting, name) for name in _COPIED},
                **decision._asdict(),
                url=first.url,
                rule=held[id],
                rule_id=rule_id(held[id]),
                policy_version=self.version.number,
            )

    def _is_meant(self, posting: Posting) -> bool:
        switch = self.switches.of(self.repo.pk, posting.reviewer)
        return switch is not None and _is_since(posting.posted_at, switch.since)

    def _firsts(self, postings: Sequence[Posting]) -> dict[str, CommentRecord]:
        ids = chunks(posting.thread_id for posting in postings)
        rows = (row for some in ids for row in self.repo.comments.filter(source_id__in=some))
        return {row.source_id: row.record for row in rows}

    def _spoken_of(self, numbers: Sequence[int]) -> set[str]:
        """The findings that a person has answered, acted on, given a thumb or given a verdict."""
        findings = self.repo.findings.filter(pull_request__in=numbers)
        spoken = findings.filter(
            Q(basis__in=JUDGED) | Q(unread_reply=True) | Q(outcome=Outcome.ACCEPTED)
        )
        return set(spoken.values_list("id", flat=True))

    def _decision(
        self,
        posting: Posting,
        first: CommentRecord,
        rule: str,
        is_answered: bool,
        siblings: Sequence[Decision],
    ) -> Decision:
        """Decide one thread. `siblings` has the decisions for other threads of the same finding."""
        states, whys = {one.state for one in siblings}, {one.why for one in siblings}
        if posting.placement != Placement.INLINE:
            return Decision(State.CANNOT, Why.IN_BODY)
        if not has_a_way(self.repo):
            return Decision(State.CANNOT, Why.NO_WAY)
        # A person may paste a bot's comment, with the hidden sign that it is known by.
        is_bot = self.roster.is_bot(first.author, first.is_bot)
        if not self.roster.is_bot(speaker_of(first).account, is_bot):
            return Decision(State.CANNOT, Why.PERSON)
        for why, holds in (
            (Why.ANSWERED, is_answered or Why.ANSWERED in whys),
            (Why.REOPENED, Why.REOPENED in whys),
            (Why.UNDONE, states & {State.UNDOING, State.UNDONE}),
            (Why.RULE_UNDONE, (self.repo.pk, rule) in self.undone),
            (Why.CLOSED, first.resolved),
        ):
            if holds:
                return Decision(State.LEFT_ALONE, why)
        if State.SAMPLE in states:
            return Decision(State.SAMPLE)
        if states.isdisjoint(_FOLDS) and is_drawn(self.settings, posting.thread_id):
            return Decision(State.SAMPLE)
        is_on = self.switches.mode(self.repo.pk, posting.reviewer) == Mode.ON
        return Decision(State.FOLDING if is_on else State.WOULD_FOLD)


def _is_since(posted_at: datetime, since: datetime | None) -> bool:
    """Whether the comment came after the switch. GitHub's times have no fractions of a second."""
    return since is None or posted_at >= since.replace(microsecond=0)


def _write(repo: Repository, changes: list[_Change]) -> None:
    """Save the changes, allowing for acts undone and findings merged since they were decided."""
    lock_rows(repo)
    for old, new in changes:
        row = repo.acts.filter(_PROVISIONAL, pk=old.pk) if old else repo.acts.none()
        if not new:
            row.delete()
        elif old:
            names = "state", "why", "rule", "rule_id", "policy_version"
            row.update(**{name: getattr(new, name) for name in names}, error="")
        elif posting := repo.postings.filter(thread_id=new.thread_id).first():
            new.finding_id = posting.finding_id
            new.save()
