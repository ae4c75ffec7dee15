"""Work out what was decided about a finding, by whom, and why.

Search results, decisions, the guide and the MCP tools all show this same conclusion.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from knowledge.models import Decision
from reviews.domain.dates import UNDATED, if_dated
from reviews.domain.findings.prose import MAX_READ_CHARS, clipped
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes import grounds
from reviews.domain.outcomes.opinions import is_by_a_model
from reviews.domain.outcomes.rates import JUDGED
from reviews.domain.outcomes.verdicts import MODEL, REJECTED, Basis, Outcome, deciding
from reviews.models import Evidence, Finding, PullRequest, Repository
from reviews.pull_requests.posts import address_of
from reviews.queries.evidence import standing_evidence

if TYPE_CHECKING:
    from reviews.domain.outcomes.threads import Thread


class Source(StrEnum):
    """The kind of evidence that a conclusion comes from."""

    REPLY = "reply"
    ANSWER = "answer"
    """Somebody answered, and that gave no verdict."""
    MANUAL = "manual"
    STATEMENT = "statement"
    """A person's words outside the thread, such as a commit's trailer."""
    REACTION = "reaction"
    REVIEWER_MARK = "reviewer_mark"
    CODE = "code"
    DECISION = "decision"
    NOTHING = "nothing"


_LABELS = {
    Source.REPLY: gettext_lazy("Deciding reply"),
    Source.ANSWER: gettext_lazy("Answer, with no verdict"),
    Source.MANUAL: gettext_lazy("Verdict set manually"),
    Source.STATEMENT: gettext_lazy("Deciding statement"),
    Source.REACTION: gettext_lazy("Decided by reactions"),
    Source.REVIEWER_MARK: gettext_lazy("Marked as addressed by the reviewer"),
    Source.CODE: gettext_lazy("Seen only in the code"),
    Source.DECISION: gettext_lazy("Recorded decision"),
}


@dataclass(frozen=True)
class Remark:
    """A reply or other evidence that a conclusion quotes, with its author and date."""

    text: str
    """Whole sentences, with no markup but backticks."""
    author: str = ""
    at: datetime | None = None
    url: str = ""
    """Its URL on the forge."""
    markdown: str = ""
    """All of it, as it was written."""

    @classmethod
    def of(cls, reply: CommentRecord, verdict: str = "") -> "Remark":
        text = grounds.passage_of(reply.body, verdict)
        return cls(text, reply.author, reply.created_at, reply.url, reply.body)

    def as_json(self, label: str) -> dict[str, Any]:
        known = {"author": self.author, "date": self.at, "url": self.url}
        return {"label": label, "text": self.text} | {k: v or None for k, v in known.items()}


@dataclass(frozen=True)
class Request:
    """The pull request that a conclusion belongs to."""

    number: int
    title: str
    repo: str

    @property
    def url(self) -> str:
        """Its page in ocr-web. Computed on demand, since loading the routes slows a command."""
        return address_of(self.repo, self.number)

    def as_json(self) -> dict[str, Any]:
        return {"number": self.number, "title": self.title or None, "url": self.url}

    def __str__(self) -> str:
        return f"#{self.number} {self.title}".strip()


@dataclass(frozen=True)
class Conclusion:
    """What was decided about a finding, with the words that decided it."""

    outcome: str
    """A finding's outcome, or a decision's status. A pull request's text has none."""
    rests_on: Source
    reply: Remark | None = None
    """The deciding reply or, with no verdict, the answer. For `CODE`, what git showed."""
    explanation: Remark | None = None
    """Another reply of the thread, which holds the reason or, after an answer, the last word."""
    model: str = ""
    """The model whose reading gave the verdict."""
    pull_request: Request | None = None
    decisions: Sequence[Decision] = ()
    """The current decisions that record the thread, or the decision that supersedes this one."""

    @property
    def is_decided(self) -> bool:
        return self.rests_on not in (Source.ANSWER, Source.NOTHING)

    @property
    def reply_label(self) -> str:
        if not self.model:
            return str(_LABELS.get(self.rests_on, ""))
        if self.rests_on == Source.CODE:
            return _("A model's reading of the code (%(model)s)") % {"model": self.model}
        return _("A model's reading of this reply (%(model)s)") % {"model": self.model}

    @property
    def explanation_label(self) -> str:
        return _("Also in the thread")

    @property
    def labelled(self) -> list[tuple[str, Remark]]:
        """The remarks to show, each with its heading."""
        both = (self.reply_label, self.reply), (self.explanation_label, self.explanation)
        return [(label, remark) for label, remark in both if remark]

    @property
    def remarks(self) -> list[Remark]:
        """Only the remarks that are people's own words."""
        is_said = self.rests_on not in (Source.CODE, Source.REACTION, Source.REVIEWER_MARK)
        said = self.reply if is_said else None, self.explanation
        return [remark for remark in said if remark and remark.text]

    def as_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome or None,
            "rests_on": self.rests_on.value,
            "reply": self.reply and self.reply.as_json(self.reply_label),
            "explanation": self.explanation and self.explanation.as_json(self.explanation_label),
            "model": self.model or None,
            "pull_request": self.pull_request and self.pull_request.as_json(),
            "decisions": [
                {"id": one.pk, "title": one.title, "kind": one.kind, "url": one.get_absolute_url()}
                for one in self.decisions
            ],
        }


def conclusions_of(findings: Iterable[Finding]) -> dict[str, Conclusion]:
    """Return each finding's conclusion by finding ID, with a fixed number of queries."""
    if not (rows := list(findings)):
        return {}
    # Loading the rules for replies would slow a search that finds no thread.
    from reviews.queries.threads import discussions_of

    ids = [finding.id for finding in rows]
    threads, standing = discussions_of(rows), standing_evidence(ids)
    requests = requests_named((finding.repo_id, finding.pull_request) for finding in rows)
    recorded = defaultdict(list)
    for decision in Decision.objects.filter(sources__in=ids, superseded_by=None).annotate(
        source=F("sources")
    ):
        recorded[decision.source].append(decision)
    return {
        finding.id: replace(
            _concluded(finding, threads.get(finding.id), deciding(standing[finding.id])),
            pull_request=requests.get((finding.repo_id, finding.pull_request)),
            decisions=recorded[finding.id],
        )
        for finding in rows
    }


def conclusions_of_decisions(decisions: Iterable[Decision]) -> dict[str, Conclusion]:
    """Return each decision's conclusion by ID. Load them with `select_related("superseded_by")`."""
    return {
        str(one.pk): Conclusion(
            one.status,
            Source.DECISION,
            Remark(grounds.passage_of(one.reason), one.author, one.created_at, "", one.reason),
            decisions=[one.superseded_by] if one.superseded_by else [],
        )
        for one in decisions
    }


def reasons_for(findings: Sequence[Finding]) -> list[str]:
    """All that people said to decide these findings, as they wrote it, the most repeated first."""
    concluded = conclusions_of(one for one in findings if one.basis in JUDGED).values()
    said = ("\n\n".join(remark.markdown for remark in one.remarks) for one in concluded)
    counted = Counter(filter(None, said)).most_common()
    return [clipped(reason, MAX_READ_CHARS) for reason, _count in counted]


def requests_named(
    places: Iterable[tuple[int, int | None]],
) -> dict[tuple[int, int | None], Request]:
    """Look up pull requests by (repository ID, number). One that is not stored has no title."""
    wanted = {(repo, number) for repo, number in places if number}
    repos = {repo for repo, _number in wanted}
    names = dict(Repository.objects.filter(pk__in=repos).values_list("pk", "name"))
    rows = PullRequest.objects.filter(repo__in=repos, number__in={n for _repo, n in wanted})
    titles = {(repo, n): title for repo, n, title in rows.values_list("repo", "number", "title")}
    return {
        (repo, number): Request(number, titles.get((repo, number), ""), name)
        for repo, number in wanted
        if (name := names.get(repo))
    }


def _concluded(finding: Finding, thread: "Thread | None", evidence: Evidence | None) -> Conclusion:
    if finding.outcome == Outcome.OPEN or not finding.basis:
        return _undecided(finding, thread)
    # The verdict may have been undone since the finding was read.
    evidence = evidence or Evidence(basis=finding.basis, reason=finding.reason, event_at=UNDATED)
    model = evidence.actor.removeprefix(MODEL) if is_by_a_model(evidence) else ""
    if thread and (reply := _reply_behind(evidence, thread)):
        beside = grounds.reason_beside(thread, reply, finding.outcome in REJECTED)
        said = Remark.of(reply, evidence.reason)
        return Conclusion(finding.outcome, Source.REPLY, said, _remark(beside), model)
    source = Source.REACTION if evidence.key.startswith("thumb:") else Source(evidence.basis)
    author = "" if model or source == Source.CODE else evidence.actor
    at = None if source == Source.REACTION else if_dated(evidence.event_at)
    said = Remark(grounds.passage_of(evidence.reason), author, at, evidence.url, evidence.reason)
    is_explained = source in (Source.MANUAL, Source.STATEMENT) and evidence.reason
    answer = grounds.answer_in(thread) if thread and not is_explained else None
    return Conclusion(finding.outcome, source, said, _remark(answer), model)


def _undecided(finding: Finding, thread: "Thread | None") -> Conclusion:
    if not thread or not (answer := grounds.answer_in(thread)):
        return Conclusion(finding.outcome, Source.NOTHING)
    last = grounds.last_word(thread, answer)
    return Conclusion(finding.outcome, Source.ANSWER, Remark.of(answer), _remark(last))


def _remark(reply: CommentRecord | None) -> Remark | None:
    return Remark.of(reply) if reply else None


def _reply_behind(evidence: Evidence, thread: "Thread") -> CommentRecord | None:
    """Find the reply that a piece of evidence came from.

    A reply's evidence has the reply's ID in its key. A model's may only quote the reply's opening.
    """
    if evidence.basis != Basis.STATEMENT:
        return None
    id = evidence.key.partition("@")[0].removeprefix("reply:")
    named = (reply for reply in thread.replies if reply.source_id == id)
    if is_by_a_model(evidence) and evidence.reason:
        opening = evidence.reason.splitlines()[0]
        read = (r for r in reversed(thread.replies) if opening in r.body and not thread.is_own(r))
        return next(named, None) or next(read, None)
    return next(named, None)
