"""Derive findings and evidence from stored threads, without writing anything."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from reviews.domain.findings.accounts import Named, Roster
from reviews.domain.findings.identity import short_id
from reviews.domain.findings.repeats import Raised, code_of, words_of
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import CommentKind, CommentRecord
from reviews.domain.findings.titles import title_of
from reviews.domain.outcomes.threads import Thread, proofs
from reviews.domain.outcomes.verdicts import Proof
from reviews.domain.policy.noise import change_of
from reviews.formats.bots.comment import read_comment
from reviews.formats.parsing import Problems
from reviews.models import Repository
from reviews.models.bulk import chunks
from reviews.reviewers.roster import current_roster
from reviews.services.collect.summary import finding_row


def finding_id_of(repo: Repository, thread_id: str) -> str:
    """The ID of a thread's own finding. After a merge, it is an alias of the merged one."""
    return short_id(repo.name, "comment", thread_id)


class Said(NamedTuple):
    """The finding and the evidence that one thread gives, before repeats are merged."""

    row: dict[str, Any]
    proofs: list[Proof]
    raised: Raised


def said_in(repo: Repository, threads: Mapping[str, Thread], problems: Problems) -> dict[str, Said]:
    """Interpret these threads, by thread ID. A thread that cannot be read is left out."""
    keys = [t.opinion_key(reply) for t in threads.values() for reply in t.replies]
    opinions = {
        opinion.key: (opinion.model, opinion.answer)
        for some in chunks(keys)
        for opinion in repo.opinions.filter(key__in=some).exclude(answer="")
    }
    roster, found = current_roster() if threads else Roster(), {}
    for thread_id, thread in threads.items():
        with problems.guard(f"comment {thread.first.source_id}"):
            found[thread_id] = _said(finding_id_of(repo, thread_id), thread, roster, opinions)
    return found


def _said(id: str, thread: Thread, roster: Roster, opinions: Mapping[str, tuple[str, str]]) -> Said:
    first, said = thread.first, read_comment(thread.first)
    claim, account = said.claim, said.account or said.claim.reviewer
    name, kind = roster.named(account, Named(claim.reviewer, claim.reviewer_kind))
    # An entry that was edited in is as new as the edit, though its post is older.
    posted_at = (first.kind == CommentKind.ENTRY and first.updated_at) or thread.opened_at
    row = finding_row(claim, thread.opened_at, posted_at)
    row |= first.model_dump(include={"source_id", "commit", "pull_request", "deleted"})
    row |= {"id": id, "change": change_of(first.pull_request, first.commit, id), "times_seen": 1}
    row |= {"account": account, "reviewer": name, "reviewer_kind": kind}
    row |= {"placement": first.placement}
    by_person = kind == ReviewerKind.HUMAN
    raised = Raised(
        thread_id=first.thread_id,
        post_id=first.post_id,
        placement=first.placement,
        pull_request=first.pull_request,
        reviewer=name,
        by_person=by_person,
        posted_at=posted_at,
        commit=first.commit,
        path=claim.path,
        line_start=claim.line_start,
        line_end=claim.line_end,
        words=words_of(f"{claim.message} {claim.replacement}"),
        title="" if by_person else title_of(claim.message),
        code=code_of(claim.code),
        is_repeat=first.is_repeat,
    )
    # When a reviewer posts with a person's token, that person's replies are not the reviewer's.
    author = first.author if first.is_bot else account if first.author else ""
    heard = replace(
        thread,
        first=first.model_copy(update={"is_bot": not by_person, "author": author}),
        replies=[_as_stated(reply, roster) for reply in thread.replies],
        mark=said.mark,
    )
    return Said(row, proofs(heard, opinions), raised)


def _as_stated(reply: CommentRecord, roster: Roster) -> CommentRecord:
    is_bot = roster.is_bot(reply.author, reply.is_bot)
    return reply if is_bot == reply.is_bot else reply.model_copy(update={"is_bot": is_bot})
