"""Fold and unfold the threads of one pull request on the forge.

A thread is read again just before each write. Each step of folding is recorded before it is sent,
so after a crash the next pass checks the thread instead of sending the step again.
"""

from functools import cached_property
from typing import Any

from django.db import transaction
from django.utils import timezone

from reviews.domain.findings.accounts import Roster
from reviews.domain.policy.noise import bare_reviewer
from reviews.forges.folding import FoldStep, LiveThread
from reviews.forges.posting import Poster
from reviews.gateways.http import ServiceError
from reviews.models import PolicyVersion, Repository
from reviews.moderation.models import Act, Mode, Moderation
from reviews.moderation.reach import Switches, applied_version
from reviews.services.locks import lock_rows
from reviews.services.verdicts import evidence

State = Act.State
Why = Act.Why

_DONE = {FoldStep.MINIMISE: "minimised", FoldStep.RESOLVE: "resolved"}
FORBIDDEN = 403


class Visit:
    """Carries out the acts on one pull request, during one moderation pass.

    The caller must hold the repository's moderation lock. Undoing does not take that lock, so an
    act's state can change at any time.
    """

    def __init__(
        self,
        repo: Repository,
        number: int,
        poster: Poster,
        roster: Roster,
        version: PolicyVersion | None,
    ) -> None:
        """`version` is the policy that this pass used. If it is None, no new fold is started."""
        self.version = version
        self.repo, self.number, self.poster, self.roster = repo, number, poster, roster
        self.read_at = timezone.now()
        self.refused: set[FoldStep] = set()

    def attend(self, act: Act) -> None:
        """Fold, unfold or re-check one act's thread, and store the act's new state."""
        thread = self._threads.get(act.thread_id)
        is_unsure = bool(act.sending) and not self._has_arrived(act, thread)
        if act.state == State.UNDOING:
            self._unfold(act, thread)
        elif not thread:
            self._end(act, or_else=Why.GONE)
        elif (why := self._why_leave(act, thread)) or is_unsure or act.state == State.FOLDED:
            self._end(act, why, or_else=Why.UNSURE)
        else:
            self._fold(act, thread)

    def _fold(self, act: Act, listed: LiveThread) -> None:
        for step in self.poster.fold_steps:
            if _has_done(act, step) or step in self.refused:
                continue
            thread = self.poster.thread_again(self.number, listed)
            if not thread or not self._is_open:
                return self._end(act, or_else=Why.GONE)
            if why := self._why_leave(act, thread):
                return self._end(act, why)
            if _shows(thread, step):
                continue
            if not self._may_send(act, step):
                # If nothing was done on the forge, the next pass decides again.
                return self._end(act) if _has_begun(act) else None
            self._send(act, thread, step)
        is_refused = self.refused.issuperset(self.poster.fold_steps)
        Moderation.objects.filter(repo=self.repo).update(is_refused=is_refused)
        return self._end(act, or_else=Why.REFUSED if is_refused else Why.CLOSED)

    @transaction.atomic
    def _may_send(self, act: Act, step: FoldStep) -> bool:
        """Check that the step is still wanted, and if so record that it is being sent.

        A pass can take minutes, in which a person may switch it off, undo the act or remove the
        rule.
        """
        lock_rows(self.repo)
        row = Act.objects.filter(pk=act.pk, state=act.state)
        name = row.values_list("finding__reviewer", flat=True).first()
        if not name or Switches(self.repo).mode(self.repo.pk, name) != Mode.ON:
            return False
        if self.repo.undone_rules.filter(rule_id=act.rule_id).exists():
            return False
        if not (_has_begun(act) or (self.version and self.version == applied_version(self.repo))):
            return False
        row.update(state=State.FOLDING, why="", sending=step)
        act.state, act.sending = State.FOLDING, step
        return True

    def _send(self, act: Act, thread: LiveThread, step: FoldStep) -> None:
        try:
            resolver = self.poster.fold(self.number, thread, step)
        except ServiceError as error:
            if error.is_refusal:
                _note(act, sending="")
            elif self._has_arrived(act, self.poster.thread_again(self.number, thread), now=True):
                return
            if error.status != FORBIDDEN:
                raise
            self.refused.add(step)
        else:
            self._claim(act, step, resolver)

    def _has_arrived(self, act: Act, thread: LiveThread | None, now: bool = False) -> bool:
        """Whether a step that got no answer took effect. If it did, record that.

        A missing effect proves that the write failed only if we look at once (`now`). Later, a
        person may have reopened the thread.
        """
        step = FoldStep(act.sending)
        if thread and _shows(thread, step):
            self._claim(act, step, thread.resolver)
            return True
        if now:
            _note(act, sending="")
        return False

    def _claim(self, act: Act, step: FoldStep, resolver: str) -> None:
        """Record a step as done by us, unless someone else resolved the thread just before."""
        if step == FoldStep.MINIMISE:
            _note(act, sending="", minimised=True)
        elif not resolver or self._login in ("", bare_reviewer(resolver)):
            _note(act, sending="", resolved=True, resolver=resolver[:200])
        else:
            _note(act, sending="")

    def _why_leave(self, act: Act, thread: LiveThread) -> Why | None:
        """The reason to leave this thread alone, if a person has touched it."""
        if not all(self.roster.is_bot(*author) for author in thread.answered_by):
            return Why.ANSWERED
        if any(_has_done(act, step) and not _stands(act, thread, step) for step in FoldStep):
            return Why.REOPENED
        if _has_begun(act):
            return None
        # This pass may only just have found that out about an earlier thread of the same finding.
        whys = Why.ANSWERED, Why.REOPENED
        if act.finding_id and (
            other := Act.objects.filter(finding=act.finding_id, why__in=whys).first()
        ):
            return Why(other.why)
        return Why.CLOSED if thread.is_resolved or thread.is_minimised else None

    def _unfold(self, act: Act, thread: LiveThread | None) -> None:
        for step in reversed(self.poster.fold_steps):
            if thread and _has_done(act, step):
                thread = self.poster.thread_again(self.number, thread)
                if thread and _stands(act, thread, step):
                    self.poster.unfold(self.number, thread, step)
        _note(act, state=State.UNDONE, sending="", error="", checked_at=self.read_at)

    def _end(self, act: Act, why: Why | None = None, or_else: Why | None = None) -> None:
        """Store the act's resulting state.

        With `why`, it is left alone for that reason. Otherwise it is folded if any step was done,
        and gets the reason `or_else` if none was.
        """
        why = why or (None if _has_begun(act) else or_else)
        state = {None: State.FOLDED, Why.REFUSED: State.CANNOT}.get(why, State.LEFT_ALONE)
        columns: dict[str, Any] = {"state": state, "why": why or "", "sending": "", "error": ""}
        if why and _has_begun(act):
            columns["ended_at"] = timezone.now()
        with transaction.atomic():
            lock_rows(self.repo)
            row = Act.objects.filter(pk=act.pk)
            is_ours = row.filter(state=act.state).update(**columns, checked_at=self.read_at)
            if is_ours and state != act.state:
                evidence.settle(row.exclude(finding=None).values_list("finding", flat=True))

    @cached_property
    def _threads(self) -> dict[str, LiveThread]:
        return self.poster.threads(self.number)

    @cached_property
    def _is_open(self) -> bool:
        return self.poster.request(self.number).is_open

    @cached_property
    def _login(self) -> str:
        """Our own login. Empty if the token may not look it up, as with a CI job's token."""
        try:
            return bare_reviewer(self.poster.login())
        except ServiceError as error:
            if error.status != FORBIDDEN:
                raise
            return ""


def _has_done(act: Act, step: FoldStep) -> bool:
    return bool(getattr(act, _DONE[step]))


def _has_begun(act: Act) -> bool:
    return act.minimised or act.resolved


def _shows(thread: LiveThread, step: FoldStep) -> bool:
    """Whether the thread shows the effect of this step now."""
    if step == FoldStep.MINIMISE:
        return thread.is_minimised and thread.has_our_reason
    return thread.is_resolved


def _stands(act: Act, thread: LiveThread, step: FoldStep) -> bool:
    """Whether our step is still in effect, and was not undone and redone by someone else."""
    is_anothers = step == FoldStep.RESOLVE and thread.resolver[:200] != act.resolver
    return _shows(thread, step) and not is_anothers


def _note(act: Act, **columns: Any) -> None:
    """Save these columns even if the act's state has changed, since an undo needs them."""
    if not act.folded_at and not columns.keys().isdisjoint(_DONE.values()):
        columns["folded_at"] = timezone.now()
    Act.objects.filter(pk=act.pk).update(**columns)
    for name, value in columns.items():
        setattr(act, name, value)
