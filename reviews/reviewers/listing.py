"""List the logins that have reviewed or commented in the repositories that are in scope."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q

from reviews.domain.findings.accounts import Named, account_key
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import POSTS, CommentKind
from reviews.formats.bots.known import kind_of, usual_login
from reviews.models import Comment, Finding, Repository, Reviewer
from reviews.scoping import current


@dataclass
class Account:
    """One row of the Reviewers page: a login with its kind, name and counts."""

    login: str
    name: str
    kind: ReviewerKind
    is_stated: bool = False
    """A maintainer has said what it is. Otherwise its kind and name are ocr-web's guess."""
    findings: int = 0
    comments: int = 0
    """Its posts and its comments in threads."""
    unread: int = 0


def accounts(repo: Repository | None = None) -> list[Account]:
    """List every login in scope, starting with those that have the most findings."""
    within = Q(repo=repo) if repo else Q()
    found = _with_findings(within)
    said = Comment.objects.filter(within, kind__in=[CommentKind.INLINE, *POSTS]).exclude(author="")
    for login, count, unread, by_bots in said.values_list("author").annotate(
        Count("id"),
        unread=Count("id", filter=Q(unread=True)),
        by_bots=Count("id", filter=Q(data__has_key="is_bot")),
    ):
        guess = Account(login, login, kind_of(login, bool(by_bots)))
        account = found.setdefault(account_key(login), guess)
        account.comments += count
        account.unread += unread
    for stated in Reviewer.objects.all():
        # A login that was seen only in hidden repositories is itself hidden.
        if stated.key in found or (current.sees_everything() and not repo):
            kind = ReviewerKind(stated.kind)
            account = found.setdefault(stated.key, Account(stated.account, stated.account, kind))
            account.name, account.kind, account.is_stated = stated.name or account.name, kind, True
    return sorted(found.values(), key=lambda one: (-one.findings, -one.comments, one.login))


def _with_findings(within: Q) -> dict[str, Account]:
    rows = Finding.objects.filter(within).values_list("account", "reviewer", "reviewer_kind")
    named: dict[str, Counter[Named]] = defaultdict(Counter)
    logins: dict[str, str] = {}
    for login, name, kind, count in sorted(rows.annotate(Count("id"))):
        logins.setdefault(account_key(login), login)
        named[account_key(login)][Named(name, ReviewerKind(kind))] += count
    found = {}
    for key, counts in named.items():
        [(usual, _count)] = counts.most_common(1)
        found[key] = Account(logins[key], usual.name, usual.kind, findings=counts.total())
    return found


def account_meant(login: str, known: list[Account]) -> Account | None:
    """Find the account that someone typed.

    They may have left out `[bot]`, added an `@`, or typed the display name.
    """
    typed = login.strip().removeprefix("@")
    by_key = {account_key(account.login): account for account in known}
    for spelling in typed, f"{typed}[bot]", usual_login(typed):
        if account := by_key.get(account_key(spelling)):
            return account
    named = [account for account in known if account_key(account.name) == account_key(typed)]
    return named[0] if len(named) == 1 else None
